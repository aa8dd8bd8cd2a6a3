"""Numbers as people write them: with either decimal mark, grouped thousands, and a percent or currency sign."""

import re
from collections.abc import Iterable
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from kbstore.errors import InputError
from kbstore.rules.values import Value, canonical, is_number, parse_number, spell

_SIGN = r"[+\-−]"
_DIGITS = r"(?:[0-9]++(?:[.,'’\u00a0\u202f][0-9]++)*+|\.[0-9]++)"
WRITTEN = rf"{_SIGN}?{_DIGITS}(?:[eE][+-]?[0-9]++)?"
"""Anything that may be one bare number."""

_CODES = (
    "AED|ARS|AUD|BGN|BRL|CAD|CHF|CLP|CNY|CZK|DKK|EGP|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|KES|KRW|MXN|MYR|NGN"
    "|NOK|NZD|PKR|PLN|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR"
)
_CURRENCY = rf"(?-i:(?:US|CA|AU|NZ|HK|[ACRS])?\$|[£¥￥\u20a0-\u20c0฿]|{_CODES}|zł|Kč|kr\.?)"
_GAP = r"[ \u00a0\u202f]?"
_FIGURES = rf"(?:[0-9]{{1,3}}+(?: [0-9]{{3}}(?![0-9]))++(?:[.,][0-9]++)?|{_DIGITS})"
_MONEY = rf"{_CURRENCY}{_GAP}{_FIGURES}|{_FIGURES}{_GAP}{_CURRENCY}"
_PERCENT = rf"{_FIGURES}(?:[eE][+-]?[0-9]{{1,3}})?{_GAP}[%％]|%{_FIGURES}"  # Turkish puts the sign first.
AMOUNT = rf"(?:{_SIGN}?(?:{_MONEY}|{_PERCENT})|{_CURRENCY}{_GAP}{_SIGN}{_FIGURES})"
"""Anything that may be one percentage or one sum of money. It captures no group."""

_WRITTEN = re.compile(WRITTEN)
# These two are slow to compile, so that waits for their first use.
_AMOUNT = rf"{AMOUNT}|\((?:{_MONEY})\)"  # Accounts show a debt in brackets.
_UNIT = rf"{_CURRENCY}|[%％]"


def _shape(mark: str, group: str) -> re.Pattern[str]:
    thousands = rf"[1-9][0-9]{{0,2}}(?:[{group}'’\u00a0\u202f][0-9]{{3}})+"
    return re.compile(rf"({_SIGN}?)([0-9]*|{thousands})(?:[{mark}]([0-9]+))?([eE].*)?")


_SHAPES = {".": _shape(".", ","), ",": _shape(",", ".")}


def is_written_number(text: str) -> bool:
    return bool(_WRITTEN.fullmatch(text))


def readings(text: str) -> dict[str, str]:
    """By decimal mark, the number that the text would be, in plain form."""
    found = {}
    for mark, shape in _SHAPES.items() if is_written_number(text) else ():
        if match := shape.fullmatch(text):
            sign, whole, fraction, exponent = match.groups("")
            digits = re.sub("[^0-9]", "", whole) + (fraction and f".{fraction}")
            found[mark] = sign.replace("−", "-") + digits + exponent
    return found


class Amount(NamedTuple):
    """A percentage or a sum of money, taken apart."""

    text: str
    figures: str
    """The number with its sign, and with the marks that it was written with."""
    unit: str
    """% or the currency."""
    unit_leads: bool

    @classmethod
    def of(cls, text: str) -> "Amount | None":
        unit = re.search(_UNIT, text)
        if unit is None or not re.fullmatch(_AMOUNT, text):
            return None
        before, after = text[: unit.start()].replace("(", "-"), text[unit.end() :].rstrip(")")
        figures = (before.strip() + after.strip()).replace(" ", "\u00a0")
        return cls(text, figures, unit[0].replace("％", "%"), unit_leads=bool(after))

    def worth(self, plain: str) -> str:
        """Its number, given its figures in plain form. Dividing a float would make 7.1% less than 0.071."""
        return canonical(float(Decimal(plain).scaleb(-2 if self.unit == "%" else 0)))

    def usual_reading(self) -> str | None:
        """Its figures in plain form, where no table shows the decimal mark."""
        found = readings(self.figures)
        if len(set(found.values())) < 2:
            return next(iter(found.values()), None)
        # $1,200 and 6.125% leave no reader in doubt, but 1,799 € and €1.200 do.
        if self.unit == "%":
            is_usual = "." in self.figures
        else:
            is_usual = self.unit_leads and ("," in self.figures or self.unit in ("$", "£"))
        if not is_usual:
            either = " or ".join(map(self.worth, found.values()))
            raise InputError(f"{self.text[:60]} may be {either}; write it as one of these")
        return found["."]


def parse_amount(text: str) -> int | float | None:
    """The number that a percentage or a sum of money stands for, if the text is one."""
    amount = Amount.of(text)
    plain = amount and amount.usual_reading()
    return parse_number(amount.worth(plain)) if amount and plain else None


def amounts_among(values: Iterable[Value]) -> dict[Value | None, int | float] | None:
    """What each amount in a column is worth. None unless all else is numbers, and there is only one unit."""
    words = list({spell(value) for value in values if not is_number(value)})
    amounts = list(takewhile(bool, map(Amount.of, words)))
    if len(amounts) < len(words) or len({amount.unit for amount in amounts if amount}) > 1:
        return None
    numbers: dict[Value | None, int | float] = {
        word: number for word in words if (number := parse_amount(word)) is not None
    }
    return numbers if len(numbers) == len(words) else None
