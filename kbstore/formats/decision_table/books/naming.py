"""Names the tables of a file, and gives their attributes one spelling."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from kbstore.formats.decision_table.expressions import is_braced
from kbstore.formats.decision_table.layout import Layout, Role, likeness
from kbstore.formats.decision_table.titles import title_of
from kbstore.formats.regexes import lazy_regex

TAG = "table:"
"""Each rule of a file with several tables has this tag, followed by its table's name."""

_LONGEST = 31
_NOT_IN_SHEET_NAMES = lazy_regex(r"[\[\]:*?/\\\x00-\x1f]")


def sheet_name(text: str, taken: Iterable[str] = ()) -> str:
    """Make a name that Excel accepts for a sheet, and that differs from the others."""
    plain = _NOT_IN_SHEET_NAMES.sub(" ", text)[:_LONGEST].strip(" '") or "Rules"
    used = {name.casefold() for name in taken}
    names = (plain if n == 1 else f"{plain[: _LONGEST - 4]} {n}" for n in count(1))
    return next(name for name in names if name.casefold() not in used)


def table_names(layouts: Sequence[Layout]) -> list[str]:
    """A table that has a sheet to itself is named after that, and any other after its title or its outputs."""
    sharing = Counter(layout.table.sheet.name for layout in layouts)
    names: list[str] = []
    for layout in layouts:
        name = layout.table.sheet.name
        if sharing[name] > 1:
            name = title_of(layout.table) or "-".join(layout.names(Role.OUTPUT))
        names.append(sheet_name(name, names))
    return names


def spell_alike(layouts: Sequence[Layout]) -> list[str]:
    """Spell each attribute as the table that concludes it does, or else the first, and say what changed."""
    own = [{*layout.names(Role.INPUT), *layout.names(Role.OUTPUT), *layout.declared} for layout in layouts]
    # Names that one table tells apart stay apart.
    apart = {key for names in own for key, uses in Counter(map(likeness, names)).items() if uses > 1}
    spellings: dict[str, str] = {}
    for name in (n for role in (Role.OUTPUT, Role.INPUT) for layout in layouts for n in layout.names(role)):
        if likeness(name) not in apart and not is_braced(name):
            spellings.setdefault(likeness(name), name)
    changed = {
        n: spelt for names in own for n in sorted(names) if (spelt := spellings.get(likeness(n), n)) != n
    }
    for layout in layouts if changed else ():
        columns = [
            replace(c, name=changed.get(c.name, c.name))
            if layout.roles.get(c.position) in (Role.INPUT, Role.OUTPUT)
            else c
            for c in layout.table.columns
        ]
        layout.table = replace(layout.table, columns=columns)
        declared = (replace(a, name=changed.get(a.name, a.name)) for a in layout.declared.values())
        layout.declared = {attribute.name: attribute for attribute in declared}
    return [f"{old!r} and {new!r} were read as one attribute, {new!r}." for old, new in changed.items()]
