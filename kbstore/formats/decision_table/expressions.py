"""Turns the headers and cells that compute into formulas. FEEL is loaded only if a table has one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kbstore.errors import InputError
from kbstore.formats.decision_table import cells, patterns, wording
from kbstore.formats.decision_table.arithmetic import Arithmetic
from kbstore.formats.decision_table.cells import ANY, Cell
from kbstore.formats.decision_table.refusals import AS_TEXT, LONGEST
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import Numbers
from kbstore.formats.sheets.sheet import cell_name
from kbstore.formats.sheets.table import Column, Table, folded
from kbstore.rules import Computed, Condition, Formula, Interval, Kind, equals, formula
from kbstore.rules.values import Quoted, is_number, quoted

_SIGNS = {"=<": "<=", "=>": ">=", "==": "=", "≤": "<=", "≥": ">=", "<>": "!=", "≠": "!="}
_COMPARED = lazy_regex(r"(<=|>=|=<|=>|==|!=|<>|[<>=≤≥≠])\s*+(.+)")
_IN_WORDS = [
    (sign, lazy_regex(words.replace("#", "(.+)"), re.IGNORECASE)) for sign, words in wording.COMPARISONS
]
_RANGE = lazy_regex(r"([\[(\]])(.+?)\.\.(.+)([\])\[])|between (.+?) and (.+)", re.IGNORECASE)
_AND = lazy_regex(r"(?:&&?|\band\b)(?=\s*+[<>≤≥])", re.IGNORECASE)
_FEEL = lazy_regex(r'[a-z][a-z ]*+\(\s*+\?\s*+[,)].*|\?\s*+[-+*/<>=!].*|[<>]=?.*[a-z]\(".*', re.DOTALL)
"""Tests as DMN writes them, such as contains(?, "x")."""


def is_braced(text: str) -> bool:
    return text[:1] == "{" and text[-1] == "}"


def parsed(source: str, cell: str) -> Formula:
    """Read the FEEL that a cell stands for."""
    try:
        return formula(source)
    except InputError as error:
        raise _unread(cell, error) from error


def _unread(cell: str, error: InputError) -> InputError:
    return InputError(f"in {cell[:60]!r}, {error.cause}; {AS_TEXT}")


class Expressions:
    """This reads the expressions of one table, and remembers them for the summary."""

    def __init__(self, table: Table, names: Sequence[str], numbers: Numbers) -> None:
        self._table, self._numbers = table, numbers
        self._names = [name for name in names if not is_braced(name)]
        self.arithmetic = Arithmetic(self._names, numbers)
        self._read: list[tuple[Column, str | None, Formula]] = []

    def named(self, column: Column) -> Column:
        """Give an input column the computed attribute that its header stands for, if it does."""
        try:
            if is_braced(column.name):
                return replace(column, name=parsed(column.name[1:-1], column.name).attribute)
            source = self.arithmetic.of_header(column.name)
            if not source or not self._tests_numbers(column):
                return column
            self._read.append((column, None, found := parsed(source, column.name)))
        except InputError as error:
            raise self._table.error(column, error.cause) from error
        return replace(column, name=found.attribute)

    def _tests_numbers(self, column: Column) -> bool:
        """Country / Region holds words, and Account / Branch holds codes."""
        texts = [cells.without_missing(text)[0] for text in set(column.texts) - ANY]
        return any(cells.is_band(t, self._numbers) or cells.is_amount(t) or _COMPARED.match(t) for t in texts)

    def test(self, text: str, column: Column) -> str | None:
        """Translate one test that no set or range can hold, such as < limit, to FEEL that tests `?`."""
        if len(text) > LONGEST or not any(map(str.isalpha, text)) or text[0] in '"“„':
            return None
        if patterns.is_pattern(text) and not self.arithmetic.judged(text):
            return None
        if _FEEL.fullmatch(text):
            return text if text[0] not in "<>" else f"? {text}"
        if cells.is_band(text, self._numbers):
            return None
        sides = [self._side(*side, column) for side in self._sides(text)]
        if sides and all(sides):
            return " and ".join(filter(None, sides))
        source = None if sides else self.arithmetic.of_cell(text, column.name)
        return source and f"? = {source}"

    def _sides(self, text: str) -> Iterator[tuple[str, str]]:
        """Take a test apart into comparisons. Words and ranges count only beside the name of a column."""
        if _COMPARED.match(text):
            for part in _AND.split(text):
                if match := _COMPARED.fullmatch(part.strip()):
                    yield _SIGNS.get(match[1], match[1]), match[2]
        elif self.arithmetic.mentions_column(text):
            if match := _RANGE.fullmatch(text):
                yield ">" if match[1] in ("(", "]") else ">=", match[2] or match[5]
                yield "<" if match[4] in (")", "[") else "<=", match[3] or match[6]
                return
            for sign, words in _IN_WORDS:
                if (match := words.fullmatch(text)) and self._is_computed(match[1]):
                    yield sign, match[1]
                    return

    def _is_computed(self, text: str) -> bool:
        return folded(text) in self.arithmetic.columns or bool(self.arithmetic.judged(text))

    def _side(self, sign: str, operand: str, column: Column) -> str | None:
        """A word is a value in != north, and in >= BBB or among other words, unless it names another column."""
        if folded(operand) == folded(column.name):
            return None
        if not self._is_computed(operand) and operand.lower() not in ("today", "today()"):
            words = (text for text in column.texts if text.isalpha() and not wording.is_any(text))
            if sign in ("=", "!=") or operand.isupper() or any(word != "missing" for word in words):
                return None
        source = self.arithmetic.feel(operand.strip(), column.name)
        return source and f"{'? != null and ' * (sign == '!=')}? {sign} {source}"

    def condition(self, cell: Cell, column: Column, text: str, *, of_text: bool) -> Condition:
        """Make one computed condition of a cell's tests, and of the values and ranges beside them."""
        from kbstore import feel

        if is_braced(text) and (whole := _opaque(text)):
            return equals(whole.attribute, True)
        literals = (
            quoted(v) if of_text or isinstance(v, Quoted) or not is_number(v) else v for v in cell.values
        )
        tests = [*(f"? = {literal}" for literal in literals), *map(_within, cell.ranges), *cell.tests]
        source = " or ".join(tests)
        source = f"? != null and not({source})" if cell.negated else source
        source = f"? = null or {source}" if cell.missing else source
        name = column.name
        subject = name.formula.expression.tree if isinstance(name, Computed) else feel.tree.Name(name)
        try:
            node = feel.as_condition(feel.parse_tests(source, self._names).tree, subject, "string")
            found = formula(feel.to_text(node))
        except InputError as error:
            raise _unread(text, error) from error
        return equals(self.noted(column, text, found).attribute, True)

    def noted(self, column: Column, text: str, found: Formula) -> Formula:
        """Remember a cell whose author did not mark it as an expression."""
        if not is_braced(text):
            self._read.append((column, text, found))
        return found

    def notes(self) -> Iterator[str]:
        """Say what was read as an expression."""
        by_column: dict[int, list[tuple[Column, str | None, Formula]]] = {}
        for read in self._read:
            by_column.setdefault(read[0].position if read[1] else -read[0].position - 1, []).append(read)
        for (column, text, found), *others in by_column.values():
            row = self._table.row_of(column, text) if text else self._table.header_row
            more = f", like {len(others):,} more in its column" if others else ""
            fix = (
                "name its column with --text if it is a label"
                if text
                else 'put it in "quotes" if it is a name'
            )
            said = (text or column.name)[:60]
            cell = cell_name(row, column.position)
            yield f"In {cell}, {said!r} was read as the expression {found[:120]}{more}; {fix}."


def _opaque(text: str) -> Formula | None:
    return parsed(text[1:-1], text) if re.match(r'\{\s*+(?:opaque|invalid)\s*+"', text) else None


def _within(span: Interval) -> str:
    spelt = Kind.NUMERIC.spell_place
    sides = (">" + "=" * span.low_closed, span.low), ("<" + "=" * span.high_closed, span.high)
    return " and ".join(f"? {sign} {spelt(end)}" for sign, end in sides if abs(end) != float("inf"))
