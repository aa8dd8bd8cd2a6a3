"""Says briefly how the columns of a table were read."""

from collections.abc import Iterable, Iterator, Sequence

from kbstore.formats.decision_table.layout import Layout, Role
from kbstore.formats.format import ReadOptions
from kbstore.formats.sheets.table import Column
from kbstore.rules import Policy, RuleBase

_SHOWN = 12
ROLES = {Role.INPUT: "input", Role.OUTPUT: "output", Role.NUMBER: "row number"}


def columns_read(layout: Layout, inputs: Sequence[Column], base: RuleBase, options: ReadOptions) -> str:
    """Give each column's role, and the kind of each input and output."""
    tested = {column.position: column.name for column in inputs}
    roles: dict[str, list[str]] = {}
    for column in layout.table.columns:
        role, name = layout.roles[column.position], tested.get(column.position, column.name)
        kind = base.attributes[name].kind if name in base.attributes else "empty"
        text = f"{name[:60]} ({kind})" if role in (Role.INPUT, Role.OUTPUT) else name[:60]
        roles.setdefault(ROLES.get(role, role), []).append(text)
    parts = [f"{role} {_listed(dict.fromkeys(names))}" for role, names in roles.items()]
    policies = {base.attributes[name].policy for name in layout.names(Role.OUTPUT) if name in base.attributes}
    if len(policies) == 1 and Policy.CONFLICT not in policies and not options.policy:
        parts.append(f"policy {policies.pop()}")
    return f"Columns: {'; '.join(parts)}."


def further_facts(base: RuleBase, columns: Sequence[str]) -> Iterator[str]:
    if further := [repr(name[:60]) for name in base.inputs if name in base.read and name not in columns]:
        yield f"Expressions need facts that no column tests: {_listed(further)}."


def _listed(texts: Iterable[str]) -> str:
    shown = list(texts)
    return ", ".join(shown[:_SHOWN]) + f" and {len(shown) - _SHOWN:,} more" * (len(shown) > _SHOWN)
