"""Parses any JSON document strictly, and within the limits."""

import json
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import NoReturn

from kbstore import limits
from kbstore.errors import InputError, LimitError
from kbstore.rules.values import parse_number

ITEMS = 15_000_000
"""A JSON document has at most this many values, lists and objects, which is enough for the largest base."""


def parse(text: str, build: Callable[[list[tuple[str, object]]], object] | None = None) -> object:
    """Read any JSON document, within the limits. If `build` is given, it stands in for `unique_members`."""
    limits.require(sum(map(text.count, ",[{")), ITEMS, "items in one JSON document")
    number = lru_cache(2**16)(_number)
    try:
        return json.loads(
            text,
            object_pairs_hook=build or unique_members,
            parse_int=number,
            parse_float=number,
            parse_constant=_no_number,
        )
    except json.JSONDecodeError as error:
        raise InputError(f"it is not JSON: {error.msg}", line=error.lineno, column=error.colno) from error
    except RecursionError as error:
        raise LimitError(f"too many levels of nesting: the limit is {limits.NESTING}") from error


def unique_members(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise InputError(f"the member {name[:60]!r} is given twice in one object")
    return members


def _number(text: str) -> float:
    number = parse_number(text)
    return _no_number(text) if number is None else number


def _no_number(text: str) -> NoReturn:
    raise InputError(f"{text[:60]} is not a finite number")
