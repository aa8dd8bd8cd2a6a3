"""Keeps the percentages and sums of money in one column comparable, since their numbers lose the unit."""

import re

from kbstore.formats.decision_table.unread import AS_TEXT
from kbstore.formats.sheets.numbers import AMOUNT
from kbstore.formats.sheets.table import Column, Table
from kbstore.rules.amounts import Amount
from kbstore.rules.values import parse_number

_AMOUNT = re.compile(rf"(?<![0-9])(?<![0-9][.,'’\u00a0\u202f]){AMOUNT}")
_SIGN = re.compile(r"[^-+0-9.,<>=\[\]() ]")
_CODES = {"$": "USD", "US$": "USD", "€": "EUR", "£": "GBP", "zł": "PLN", "Kč": "CZK", "₹": "INR", "kr.": "kr"}


def amounts_in(text: str) -> list[str]:
    """The percentages and sums of money in a cell. In [0..85%], the dots are no decimal point."""
    return _AMOUNT.findall(text.replace("..", " to ").replace("-", " - ")) if _SIGN.search(text) else []


def require_one_unit(table: Table, column: Column) -> None:
    """For a column that is read as numbers."""
    texts = dict.fromkeys(column.cells)
    units: dict[str, str] = {}
    for text in texts:
        for amount in filter(None, map(Amount.of, amounts_in(text))):
            if amount.figures.strip("0.,"):  # Nothing is nothing in any unit.
                units.setdefault(_CODES.get(amount.unit, amount.unit), text)
    if len(units) > 1:
        first, second, *_ = units.values()
        cause = f"{second[:60]!r} and {first[:60]!r} have different units; give the unit a column of its own"
        raise table.error(column, f"{cause}, and {AS_TEXT}", table.row_of(column, second))
    for text in texts if "%" in units else ():
        if abs(parse_number(text.lstrip("<>=≤≥ ")) or 0) > 1:
            cause = (
                f"{text[:60]!r} stands among percentages such as {units['%'][:60]!r}; give it a % sign too"
            )
            raise table.error(column, f"{cause}, and {AS_TEXT}", table.row_of(column, text))
