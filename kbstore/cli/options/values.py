"""This module reads what was typed as an option's value."""

import csv
import math
import os
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal

from kbstore.errors import InputError
from kbstore.rules.boxes import Typed

_LARGEST = 2**31 - 1
"""This is the largest integer that both databases take."""


def store_named(db: str | None) -> str:
    return (os.environ.get("KBSTORE_DB") or "kbstore.db") if db is None else db


def names(given: Iterable[str] | None) -> list[str]:
    """Read the names from an option that may be repeated, or hold a list as in CSV."""
    rows = (
        next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True), []) for text in given or ()
    )
    return [name.strip() for row in rows for name in row if name.strip()]


def pair(text: str, form: str = "ATTRIBUTE=VALUE") -> tuple[str, str]:
    """A name that holds `=` is given in double quotes."""
    start = text.find('"', 1) + 1 if text.startswith('"') else 0
    name, equals, value = text[start:].partition("=")
    name = text[1 : start - 1] + name.strip() if start else name.strip()
    if not (equals and name):
        raise InputError(f"{text!r} is not of the form {form}; write it as one word, or put it in quotes")
    return name, value


def facts_of(given: Iterable[str] | None) -> dict[str, str | list[str]]:
    """An attribute that is given several times has several values."""
    values: dict[str, list[str]] = {}
    for name, value in map(pair, given or ()):
        values.setdefault(name, []).append(Typed(value))
    return {name: each if len(each) > 1 else each[0] for name, each in values.items()}


def number(text: str | float, name: str) -> float:
    """Read a number such as 0.1 or 10%."""
    digits = str(text).removesuffix("%")
    with suppress(ValueError):
        if math.isfinite(value := float(digits)):
            return value if digits == str(text) else float(Decimal(str(value)) / 100)
    raise InputError(f"{name} takes a number, not {text!r}")


def whole_number(text: str | int, name: str, least: int = 0) -> int:
    with suppress(ValueError):
        if least <= int(text) <= _LARGEST:
            return int(text)
    raise InputError(f"{name} takes a whole number from {least} to {_LARGEST:,}, not {text!r}")


def refuse_files(words: Iterable[str], wanted: str, option: str) -> None:
    """A newcomer often names a file without the option that takes it."""
    for word in filter(os.path.isfile, words):
        raise InputError(f"{word} is a file, and not {wanted}; give {option} before it")


def refuse(reason: str, **given: object) -> None:
    """An option that would have no effect is an error, or its user would trust the result."""
    for name, value in given.items():
        if value is not None and value is not False and value != "":
            raise InputError(f"--{name.replace('_', '-')} {reason}")
