"""Tells whether a comma between digits separates items, marks a decimal, or groups thousands."""

import re
from collections.abc import Iterator

from kbstore.errors import InputError
from kbstore.formats.decision_table.units import amounts_in
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import WRITTEN, Numbers, is_written_number
from kbstore.formats.sheets.sheet import NumberText
from kbstore.formats.sheets.table import Column

ONLY_NUMBERS = lazy_regex(r'(?:[^\w"]|[0-9]e?|to|and|or|between)++', re.IGNORECASE)
_COMPARES = lazy_regex(r"[<>≤≥+]|\.\.|\bto\b")
_PAIR = lazy_regex(r"(-?[0-9]+),([0-9]+)")


def single_numbers(column: Column) -> Iterator[str]:
    """The numbers in a column that no one would take for a list, and so show the decimal mark."""
    for text in column.texts:
        if ("," not in text and "." not in text.replace("..", "")) or isinstance(text, NumberText):
            continue
        pair = _PAIR.fullmatch(text)
        if amounts := amounts_in(text):
            yield from amounts
        elif pair and (pair[2][0] == "0" or (pair[1] in ("0", "-0") and pair[2] != "1")):
            yield text
        elif is_written_number(text):
            yield from [text] if "." in text and text.count(",") < 2 else []
        elif _COMPARES.search(text) or not any(map(str.isdigit, _numbers_in(text))):
            yield from _numbers_in(text)


def _numbers_in(text: str) -> list[str]:
    return re.findall(WRITTEN, text.replace("..", " ")) if ONLY_NUMBERS.fullmatch(text) else []


def spaces_joined(text: str) -> str:
    """In a range such as 1 000 - 5 000, a space groups thousands."""
    is_range = ONLY_NUMBERS.fullmatch(text) and re.search("[-–<>≤≥+]|to", text.removeprefix("-"))
    return re.sub(r"(?<=[0-9]) (?=[0-9]{3}\b)", "\u00a0", text) if is_range and text[0] != "+" else text


class Commas:
    """This reads the commas among one column's numbers, and records what it had to assume."""

    def __init__(self, numbers: Numbers, lists: bool, assumed: dict[str, str]) -> None:
        self._numbers, self._lists, self._assumed = numbers, lists, assumed

    def items(self, text: str, whole: str) -> list[str]:
        """A comma between two digits may separate items, mark a decimal, or group thousands."""
        spaced = [part.strip() for part in re.split(r";|,(?![0-9])|(?<![0-9]),", text)]
        return [item for p in spaced for item in (p.split(",") if self._separates(p, whole) else [p])]

    def _separates(self, text: str, whole: str) -> bool:
        numbers = self._numbers
        if self._lists:
            return True
        if not is_written_number(text):  # A comparison or a range.
            return any(numbers.plain(number) is None for number in _numbers_in(text))
        if "," not in text:
            return False
        if numbers.plain(text) is None:
            return True
        grouped = re.fullmatch(r"-?[1-9][0-9]{0,2}(?:,[0-9]{3})+", text)
        if "." in text or re.search(",0[0-9]", text) or (numbers.mark == "," and text.count(",") == 1):
            return False
        pair = _PAIR.fullmatch(text)
        descends = pair and float(pair[1]) >= float(pair[2])
        if numbers.mark == "." and not grouped and not descends:
            self._assumed.setdefault("a list; give --decimal , if it is one number", whole)
            return True
        if numbers.mark is None and descends:
            self._assumed.setdefault("one number; name its column with --lists if it is two", whole)
            return False
        if grouped and numbers.given:
            return False
        raise InputError(
            f"{text[:60]} may be one number or a list; put a space after each comma of a list, "
            "or give the decimal mark with --decimal"
        )
