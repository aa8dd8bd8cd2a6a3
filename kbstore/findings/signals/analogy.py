"""The signal that a rule's conclusion breaks the pattern of its table."""

from collections.abc import Sequence

import numpy as np

from kbstore.findings.context.views import RuleContext
from kbstore.findings.signals.pairs import Pairs
from kbstore.rules import Rule
from kbstore.rules.postings import Numbers

_MOST_RIVALS = 4


def is_table_row(context: RuleContext) -> bool:
    """Say whether it decides its cases nearly alone, with a conclusion that other rules have too.

    A table's corner often has an outcome of its own, which no pattern could foresee.
    """
    relations = context.relations
    return (
        not relations.crowded
        and bool(relations.rivals)
        and relations.opponents.bit_count() <= _MOST_RIVALS
        and all(context.index.conclusions(c.attribute)[c.value] > 1 for c in context.rule.conclusions)
    )


def analogy(pairs: Pairs, table_rows: Sequence[Rule]) -> Numbers:
    """Return each rule's level, given those of them that are rows of a table."""
    found = pairs.layout.comparison.analogies.of(table_rows)
    return np.array([found[r.key].level if r.key in found else 0 for r in pairs.layout.rules[pairs.rows]])
