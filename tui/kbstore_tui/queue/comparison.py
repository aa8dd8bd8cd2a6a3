"""This module sets a rule beside its nearest rules, attribute by attribute."""

import textwrap
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.style import Style
from rich.table import Table
from rich.text import Text
from textual.widget import Widget

from kbstore import KnowledgeBase, NotFoundError, QueueItem, Rule
from kbstore.findings.shortening import shortened
from kbstore.rules import quote
from kbstore_tui.wording import key_of, one_line

MOST_RULES = 6
MOST_ROWS = 60
_WIDEST_COLUMN = 28
_WIDEST_LABEL = 30
_KEY_WIDTH = 16
_SPARE_LINES_FROM = 44
Row = tuple[str, str]
"""A row is named by IF, THEN or WITH, and an attribute or a label."""


class Related(NamedTuple):
    rule: Rule
    distance: float | None
    """This is None for a rule that a reason names, and that is not among the nearest."""


def related_to(kb: KnowledgeBase, item: QueueItem) -> list[Related]:
    """Returns the rules that the reasons name, and then the nearest."""
    found = {}
    with suppress(NotFoundError):  # It may have been removed since the queue was read.
        found = {
            rule.key: Related(rule, distance)
            for rule, distance in kb.neighbours(item.rule.key)
            if distance < 1
        }
    gravest_first = sorted(item.reasons, key=lambda reason: -reason.severity.level)
    named = [key for reason in gravest_first for key in reason.others[:3] if key != item.rule.key]
    keys = [*dict.fromkeys([*named, *found])][:MOST_RULES]
    for key in keys:
        with suppress(NotFoundError):
            found[key] = found.get(key) or Related(kb.rule(key), None)
    return [found[key] for key in keys if key in found]


def cells_of(rule: Rule) -> dict[Row, str]:
    """Returns what a rule says about each attribute, without the attribute's name."""
    tests: dict[Row, list[str]] = {}
    for condition in rule.conditions:
        name = quote(condition.attribute)
        test = "true" if condition.text == name else condition.text.removeprefix(f"{name} ")
        if condition.intervals:
            test = test.replace(f" AND {name} ", ", ").replace("<=", "≤").replace(">=", "≥")
        tests.setdefault(("IF", name), []).append(test.removeprefix("= "))
    for conclusion in rule.conclusions:
        tests.setdefault(("THEN", quote(conclusion.attribute)), []).append(quote(conclusion.value))
    for label, text in ("owner", rule.owner), ("source", rule.source), ("tags", ", ".join(rule.tags)):
        if text:
            tests["WITH", label] = [text]
    return {row: " AND ".join(sorted(texts)) for row, texts in tests.items()}


class Comparison(Widget):
    """This table holds as many rules as fit. What equals the chosen rule fades, so differences stand out."""

    COMPONENT_CLASSES = {"faint", "different", "marked", "keyword"}
    related: Sequence[Related] = ()
    _rule: Rule | None = None
    _marked: Collection[str] = ()

    def show(self, rule: Rule | None, marked: Collection[str], related: Sequence[Related]) -> None:
        self._rule, self._marked, self.related = rule, {quote(name) for name in marked}, related
        self.refresh(layout=True)

    def on_resize(self) -> None:
        self.refresh(layout=True)

    def render(self) -> RenderableType:
        """Where there are lines to spare, the rules that do not fit the width get tables of their own."""
        if self._rule is None:
            return ""
        own, parts, start = cells_of(self._rule), list[RenderableType](), 0
        while start < len(self.related) and (not parts or self.screen.size.height >= _SPARE_LINES_FROM):
            shown = self._fitting(own, self.related[start:])
            parts += ["", *self._table(own, shown, start)]
            start += len(shown)
        return Group(*parts[1:])

    def _table(self, own: dict[Row, str], shown: Sequence[Related], start: int) -> Iterator[RenderableType]:
        faint, different, marked, keyword = (
            self.get_component_rich_style(name) for name in ("faint", "different", "marked", "keyword")
        )
        theirs = [cells_of(rule) for rule, _ in shown]
        frame = box.SIMPLE_HEAD if self.screen.has_class("-tall") else None
        table = Table(box=frame, show_edge=False, padding=(0, 1, 0, 0), border_style=faint, header_style="")
        table.add_column(no_wrap=True)
        table.add_column(Text("This rule ", "bold"), overflow="fold")
        for index, (rule, distance) in enumerate(shown, start):
            likeness = "named above" if distance is None else f"{1 - distance:.0%} alike"
            link = Style.from_meta({"@click": f"screen.edit_related({index})"})
            heading = Text.assemble((" \n".join(_key_lines(rule)), link), (f" \n{likeness} ", faint))
            table.add_column(heading, overflow="fold")
        rows, last = _rows([own, *theirs]), ""
        alike = [r for r in rows if r[1] not in self._marked and all(c.get(r) == own.get(r) for c in theirs)]
        # Where lines are few, the differences must not be the ones to scroll away.
        folded = alike if not frame and 2 < len(alike) < len(rows) else []
        for row in (row for row in rows if row not in folded):
            side, name = row
            suspect = name in self._marked and row in own and side != "WITH"
            label = Text.assemble(
                (f"{side if side != last else '':<5}", keyword),
                ("▸" if suspect else " ", marked),
                (f"{one_line(shortened(name), _WIDEST_LABEL)} ", marked if suspect else ""),
            )
            mine = Text(one_line(own[row]), marked if suspect else "") if row in own else Text("·", faint)
            cells = [_cell(row, own, other, faint, different) for other in theirs]
            table.add_row(label, mine + " ", *(cell + " " for cell in cells))
            last = side
        yield table
        if folded:
            yield Text(
                one_line(f"The same in all: {', '.join(shortened(name) for _, name in folded)}"), faint
            )

    def _fitting(self, own: dict[Row, str], related: Sequence[Related]) -> Sequence[Related]:
        def width(heading: list[str], cells: dict[Row, str]) -> int:
            widest = max(cell_len(text) for text in (*heading, *cells.values()))
            return min(max(widest, 10), _WIDEST_COLUMN) + 3

        used, labels = width([], own), 0
        for count, (rule, _) in enumerate(related):
            cells = cells_of(rule)
            used += width(_key_lines(rule), cells)
            labels = max(
                labels, *(min(cell_len(shortened(name)), _WIDEST_LABEL) + 8 for _, name in (*own, *cells))
            )
            if count and used + labels > self.size.width:
                return related[:count]
        return related


def _key_lines(rule: Rule) -> list[str]:
    """Wraps a key, since a long one would leave no room for the next rule."""
    return textwrap.wrap(one_line(key_of(rule), 2 * _KEY_WIDTH), _KEY_WIDTH)


def _rows(rules: list[dict[Row, str]]) -> list[Row]:
    rows = dict.fromkeys(row for cells in rules for row in cells)
    return [
        row for side in ("IF", "THEN", "WITH") for row in [row for row in rows if row[0] == side][:MOST_ROWS]
    ]


def _cell(row: Row, own: dict[Row, str], other: dict[Row, str], faint: Style, different: Style) -> Text:
    if own.get(row) == other.get(row):
        return Text("same" if row in own else "·", faint)
    if row in other:
        return Text(one_line(other[row]), different)
    return Text("(any)" if row[0] == "IF" else "(none)", different + Style(bold=False))
