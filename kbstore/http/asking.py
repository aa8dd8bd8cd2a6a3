"""This module checks the fields of a request, and says what it asks for."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from starlette.exceptions import HTTPException

from kbstore import limits
from kbstore.errors import InputError, not_among
from kbstore.inference.expressions.plan import moment
from kbstore.rules.values import check_name

DECIDE = "facts", "goal", "at", "now", "how", "why_not"
BATCH = "cases", "goal", "at", "now", "how", "why_not"
QUESTION = "facts", "goal", "at", "now"


class Asked(NamedTuple):
    cases: list[dict[str, Any]]
    goal: str | None
    at: str | None
    now: datetime | None
    how: bool | list[str]
    why_not: list[str]


def asked_in(body: dict[str, Any], fields: Collection[str], at: str | None) -> Asked:
    """`at` is what the query names, if anything. A field that is null counts as left out."""
    for name in body:
        if name not in fields:
            raise InputError(f'{not_among("field", name[:100], fields)} (the facts go under "facts")')
    if "cases" in fields:
        cases = _cases(body.get("cases"))
    elif isinstance(facts := body.get("facts"), dict):
        cases = [facts]
    else:
        raise InputError('"facts" must be an object that gives attributes their values')
    if len(body) == 1:
        return Asked(cases, None, at, None, False, [])
    if (named := body.get("at")) is not None:
        if type(named) not in (int, str):
            raise InputError('"at" must be the number of a revision, a label, "live" or "newest"')
        if at not in (None, str(named)):
            raise InputError('"at" names one revision in the query and another in the body')
        at = check_name(str(named), "release")
    how = body.get("how")
    proved = how if isinstance(how, bool) else _texts(body, "how")
    return Asked(cases, _text(body, "goal"), at, moment(_text(body, "now")), proved, _texts(body, "why_not"))


def _cases(cases: Any) -> list[dict[str, Any]]:
    if not isinstance(cases, list):
        raise InputError('"cases" must be a list with an object of facts for each case')
    if len(cases) > limits.BATCH_CASES:
        raise HTTPException(
            413, f"too many cases in one batch: the limit is {limits.BATCH_CASES:,}; send several"
        )
    for number, case in enumerate(cases):
        if not isinstance(case, dict):
            raise InputError(f"cases[{number}] must be an object that gives attributes their values")
    return cases


def _text(body: dict[str, Any], field: str) -> str | None:
    if not isinstance(text := body.get(field), str | None):
        raise InputError(f'"{field}" must be text')
    limits.require(len(text or ""), limits.VALUE_CHARACTERS, f'characters in "{field}"')
    return text


def _texts(body: dict[str, Any], field: str) -> list[str]:
    given = body.get(field)
    texts = [] if given is None else [given] if isinstance(given, str) else given
    if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        raise InputError(f'"{field}" must be {"true, or " * (field == "how")}a list of texts')
    limits.require(len(texts), limits.EXPLANATIONS, f'explanations in "{field}"')
    return texts
