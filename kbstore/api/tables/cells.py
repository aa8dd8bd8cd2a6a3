"""This module lays a rule out as cells, and makes a rule of cells."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from kbstore.api.tables.grid import TableCell, TableColumn
from kbstore.errors import InputError, one_of
from kbstore.formats.decision_table.layout import OWN_FIGURES
from kbstore.formats.decision_table.single import Cells
from kbstore.rules import Attribute, Conclusion, Condition, Formula, Rule, equals
from kbstore.rules.conditions import intervals_of
from kbstore.rules.values import canonical, check_text, parse_figure

ABOUT = tuple(TableColumn(name, "about") for name in (*OWN_FIGURES, "note"))
Content = Condition | Conclusion | float | str
_Part = TypeVar("_Part", Condition, Conclusion)
_BLANK = Rule("", (), ())


def contents(rule: Rule) -> dict[TableColumn, Content]:
    about = {column: getattr(rule, column.name) for column in ABOUT}
    filled = {column: value for column, value in about.items() if value not in (None, "")}
    return {**_placed(rule.conditions), **_placed(rule.conclusions), **filled}


def _placed(parts: Iterable[_Part]) -> dict[TableColumn, _Part]:
    placed: dict[TableColumn, _Part] = {}
    for part in parts:
        column = TableColumn(part.attribute, "input" if isinstance(part, Condition) else "output")
        while column in placed:
            column = column._replace(repeat=column.repeat + 1)
        placed[column] = part
    return placed


class Layout:
    """A layout knows the attributes of one revision, and so how each column is spelt, read and ordered."""

    def __init__(self, attributes: Mapping[str, Attribute]) -> None:
        self.attributes = attributes
        self._cells = Cells(attributes)

    def in_order(self, columns: Iterable[TableColumn]) -> tuple[TableColumn, ...]:
        places = {name: place for place, name in enumerate(self.attributes)}

        def place(column: TableColumn) -> tuple[int, int, int]:
            if column in ABOUT:
                return 2, ABOUT.index(column), 0
            return column.role == "output", places.get(column.name, len(places)), column.repeat

        return tuple(sorted(set(columns), key=place))

    def row(self, rule: Rule) -> dict[TableColumn, TableCell]:
        return {column: self.cell(content) for column, content in contents(rule).items()}

    def cell(self, content: Content | None) -> TableCell:
        if not isinstance(content, Condition | Conclusion):
            text = "" if content is None else content if isinstance(content, str) else canonical(content)
            return TableCell(text, text)
        text, lone = self._cells.spell(content), _lone_text(content)
        return TableCell(text, lone or text)

    def declared(self, column: TableColumn) -> list[Content]:
        attribute = self.attributes.get(column.name) if column.role != "about" else None
        values = (attribute.kind.all_values or attribute.values) if attribute else ()
        return [(equals if column.role == "input" else Conclusion)(column.name, value) for value in values]

    def rank(self, content: Content) -> tuple[int, tuple[float, ...], str]:
        """Numbers, dates and ranges go by where they begin and end, and come before text."""
        if isinstance(content, Condition | Conclusion):
            is_ordered = (kind := self.attributes[content.attribute].kind).is_ordered
            if isinstance(content, Condition):
                if is_ordered and (spans := intervals_of(content)):
                    return 0, (spans[0].low, not spans[0].low_closed, spans[0].high), ""
            elif is_ordered and not isinstance(content.value, Formula):
                return 0, (kind.place(content.value) or 0,), ""
        elif not isinstance(content, str):
            return 0, (content,), ""
        return 1, (), self.cell(content).label.casefold()

    def rule(self, cells: Mapping[TableColumn, str], old: Rule | None) -> Rule:
        """Return a rule with these cells typed over its own. A cell whose text is the same is not read anew."""
        old = old or _BLANK
        conditions, conclusions, had = _placed(old.conditions), _placed(old.conclusions), contents(old)
        about: dict[str, Any] = {}
        for column, typed in cells.items():
            name, text = column.name, check_text(typed, "cell").strip()
            if text == self.cell(had.get(column)).text:
                continue
            if one_of("role", column.role, ("input", "output", "about")) == "input":
                _put(conditions, column, self._cells.condition(name, text))
            elif column.role == "output":
                _put(conclusions, column, self._cells.conclusion(name, text))
            else:
                about[name] = _about(one_of("column", name, [each.name for each in ABOUT]), text)
        if not conclusions:
            raise InputError("a row needs an output; fill one in")
        return replace(old, conditions=(*conditions.values(),), conclusions=(*conclusions.values(),), **about)


def _put(parts: dict[TableColumn, _Part], column: TableColumn, part: _Part | None) -> None:
    if part:
        parts[column] = part
    else:
        parts.pop(column, None)


def _about(name: str, text: str) -> str | float | None:
    if name == "note" or not text:
        return text if name == "note" else None
    if (number := parse_figure(text)) is None:
        raise InputError(f"{name}: {text[:60]!r} is not a number")
    return number


def _lone_text(part: Condition | Conclusion) -> str:
    if isinstance(part, Conclusion):
        values = [part.value] * (part.support is None)
    else:
        values = list(part.values) * (part.is_finite and not part.missing)
    # Among the values of other kinds, quotes tell "5" from 5.
    is_text = len(values) == 1 and isinstance(values[0], str) and parse_figure(values[0]) is None
    return str(values[0]).strip() if is_text and str(values[0]).lower() not in ("true", "false") else ""
