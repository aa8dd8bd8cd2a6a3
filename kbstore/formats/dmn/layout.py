"""Plans an export: which tables hold a base, which column each test goes in, and what DMN cannot say."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.decisions import Table, exporting, filled, require_testable, tables
from kbstore.formats.dmn.vocabulary import HIT_POLICIES, RANKED
from kbstore.formats.xml import MOST_ELEMENTS
from kbstore.inference.expressions.plan import formula_of
from kbstore.inference.policies import Hit
from kbstore.rules import (
    Attribute,
    Computed,
    Condition,
    Formula,
    Policy,
    Rule,
    RuleBase,
    Value,
    equals,
    quote,
)
from kbstore.rules.conditions import both


class Column(NamedTuple):
    """Tests that no one cell can hold stand side by side, in columns with the same head."""

    head: str
    """This is an attribute, or the input of opaque cells, or empty for cells that are whole conditions."""
    holds_expressions: bool
    number: int = 0


@dataclass(frozen=True)
class Sheet:
    """A table as it is written."""

    table: Table
    columns: list[Column]
    rows: list[tuple[Hit, dict[Column, Condition]]]
    needs: list[str]
    """Its cells and its columns name these attributes."""

    @property
    def is_literal(self) -> bool:
        """Whether it is written as one expression."""
        output, *others = self.table.outputs
        if others or self.columns or len(self.rows) != 1 or self.table.policy is not Policy.FIRST:
            return False
        is_bare = output.default is None and not (output.values or output.range or output.bands)
        return is_bare and isinstance(self.rows[0][0].row[output.name], Formula)


class Layout:
    """The sheets of a base, each after those that it needs."""

    def __init__(self, base: RuleBase) -> None:
        self._base = base
        self._position = {name: number for number, name in enumerate(base.attributes)}
        self.sheets = [self._sheet(table, hits) for table, hits in filled(base, list(self._tables())).items()]
        cells = sum(len(s.rows) * (len(s.columns) + len(s.table.outputs) + 2) for s in self.sheets)
        limits.require(cells, MOST_ELEMENTS, "table cells for one DMN file")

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
        needs: dict[str, None] = {}
        for hit in hits:
            with exporting(hit.rule):
                _check_outputs(table, hit)
                rows.append((hit, self._cells(hit.rule)))
                needs |= dict.fromkeys(self._read_by(hit))
        with exporting(table.outputs[0]):
            _check_policy(table)
        used = {column for _, cells in rows for column in cells}
        columns = sorted(
            used, key=lambda column: (self._position.get(column.head, len(self._position)), column)
        )
        tested = (c.head for c in columns if c.head in self._position and not isinstance(c.head, Computed))
        return Sheet(table, columns, rows, list(dict.fromkeys(tested) | needs))

    def _read_by(self, hit: Hit) -> Iterator[str]:
        for part in (*map(formula_of, hit.rule.conditions), *hit.row.values()) if self._base.reads else ():
            for name in self._base.reads[part] if isinstance(part, Formula) else ():
                self._check_given(name)
                yield name

    def _cells(self, rule: Rule) -> dict[Column, Condition]:
        cells: dict[Column, Condition] = {}
        for condition in rule.conditions:
            column = self._column(condition)
            while column in cells and not _between(cells[column], condition):
                column = column._replace(number=column.number + 1)
            cells[column] = _between(cells.get(column), condition) or condition
        return cells

    def _column(self, condition: Condition) -> Column:
        attribute = self._base.attributes[condition.attribute]
        name = attribute.name
        if isinstance(name, Computed) and not attribute.is_declared and condition == equals(name, True):
            return Column(name.formula.opaque.subject if name.formula.opaque else "", holds_expressions=True)
        if attribute.many or attribute.policy.collects:
            raise InputError(f"it tests {quote(name)}, which holds a list, and a DMN cell tests one value")
        require_testable(attribute)
        self._check_given(name)
        return Column(name, holds_expressions=False)

    def _check_given(self, name: str) -> None:
        attribute = self._base.attributes[name]
        if attribute.default is not None and name not in self._base.usage.concluded and not attribute.exact:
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
        raise InputError(
            f"DMN has no hit policy like {table.policy}, the policy of {quote(table.name)}; "
            "declare another, such as first, or export to .rules or .xlsx"
        )
    if table.policy in RANKED and not any(output.values or output.bands for output in table.outputs):
        raise InputError(
            f"the policy {table.policy} needs the declared values of {quote(table.name)}; "
            "declare its VALUES, in order"
        )


def _check_outputs(table: Table, hit: Hit) -> None:
    _check_policy(table)
    for output in table.outputs:
        name = quote(output.name)
        if output.name not in hit.row:
            if output.default is not None:
                raise InputError(f"it leaves {name} to its default, and DMN uses one only if no row matches")
        elif table.policy in RANKED and not (output.exact or _has_rank(output, hit.row[output.name])):
            raise InputError(
                f"{quote(hit.row[output.name])} has no rank among the declared values of {name}; "
                "add it to the VALUES"
            )
        if table.policy.picks and sum(c.attribute == output.name for c in hit.rule.conclusions) > 1:
            raise InputError(f"it gives {name} several values, of which DMN would silently pick one")


def _has_rank(output: Attribute, value: Value) -> bool:
    return isinstance(value, Formula) or not output.values or value in output.values
