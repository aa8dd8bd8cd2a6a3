"""The signals that any edit can move for any rule, so that only a small base is searched for them."""

from collections.abc import Collection

from kbstore.findings.context.comparison import Comparison
from kbstore.findings.context.views import RuleContext
from kbstore.findings.signals.cooccurrence import Cooccurrence
from kbstore.findings.signals.coverage import coverage
from kbstore.findings.signals.likeness import likeness
from kbstore.findings.signals.pairs import Pairs
from kbstore.findings.signals.siblings import Siblings
from kbstore.findings.signals.signal import Signal


class SmallBaseSignals:
    def __init__(self, comparison: Comparison, contexts: Collection[RuleContext]) -> None:
        self._siblings = Siblings(comparison)
        pairs = Pairs(comparison, (context.relations for context in contexts))
        self._levels = coverage(pairs) | likeness(pairs, comparison.base)
        self._rows = {rule.key: row for row, rule in enumerate(pairs.rules)}

    def signals(self, context: RuleContext) -> dict[str, Signal]:
        rule, together = context.rule, Cooccurrence(context)
        return {
            "exception": together.exception(),
            "omission": together.omission(),
            "strangers": together.strangers(),
            "analogy": self._siblings.analogy(rule),
            "island": self._siblings.island(rule),
            "needless_split": self._siblings.needless_split(rule),
            **{name: Signal(int(levels[self._rows[rule.key]])) for name, levels in self._levels.items()},
        }
