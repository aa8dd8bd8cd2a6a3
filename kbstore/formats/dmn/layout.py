"""Plans an export: which tables hold a base, what everything is called, and what DMN cannot say."""

from collections.abc import Iterator
from dataclasses import dataclass

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.decisions import Table, exporting, filled, require_testable, tables
from kbstore.formats.dmn import feel
from kbstore.formats.dmn.vocabulary import HIT_POLICIES, RANKED
from kbstore.formats.xml import MOST_ELEMENTS
from kbstore.inference.policies import Hit
from kbstore.rules import Condition, Policy, Rule, RuleBase, quote
from kbstore.rules.conditions import both

Column = tuple[str, int]
"""An attribute, and which of its columns: tests that no one cell can hold stand side by side."""


@dataclass(frozen=True)
class Sheet:
    table: Table
    name: str
    columns: list[Column]
    rows: list[tuple[Hit, dict[Column, Condition]]]


class Layout:
    def __init__(self, base: RuleBase) -> None:
        self._base = base
        self._taken: set[str] = set()
        self._position = {name: number for number, name in enumerate(base.attributes)}
        # Names that need no change are claimed first, so that none is displaced.
        ordered = sorted(base.attributes, key=lambda name: feel.name_for(name) != name)
        self.names = {name: self._claim(name) for name in ordered}
        self.sheets = [self._sheet(table, hits) for table, hits in filled(base, list(self._tables())).items()]
        self.source = {output.name: sheet for sheet in self.sheets for output in sheet.table.outputs}
        cells = sum(len(s.rows) * (len(s.columns) + len(s.table.outputs) + 2) for s in self.sheets)
        limits.require(cells, MOST_ELEMENTS, "table cells for one DMN file")

    def reference(self, name: str) -> str:
        """How a table refers to an attribute."""
        sheet = self.source.get(name)
        return f"{sheet.name}.{self.names[name]}" if sheet and sheet.table.outputs[1:] else self.names[name]

    def _claim(self, wanted: str) -> str:
        name = feel.name_for(wanted)
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name

    def _tables(self) -> Iterator[Table]:
        """A group is split where its outputs settle independently and one DMN table would tie them."""
        for table, hits in filled(self._base, [t for stratum in tables(self._base) for t in stratum]).items():
            ragged = any(len(hit.row) < len(table.outputs) for hit in hits)
            if table.policy.aggregates or (table.policy is Policy.CONFLICT and ragged):
                yield from (Table([output]) for output in table.outputs)
            else:
                yield table

    def _sheet(self, table: Table, hits: list[Hit]) -> Sheet:
        rows = []
        for hit in hits:
            with exporting(hit.rule):
                _check_outputs(table, hit)
                rows.append((hit, self._cells(hit.rule)))
        with exporting(table.outputs[0]):
            _check_policy(table)
        used = {column for _, cells in rows for column in cells}
        name = self._claim(table.name) if table.outputs[1:] else self.names[table.outputs[0].name]
        return Sheet(
            table, name, sorted(used, key=lambda column: (self._position[column[0]], column[1])), rows
        )

    def _cells(self, rule: Rule) -> dict[Column, Condition]:
        cells: dict[Column, Condition] = {}
        for condition in rule.conditions:
            name, number = condition.attribute, 0
            self._check_tested(name)
            while (name, number) in cells and not _between(cells[name, number], condition):
                number += 1
            cells[name, number] = _between(cells.get((name, number)), condition) or condition
        return cells

    def _check_tested(self, name: str) -> None:
        attribute = self._base.attributes[name]
        if attribute.many or attribute.policy.collects:
            raise InputError(f"it tests {quote(name)}, which holds a list, and a DMN cell tests one value")
        require_testable(attribute)
        if attribute.default is not None and name not in self._base.usage.concluded:
            raise InputError(f"it tests {quote(name)}, an input with a default, which DMN does not have")


def _between(first: Condition | None, second: Condition) -> Condition | None:
    """A lower and an upper bound as the one range that they were written as."""
    if first and len(first.intervals) == len(second.intervals) == 1:
        merged = both(first, second)
        if (
            merged
            and merged.intervals
            and {*merged.text.split(" AND ")} == {first.text, second.text} != {merged.text}
        ):
            return merged
    return None


def _check_policy(table: Table) -> None:
    if table.policy not in HIT_POLICIES:
        raise InputError(f"DMN has no hit policy like {table.policy}, the policy of {quote(table.name)}")
    if table.policy in RANKED and not any(output.values for output in table.outputs):
        raise InputError(f"the policy {table.policy} needs the declared values of {quote(table.name)}")


def _check_outputs(table: Table, hit: Hit) -> None:
    _check_policy(table)
    for output in table.outputs:
        name = quote(output.name)
        if output.name not in hit.row:
            if output.default is not None:
                raise InputError(f"it leaves {name} to its default, and DMN uses one only if no row matches")
        elif table.policy in RANKED and output.values and hit.row[output.name] not in output.values:
            raise InputError(f"{quote(hit.row[output.name])} has no rank among the declared values of {name}")
        if table.policy.picks and sum(c.attribute == output.name for c in hit.rule.conclusions) > 1:
            raise InputError(f"it gives {name} several values, of which DMN would silently pick one")
