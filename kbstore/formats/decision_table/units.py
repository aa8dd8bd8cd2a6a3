"""Knows units, and keeps the quantities in one column comparable, since their numbers lose the unit."""

import re
from collections.abc import Sequence

from kbstore.formats.decision_table.refusals import AS_TEXT
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import AMOUNT
from kbstore.formats.sheets.table import Column, Table
from kbstore.rules.amounts import Amount
from kbstore.rules.values import parse_number

_MEASURE = (
    r"[kmµc]?[gml]|mcg|lbs?|oz|t|ft|in|mi|mmol|mol|dl|iu|mmhg|bpm|mph|kwh?|hp|cc"
    r"|°\s?[cf]?|(?:1\.73 ?)?m[23²³]|sq ?(?:ft|m)"
    r"|s|h|(?:sec|second|min|minute|hr|hour|day|wk|week|mo|mth|month|yr|year|kilo|kilogram|gram|tonne|ton|mile"
    r"|metre|meter|litre|liter|dollar|euro|pound|cent|point|pt|unit|piece|pc|bp)s?|percent|pct|count|p\.?a\.?"
)
_UNIT = lazy_regex(_MEASURE, re.IGNORECASE)
_AFTER_NUMBER = lazy_regex(
    r"(?<=[0-9+])(?![a-fh-zA-Z]\b) ?(?!(?i:plus|less|\w*illions|thousands|hundreds|lakhs|crores)\b)"
    rf"((?i:(?:{_MEASURE}|[a-z]{{3,}}s)(?:/(?:{_MEASURE}))*))(?: old)?(?![\w/])"
)
"""A measure, or what is counted. A letter that touches its number, as in 20s or 4G, is neither."""
_AMOUNT = lazy_regex(rf"(?<![0-9])(?<![0-9][.,'’\u00a0\u202f]){AMOUNT}")
_SIGN = lazy_regex(r"[^-+0-9.,<>=\[\]() ]")
_CODES = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "zł": "PLN", "Kč": "CZK", "₹": "INR", "kr.": "kr"}


def amounts_in(text: str) -> list[str]:
    """The percentages and sums of money in a cell. In [0..85%], the dots are no decimal point."""
    return _AMOUNT.findall(text.replace("..", " to ").replace("-", " - ")) if _SIGN.search(text) else []


def is_unit(text: str) -> bool:
    """Whether the text is a unit, such as $, (kg), in EUR or mg/kg per day."""
    parts = re.split(r"\s*/\s*| per |(?<=%) ", re.sub(r"^(?:in|per) ", "", text[:60].strip("()[] ")))
    return all(_UNIT.fullmatch(part) or (not part[-1:].isdigit() and Amount.of(f"{part}1")) for part in parts)


def without_measure(text: str) -> str:
    """The text without the units after its numbers, so that 0-5 kg is 0-5."""
    return _AFTER_NUMBER.sub(lambda unit: "%" if unit[1].lower() in ("percent", "pct") else "", text)


def require_one_unit(table: Table, column: Column, texts: Sequence[str]) -> None:
    """Check some texts of a column that is read as numbers."""
    units: dict[str, str] = {}
    for text in filter(_SIGN.search, texts):
        for measure in _AFTER_NUMBER.findall(text):
            units.setdefault(measure.lower().removesuffix("s"), text)
        for amount in filter(None, map(Amount.of, amounts_in(text))):
            if amount.figures.strip("0.,"):  # Nothing is nothing in any unit.
                units.setdefault(_CODES.get(amount.unit, amount.unit), text)
    if len(units) > 1:
        first, second, *_ = units.values()
        cause = f"{second[:60]!r} and {first[:60]!r} have different units; give the unit a column of its own"
        raise table.error(column, f"{cause}, and {AS_TEXT}", table.row_of(column, second))
    for text in texts if "%" in units else ():
        if abs(parse_number(text.lstrip("<>=≤≥ ")) or 0) > 1:
            cause = f"{text[:60]!r} stands among percentages such as {units['%'][:60]!r}; give it a % sign"
            raise table.error(column, f"{cause}, and {AS_TEXT}", table.row_of(column, text))
