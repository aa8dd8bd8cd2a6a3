"""Finds columns such as Min age and Max age, which are the two ends of one range.

Two columns such as `Min age` and `Max age` are one range, marked or not. Both ends are included unless a header says
`excl.`, and a blank, `open` or `no limit` leaves an end open. One end without the other is refused, and so are a bare
`From` and `To` over numbers. A name in quotes, as in `in:"Min age"`, is only a name.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from kbstore.formats.decision_table.layout import Layout, Role
from kbstore.formats.decision_table.units import without_measure
from kbstore.formats.decision_table.wording import NUMBER
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.dates import MOMENT, WHOLE_MONTH
from kbstore.formats.sheets.table import Column, folded

_LOW = lazy_regex(
    r"(?<![^\W_])(?:min|minimum|from|lower|low|start|since|effective(?=[ _]date$))(?![^\W_])\.?",
    re.IGNORECASE,
)
_HIGH = lazy_regex(
    r"(?<![^\W_])(?:max|maximum|(?:up )?to|upper|high|end|until|till|through"
    r"|thru|expiry|expiration|expires)(?![^\W_])\.?",
    re.IGNORECASE,
)
_VALIDITY = ("effective", "effective date", "valid", "date", "")
"""Among dates, these are ends of the same thing, as in Effective from and Expiry date."""
_FILLER = lazy_regex(r"\(\s*\)|\b(?:limit|bound|incl(?:usive|\.)?)(?!\w)", re.IGNORECASE)
_EXCLUSIVE = lazy_regex(r"\(?\bexcl(?:usive|\.)?\)?", re.IGNORECASE)
_LONE = lazy_regex(r"(?:(min)|max)(?:imum|\.)? .+|(?:effective|valid) (?:(from|since)|to|until|till|through)")


def may_be_an_end(name: str) -> bool:
    """Say whether a column of this name could be read as one end of a range."""
    return bool(_LOW.search(_words(name)) or _HIGH.search(_words(name)))


def join_ends(layout: Layout, columns: Sequence[Column]) -> None:
    """Make each pair of ends test one attribute. As two inputs, they would match hardly any case."""
    bare = [column for column in columns if may_be_an_end(column.name) and _holds_bare_values(column)]
    lows = {folded(_subject(_LOW, c)): c for c in columns if _LOW.search(_words(c.name))}
    lows |= {
        other: low
        for name, low in lows.items()
        if name in _VALIDITY
        for other in _VALIDITY
        if _holds_dates(low)
    }
    for high in (column for column in columns if _HIGH.search(_words(column.name))):
        low = lows.pop(folded(_subject(_HIGH, high)), high)
        if low is not high and low.position not in layout.signs and (low in bare or high in bare):
            _join(layout, low, high)
    for column in bare:
        if column.position not in layout.roles and (lone := _LONE.fullmatch(folded(column.name))):
            sign = ">=" if lone[1] or lone[2] else "<="
            raise layout.table.error(
                column,
                f"{column.name[:60]!r} looks like a limit; write {sign} before its values, name it with --outputs "
                "if it is one, or begin its name with in: to test for equal values",
            )


def _join(layout: Layout, low: Column, high: Column) -> None:
    names = f"{low.name[:60]!r} and {high.name[:60]!r}"
    name = _subject(_LOW, low) or ("date" if _holds_dates(low) or _holds_dates(high) else "")
    if not name and low.position in layout.roles:
        return  # From and To, marked as inputs, may be two zones.
    if not name or any(folded(column.name) == folded(name) for column in layout.table.columns):
        fix = 'write it in one column, as in [18..65), or name them like in:"From" to test them as they are'
        raise layout.table.error(low, f"{names} look like the ends of a range; {fix}")
    for column, sign in (low, ">"), (high, "<"):
        layout.signs[column.position] = sign + "=" * (not _EXCLUSIVE.search(column.name))
        layout.roles[column.position] = Role.INPUT
    ends = low.position, high.position
    columns = [replace(c, name=name) if c.position in ends else c for c in layout.table.columns]
    layout.table = replace(layout.table, columns=columns)
    layout.notes.append(
        f"The columns {names} were read as one range, so give the fact {name!r}; "
        f'name them like in:"{low.name[:60]}" to test two facts.'
    )


def _words(name: str) -> str:
    return re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", name)


def _holds_dates(column: Column) -> bool:
    return any(MOMENT.fullmatch(text) or WHOLE_MONTH.fullmatch(text) for text in column.texts)


def _subject(end: re.Pattern[str], column: Column) -> str:
    """Find what a column is an end of, as age is for Min age."""
    rest = _EXCLUSIVE.sub("", end.sub("", _words(column.name), count=1))
    return " ".join(_FILLER.sub("", _FILLER.sub("", rest)).split()).strip("_-:, ").replace("__", "_")


def _holds_bare_values(column: Column) -> bool:
    return _holds_dates(column) or any(re.fullmatch(NUMBER, without_measure(text)) for text in column.texts)
