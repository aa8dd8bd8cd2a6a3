"""Leaves out the rows that say n/a where others give an amount, since a rule must conclude something."""

from collections import defaultdict
from dataclasses import replace
from functools import cache, reduce
from operator import and_, or_

from kbstore.formats.decision_table.refusals import AS_TEXT
from kbstore.formats.sheets.sheet import not_read
from kbstore.formats.sheets.table import Column, Table
from kbstore.rules import Condition, RuleBase
from kbstore.rules.conditions import both


def without_undecided(base: RuleBase, rows: set[int], table: Table, output: Column) -> RuleBase:
    """The base without the rules of these rows. One whose cases another row would then answer is refused."""
    # A set of rows is a number with a bit for each, which keeps large tables quick.
    having: dict[str, dict[Condition, int]] = defaultdict(lambda: defaultdict(int))
    for row, rule in zip(table.rows, base, strict=True):
        for test in () if row in rows else rule.conditions:
            having[test.attribute][test] |= 1 << row

    @cache
    def meeting(test: Condition) -> int:
        return ~reduce(
            or_, (bits for other, bits in having[test.attribute].items() if not both(test, other)), 0
        )

    deciding = sum(1 << row for row in table.rows if row not in rows)
    undecided = {row: rule for row, rule in zip(table.rows, base, strict=True) if row in rows}
    for row, rule in undecided.items():
        if rivals := reduce(and_, map(meeting, rule.conditions), deciding):
            cause = f"the row gives no amount, but row {rivals.bit_length() - 1} gives one for the same case"
            raise table.error(output, f"{cause}; write an amount or keep the rows apart, and {AS_TEXT}", row)
    keys = [rule.key for rule in undecided.values()]
    notes = (*base.notes, *not_read("that give no amount", rows))
    return replace(base.edited(remove=keys), notes=notes, generated_keys=base.generated_keys.difference(keys))
