"""This module draws the lines of a grid. A column keeps one width for all the rows of a page."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from kbstore import Severity, TableColumn, TableRow
from kbstore_tui.table.wording import PARTS, heading, is_shortened
from kbstore_tui.widgets.paragraphs import GUIDE
from kbstore_tui.wording import JUDGED, KEYWORD, MUTED, SEVERITIES, one_line, padded, plain, sign_of

HEAD_LINES = 3
_WIDEST_KEY = 12
_SQUEEZED = 14
"""Columns are squeezed down to this width if all of them then fit."""
_SCROLLED = 28
_CURSOR = "bold reverse"
_CURRENT = "on $foreground 9%"


class Place(NamedTuple):
    """A column's text is `width` cells wide. Before it stand a line and the cell's mark."""

    column: TableColumn
    x: int
    width: int


def key_width(rows: Sequence[TableRow], room: int = 0) -> int:
    """Keys are shortened, unless all of them fit whole in the room that the columns leave."""
    whole = max([3, *(cell_len(row.rule.key) for row in rows)])
    short = min(max([3, *(cell_len(_short_key(row)) for row in rows)]), _WIDEST_KEY)
    return whole if whole <= room else short


def _short_key(row: TableRow) -> str:
    """Long keys, such as DecisionRule_0m6r9uf, often differ only in their last part, so that is what stays."""
    key = row.rule.key
    if cell_len(key) <= _WIDEST_KEY:
        return key
    tail = key[1 - _WIDEST_KEY :]
    last = re.split(r"[_.-]", tail, maxsplit=1)[-1]
    return f"…{last if 2 * len(last) > len(tail) else tail}"


def widths(columns: Sequence[TableColumn], rows: Sequence[TableRow], room: int) -> list[int]:
    """The widest columns give way first."""
    needed = {column: _head_width(column) for column in columns}
    for row in rows:
        for column, cell in row.cells.items():
            if column in needed and len(cell.label) * 2 > needed[column]:
                needed[column] = max(needed[column], cell_len(cell.label[:room]))
    fitting = (
        most
        for most in range(room, _SQUEEZED - 1, -1)
        if fits([min(width, most) for width in needed.values()], room)
    )
    most = next(fitting, max(min(max(_SCROLLED, room // 4), room - 2), 1))
    return [min(width, most) for width in needed.values()]


def fits(widths: Sequence[int], room: int) -> bool:
    return sum(width + 2 for width in widths) <= room


def _head_width(column: TableColumn) -> int:
    """A head has two lines, and room for the sign of a sort or a filter. A long word is broken too."""
    name = heading(column)
    if is_shortened(column):
        return cell_len(name) // 2 + 1
    breaks = (max(cell_len(name[:at]), cell_len(name[at:])) for at, sign in enumerate(name) if sign == " ")
    return max(min(cell_len(name), min(breaks, default=max(_SQUEEZED, cell_len(name) // 2 + 1))), 6)


def _head_lines(column: TableColumn, width: int) -> tuple[str, str]:
    name = heading(column)
    if is_shortened(column) and len(name) > width:
        after_dot = name.rfind(".", 0, width) + 1
        if after_dot and len(name) - after_dot <= width:
            return name[:after_dot], name[after_dot:]
        # Paths begin alike and differ at their ends, so it is the middle that gives way.
        return name[:width], name[width:] if len(name) <= 2 * width else f"…{name[len(name) + 1 - width :]}"
    first, *rest = textwrap.wrap(name, width) or [""]
    return (first, name[len(first) :].strip()) if rest else ("", first)


def head(
    places: Sequence[Place], keys: int, signs: dict[TableColumn, str], at: TableColumn | None
) -> list[Content]:
    lines = [plain(" " * (keys + 2)), plain(padded("  Key", keys + 2), MUTED), plain("─" * (keys + 2), GUIDE)]
    for (column, _, width), begins in zip(places, _beginnings(places), strict=True):
        texts = _head_lines(column, width)
        style = "bold underline" if column == at else "bold"
        for number, text in enumerate(texts):
            shown = plain(one_line(text, width), style)
            lines[number] += Content.assemble(
                ("║" if begins else "│", GUIDE), " ", shown.pad_right(width - shown.cell_length)
            )
        label = Content.assemble(
            (PARTS[column.role] * begins, KEYWORD), (signs.get(column, ""), "bold $text-accent")
        )
        label = label.truncate(width + 1)
        lines[2] += Content.assemble(
            ("╫" if begins else "┼", GUIDE), label, ("─" * (width + 1 - label.cell_length), GUIDE)
        )
    return lines


def _beginnings(places: Sequence[Place]) -> Iterator[bool]:
    roles = [place.column.role for place in places]
    return (role != before for role, before in zip(roles, [None, *roles], strict=False))


def line(
    row: TableRow, places: Sequence[Place], keys: int, at: TableColumn | None, *, current: bool
) -> Content:
    item, key = row.item, row.rule.key if cell_len(row.rule.key) <= keys else _short_key(row)
    symbol, _, style = sign_of(item)
    symbol = symbol if item.reasons or item.status in JUDGED else " "
    parts = [plain(f"{symbol} ", style), plain(padded(key, keys), _CURSOR if current else MUTED)]
    marked = marks(row)
    for (column, _, width), begins in zip(places, _beginnings(places), strict=True):
        cell, severity = row.cells.get(column), marked.get(column.name) if column.role != "about" else None
        mark, style = SEVERITIES[severity] if severity else (" ", "" if cell else GUIDE)
        text = padded(cell.label if cell else "-" * (column.role == "input"), width)
        parts += [plain("║" if begins else "│", GUIDE), plain(mark, style)]
        parts.append(plain(text, _CURSOR if current and column == at else style))
    whole = Content("").join(parts)
    return whole.stylize_before(_CURRENT) if current else whole


def marks(row: TableRow) -> dict[str, Severity]:
    """Each attribute has the mark of its gravest reason, until the rule is accepted."""
    reasons = () if row.item.status in ("accept", "explore") else row.item.reasons
    ranked = sorted(reasons, key=lambda reason: reason.severity.level)
    return {name: reason.severity for reason in ranked for name in reason.attributes}
