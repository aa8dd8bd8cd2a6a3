"""Reads an input column. Its other cells settle what one cell leaves open: is 1,5 a list, or 18-35 a range?

Bands such as `18-35`, `10-20%`, `10k-20k`, `65+` and `over 5 up to 9` are ranges if the column's other cells are
numbers or ranges. A stray word such as `n/a` among amounts is refused, and so are two units in one column, or `80`
among percentages.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from math import nan

from kbstore.errors import InputError
from kbstore.formats.decision_table import cells, expressions, periods, wording
from kbstore.formats.decision_table.cells import ANY, Cell
from kbstore.formats.decision_table.commas import ONLY_NUMBERS, Commas, spaces_joined
from kbstore.formats.decision_table.layout import Context
from kbstore.formats.decision_table.phrases import Phrases
from kbstore.formats.decision_table.refusals import AS_TEXT
from kbstore.formats.decision_table.units import amounts_in, require_one_unit, without_measure
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.dates import DATE, WHOLE_MONTH
from kbstore.formats.sheets.numbers import AMOUNT, Numbers, narrowed
from kbstore.formats.sheets.sheet import NumberText, cell_name
from kbstore.formats.sheets.table import Column
from kbstore.rules import Attribute, Condition, Interval, Kind, in_range, intervals
from kbstore.rules.conditions import among
from kbstore.rules.values import Quoted, is_number

_N = r"[0-9]++(?:\.[0-9]++)?"
_RANGE = lazy_regex(rf"([\[(])(-?{_N})\.\.(-?{_N})([\])])")
_PLAIN = lazy_regex(rf"[A-Za-z_]*+{_N}|[<>]=?{_N}")
"""A code, a number or a simple test has no wording to look for. Most cells of a large table are such."""
_GROUPED = lazy_regex(
    rf"(?<![0-9.,])(?:{AMOUNT})(?![0-9%])|(?<![\w.,])[0-9]{{1,3}}(?:,[0-9]{{3}})++(?![0-9])"
)
"""Among words and signs, the commas of these separate nothing."""
_MEASURE = r"[$£€]?[0-9][0-9.,:]*+(?: ?[%$£€]| ?(?!to\b)[a-z]{1,6}\b)?"
_LIKE_A_RANGE = lazy_regex(
    rf"{_MEASURE} ?(?:(?:to|[-–—…]) ?<?{_MEASURE}|\+.*|(?:or|and) [a-z]+)|(?:under|over|up to) {_MEASURE}",
    re.IGNORECASE,
)


class InputColumn:
    """An input column, whose cells become conditions."""

    def __init__(self, context: Context, column: Column, attribute: Attribute, sign: str = "") -> None:
        self._table, self._numbers, self._expressions = context.table, context.numbers, context.expressions
        self._column, self._attribute = column, attribute
        self._text, self._lists = column.position in context.text, column.position in context.lists
        self._dates = context.dates.get(column.name)
        self._sign = sign
        """If the column is one end of a range, this compares with its values."""
        self._has_patterns = self._holds_truths = False
        self._assumed: dict[str, str] = {}
        """By what was assumed, the first cell that it was assumed for."""
        self._phrases = Phrases(column, attribute, self._assumed)

    def conditions(self) -> dict[str, Condition | None]:
        """What each text tests. None stands for any value."""
        symbolic = (
            self._text or self._dates or not (self._attribute.inferred or self._attribute.kind.is_number)
        )
        ranges = {} if self._text or self._dates else self._ranges()
        rest = [text for text in self._column.texts if text not in ranges]
        bare = {} if symbolic else self._without_measures(rest)
        parsed = self._table.parsed(self._column, lambda text: self._part(bare.get(text, text), text), rest)
        found = list(filter(None, parsed.values()))
        values = (cells.truth(value) for cell in found for value in cell.values)
        self._holds_truths = not symbolic and all(value in ("true", "false") for value in values)
        numeric = not (symbolic or self._has_patterns) and bool(
            ranges or bare or self._sign or self._is_numeric(found)
        )
        if numeric:
            computed = {text for text, cell in parsed.items() if cell and cell.tests}
            require_one_unit(self._table, self._column, [text for text in rest if text not in computed])
        others = self._table.parsed(self._column, lambda t: self._condition(t, parsed[t], numeric), rest)
        ranges.update(others)
        return ranges

    def _ranges(self) -> dict[str, Condition | None]:
        """Read the cells such as [5..8]. Few are equal, but their ends are, and no other cell bears on them."""

        @cache
        def end(text: str) -> float:
            try:
                return self._numbers.number(text)
            except InputError:
                return nan  # The cell is then read with the rest, which says what is wrong.

        name, none = self._attribute.name, frozenset[str]()
        found: dict[str, Condition | None] = {}
        for match in filter(None, map(_RANGE.fullmatch, self._column.texts)):
            opening, low, high, closing = match.groups()
            if (first := end(low)) < (last := end(high)):
                span = Interval(first, last, opening == "[", closing == "]")
                found[match.string] = Condition(name, none, False, False, (span,))
        return found

    def notes(self) -> Iterator[str]:
        for assumption, text in self._assumed.items():
            cell = cell_name(self._table.row_of(self._column, text), self._column.position)
            yield f"In {cell}, {text[:60]!r} was read as {assumption}."

    def _without_measures(self, texts: list[str]) -> dict[str, str]:
        """What is left of each cell that has a unit, if the column holds bands such as 0-5 kg."""
        texts = [text for text in texts if not _PLAIN.fullmatch(text)]
        bare = {text: rest for text in texts if (rest := without_measure(text)) != text}
        bands = (text for text in bare if cells.is_band(cells.without_missing(bare[text])[0], self._numbers))
        band = next(iter(bare) if self._sign else bands, None)
        words = (t for t in texts if t[:1].isalpha() and t not in bare and not wording.is_any(t))
        if band is None or sum(not cells.is_band(word, self._numbers) for word in words) > len(bare):
            return {}
        self._assumed["a range of numbers in that unit; name its column with --text if it is a label"] = band
        return bare

    def _is_numeric(self, found: list[Cell]) -> bool:
        """Bands of bare numbers are often labels, but money and percentages hardly ever are."""
        values = {value for cell in found for value in cell.values}
        others = {value for value in values if not is_number(value)}
        if any(cell.ranges for cell in found) or (others and not self._attribute.inferred):
            return True
        if any(isinstance(value, Quoted) for value in others):
            return False
        figured = {value for value in others if not _PLAIN.fullmatch(value)}
        bands = {value for value in figured if cells.is_band(value, self._numbers)}
        amounts = set(filter(cells.is_amount, figured))
        words = {value for value in others - bands - amounts if value.lower() != "n/a"}
        if amounts and 2 * len(words) <= len(values):
            return True
        return bool(bands) and (not words or any(map(amounts_in, bands)))

    def _part(self, part: str, whole: str) -> Cell | None:
        """Read what is left of a cell. A note on it names the whole cell."""
        cell = self._cell(part)
        if part is not whole:
            self._assumed.update({said: whole for said, text in self._assumed.items() if text == part})
        return cell

    def _cell(self, text: str) -> Cell | None:
        if text in ANY:
            return None
        if self._text:
            return Cell((Quoted(cells.literal(text)),))
        if expressions.is_braced(text):
            return Cell(tests=(text[1:-1],))
        if self._sign and wording.OPEN_END.fullmatch(text):
            return None
        if not self._dates and (isinstance(text, NumberText) or _PLAIN.fullmatch(text)):
            item = cells.item(text, self._numbers) if text[0] in "<>" else cells.value(text, self._numbers)
            return Cell((item,)) if isinstance(item, str) else Cell(ranges=item)
        if wording.is_any(text, self._column.name):
            if text[0].isalpha():
                self._assumed.setdefault("any value; name its column with --text if it is a label", text)
            return None
        if text.lower() == "n/a":
            self._assumed.setdefault("a value; write - if it means any", text)
        if stated := cells.state(text):
            return stated
        rest, missing = self._phrases.without_missing(text)
        if missing:
            cell = self._part(rest, text)
            return cell and replace(cell, missing=True)
        is_dated = self._dates and DATE.search(text) and "duration(" not in text
        if not is_dated and (test := self._expressions.test(text, self._column)):
            return Cell(tests=(test,))
        if self._dates:
            return Cell(missing=True) if text.lower() == "missing" else periods.cell(text, self._dates)
        if set(text).isdisjoint('"“„'):
            periods.refuse_stray(text)
        inner, negated = self._phrases.without_negation(spaces_joined(narrowed(text)))
        parts = self._phrases.choices(self._items(inner, text, negated), text, negated)
        tests = {part: self._test(part, part == text) for part in parts}
        items = [cells.item(part, self._numbers) for part in parts if not tests[part]]
        values = tuple(item for item in items if isinstance(item, str))
        for value in values:
            self._phrases.require_plain(value)
        ranges = tuple(interval for item in items if not isinstance(item, str) for interval in item)
        return Cell(values, ranges, negated, tests=tuple(filter(None, tests.values())))

    def _test(self, item: str, is_whole: bool) -> str | None:
        """The FEEL for an item that is no value or range."""
        if expressions.is_braced(item):
            raise InputError("it has an expression among other tests; put all of it in the braces")
        if not is_whole and (test := self._expressions.test(item, self._column)):
            return test
        pattern = self._phrases.pattern(item)
        self._has_patterns |= bool(pattern)
        return pattern

    def _items(self, text: str, whole: str, negated: bool) -> list[str]:
        parts = cells.split(text)
        if len(parts) == 1:
            return parts
        if re.search("[0-9],[0-9]", text):
            if ONLY_NUMBERS.fullmatch(text) and not amounts_in(text):
                return Commas(self._numbers, self._lists, self._assumed).items(text, whole)
            if not self._lists:
                parts = cells.split(text, keep=_GROUPED)
        if len(parts) == 1 or self._lists or negated or self._phrases.is_list(parts, whole):
            if not all(parts):
                raise InputError(f"the list {text[:60]!r} has an empty item; {AS_TEXT}")
            return parts
        return [text]

    def _condition(self, text: str, cell: Cell | None, numeric: bool) -> Condition | None:
        name = self._attribute.name
        if cell is None:
            return None
        if numeric and [value.lower() for value in cell.values] == ["missing"] and not cell.negated:
            cell = replace(cell, values=(), missing=True)
        values = [cells.amount(v, self._numbers) or v for v in cell.values] if numeric else cell.values
        if self._holds_truths:
            values = list(map(cells.truth, values))
        if cell.tests:
            cell = replace(cell, values=tuple(values))
            return self._expressions.condition(cell, self._column, text, of_text=self._has_patterns)
        if self._has_patterns:  # Beside 90*, 10001 is a code.
            values = list(map(Quoted, values))
        if not cell.ranges and (not numeric or (all(map(is_number, values)) and not (self._sign and values))):
            if any(not isinstance(v, Quoted) and _LIKE_A_RANGE.fullmatch(v) for v in values):
                self._assumed.setdefault("a label; for ranges, give its column only tests of numbers", text)
            return among(name, values, cell.negated, cell.missing)
        named = [*cell.ranges, *(self._interval(value, text) for value in values)]
        if self._sign and len(named) == 1 and self._is_one_value(named[0], text) and not cell.negated:
            named = [Interval.compared(self._sign, named[0][self._sign in (">", "<=")])]
        accepted = intervals.complement(intervals.union(named)) if cell.negated else named
        return in_range(name, accepted, cell.missing, Kind.DATE if self._dates else Kind.NUMERIC)

    def _is_one_value(self, span: Interval, text: str) -> bool:
        return span.is_point or bool(self._dates and WHOLE_MONTH.fullmatch(text))

    def _interval(self, value: str, whole: str) -> Interval:
        if loose := cells.loose_range(value, self._numbers):
            self._assumed.setdefault("a range; name its column with --text if it is a label", whole)
            return loose
        try:
            return Interval.point(Numbers(".").number(value))
        except InputError as error:
            fix = "name the column with --text if its cells are labels"
            if wording.NOTHING.fullmatch(value):
                fix = f"write - if it means any, or is missing for no value, or {fix}"
            raise InputError(f"{error.cause}, but other cells of its column compare numbers; {fix}") from None
