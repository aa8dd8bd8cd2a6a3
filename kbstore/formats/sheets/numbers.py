"""Numbers as people write them in tables: with a decimal point or comma, and with thousands grouped.

A table's other numbers show its decimal mark. Where nothing shows it, a comma-separated file or a workbook has a
point, and any other file is refused at `1.200` until `--decimal` says. A workbook's numeric cell is its number, to
Excel's 15 digits, whatever the text around it has.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from kbstore.errors import InputError
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.sheet import NumberText
from kbstore.rules.amounts import AMOUNT, WRITTEN, Amount, is_written_number, readings
from kbstore.rules.values import parse_number

__all__ = ["AMOUNT", "WRITTEN", "Numbers", "is_written_number", "narrowed", "shown_marks"]

_FULL_WIDTH = {ord(sign) + 0xFEE0: sign for sign in "0123456789.,+-<>=&[]()"}
_INFINITE = {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity")}
_WITH_POINT = lazy_regex(r"-?[0-9]++\.(?:[0-9]{1,2}|[0-9]{4,})")
"""The commonest fractions, whose point cannot group thousands."""
_FIGURES = lazy_regex(r"[0-9.,+\-<>=&\[\]()\s]*+")


def narrowed(text: str) -> str:
    """Numbers and comparisons that an East Asian keyboard typed at full width, in plain characters."""
    if text.isascii():
        return text
    narrow = text.translate(_FULL_WIDTH)
    return narrow if _FIGURES.fullmatch(narrow) else text


def shown_marks(texts: Iterable[str]) -> set[str]:
    """Texts that read as a number in only one way show the decimal mark."""
    marks: set[str] = set()
    for text in texts:
        if ("," not in text and "." not in text) or isinstance(text, NumberText):
            continue
        if _WITH_POINT.fullmatch(text):
            marks.add(".")
        else:
            amount = Amount.of(text)
            found = readings(amount.figures if amount else text)
            # Several points and no comma may as well be a code or a version.
            if len(found) == 1 and (amount or "," in text or text.count(".") == 1):
                marks.update(found)
    return marks


@dataclass(frozen=True)
class Numbers:
    """How one table writes its numbers."""

    mark: str | None
    """None if the table does not show which it uses."""
    shown: bool = True
    """The mark was given or seen, and not just taken from the kind of file."""
    given: bool = False

    @classmethod
    def of(cls, texts: Iterable[str], separator: str, given: str | None) -> "Numbers":
        """Learn the mark from texts that cannot be lists."""
        return cls.showing(() if given else shown_marks(texts), separator, given)

    @classmethod
    def showing(cls, marks: Collection[str], separator: str, given: str | None) -> "Numbers":
        if given:
            if given not in (".", ","):
                raise InputError(f"the decimal mark is . or , and not {given!r}")
            return cls(given, given=True)
        if len(marks) == 1:
            return cls(next(iter(marks)))
        return cls("." if separator in ("", ",") else None, shown=False)

    def plain(self, text: str) -> str | None:
        """The number with a decimal point and no grouping, or None if the text is not a bare number."""
        if isinstance(text, NumberText):
            return None if text.endswith("%") else str(text)
        if (text.isascii() and text.isdigit()) or _WITH_POINT.fullmatch(text):
            return text
        if text[:1].isalpha():
            return None
        text = narrowed(text)
        found = readings(text)
        if self.mark in found:
            return found[self.mark]
        if len(set(found.values())) > 1:
            either = " or ".join(found.values())
            raise InputError(f"{text[:60]} may be {either}; give the decimal mark with --decimal")
        if "." in found:
            return found["."]
        return found.get(",") if "," in text and not (self.mark == "." and self.shown) else None

    def amount(self, text: str) -> str | None:
        """What a percentage or a sum of money is worth, in plain form, or None if the text is neither."""
        amount = Amount.of(text)
        figures = amount and self.figures(amount)
        return amount.worth(figures) if amount and figures else None

    def figures(self, amount: Amount) -> str | None:
        """An amount's figures in plain form. The kind of file alone does not settle 1.200 €."""
        if isinstance(amount.text, NumberText):
            return amount.figures
        found = readings(amount.figures)
        if self.shown and self.mark in found:
            return found[self.mark]
        try:
            return amount.usual_reading()
        except InputError as error:
            raise InputError(f"{error.cause}, or give the decimal mark with --decimal") from None

    def number(self, text: str) -> float:
        """A bare number or an amount. It may be infinite."""
        if text.lower() in _INFINITE:
            return float(text)
        number = parse_number(self.plain(text) or self.amount(text) or "")
        if number is None:
            raise InputError(f"{text[:60]!r} is not a number")
        return number

    @property
    def notes(self) -> tuple[str, ...]:
        return ("Numbers have decimal commas.",) if self.mark == "," else ()
