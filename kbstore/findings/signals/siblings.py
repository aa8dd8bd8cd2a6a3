"""Siblings are rules that part on one condition alone: next rows of a table, or leaves of one branch."""

from collections import Counter, defaultdict
from math import log2, sqrt

from kbstore.findings.context.comparison import Comparison
from kbstore.findings.signals.signal import NOTHING, Explanation, Signal
from kbstore.findings.wording import NAMED, named
from kbstore.inference.bitsets import without
from kbstore.rules import Rule

_SIBLINGS = 24
_OUTCOMES = 12
_PLAIN_BITS = 5

Step = tuple[frozenset[str], frozenset[str]]
"""The conditions that only a rule has, and those that only its sibling has."""


class Siblings:
    def __init__(self, comparison: Comparison) -> None:
        base = comparison.base
        self._comparison = comparison
        self._outcomes = {r.key: " AND ".join(sorted(c.signature for c in r.conclusions)) for r in base}
        self._uses = Counter(self._outcomes.values())
        self._subjects = {r.key: frozenset(c.attribute for c in r.conclusions) for r in base}
        self._kinds = Counter(
            subject for subject, _ in {(self._subjects[k], o) for k, o in self._outcomes.items()}
        )
        """How many outcomes there are for each set of concluded attributes."""
        premises = {rule.key: frozenset(c.signature for c in rule.conditions) for rule in base}
        self._steps: dict[str, list[tuple[Rule, Step]]] = {}
        # For a sibling's outcome, the outcomes found beside it: across one step, and across any.
        self._across: dict[tuple[Step, str], Counter[str]] = defaultdict(Counter)
        self._beside: dict[str, Counter[str]] = defaultdict(Counter)
        for rule in base:
            own, outcome = premises[rule.key], self._outcomes[rule.key]
            self._steps[rule.key] = steps = [
                (other, (own - premises[other.key], premises[other.key] - own)) for other in self._find(rule)
            ]
            for other, step in steps:
                self._across[step, self._outcomes[other.key]][outcome] += 1
                self._beside[self._outcomes[other.key]][outcome] += 1

    def needless_split(self, rule: Rule) -> Signal:
        """All its siblings conclude the same as it does, where a split otherwise makes a difference."""
        outcomes = {self._outcomes[other.key] for other, _ in self._steps[rule.key]}
        return Signal(int(outcomes == {self._outcomes[rule.key]}))

    def island(self, rule: Rule) -> Signal:
        """Its siblings agree with each other, and not with it."""
        others = [other for other, _ in self._steps[rule.key]]
        own, around = self._outcomes[rule.key], {self._outcomes[other.key] for other in others}
        if len(others) < 2 or len(around) > 1 or own in around:
            return NOTHING

        def explain() -> Explanation | None:
            message = (
                f"All {len(others)} rules that differ from it in one condition"
                f" conclude {min(around)}; this one concludes {own}."
            )
            marked = tuple(sorted(self._subjects[rule.key]))
            return Explanation(message, marked, tuple(others[:NAMED])) if len(others) >= NAMED else None

        return Signal(min(len(others) - 1, 4), explain)

    def analogy(self, rule: Rule) -> Signal:
        """Its siblings point to another conclusion, going by what the same steps do elsewhere in the base."""
        own, steps = self._outcomes[rule.key], self._steps[rule.key]
        kinds = self._kinds[self._subjects[rule.key]]
        # A table's corner often has an outcome of its own, which no pattern could foresee.
        if not steps or kinds > _OUTCOMES or self._uses[own] == 1:
            return NOTHING
        around = Counter(self._outcomes[other.key] for other, _ in steps)
        options = {own, *around, *(outcome for theirs in around for outcome in self._beside[theirs])}
        fit = dict.fromkeys(sorted(options), 0.0)
        for other, step in steps:
            theirs = self._outcomes[other.key]
            across, beside = self._across[step, theirs], self._beside[theirs]
            seen, seen_beside = across.total() - 1, beside.total() - around[theirs]
            for outcome in fit:
                # The rule's own pairs are left out, or it would vouch for itself.
                its_own = around[theirs] * (1 + (own == theirs)) if outcome == own else 0
                prior = (max(0, beside[outcome] - its_own) + 0.5) / (seen_beside + 0.5 * kinds)
                fit[outcome] += log2((across[outcome] - (outcome == own) + 1.5 * prior) / (seen + 1.5))
        expected = max(fit, key=fit.__getitem__)
        bits = fit[expected] - fit[own]

        def explain() -> Explanation | None:
            others = tuple(other for other, _ in steps[:NAMED])
            message = (
                f"It breaks the pattern of the rules that differ from it in one condition"
                f" ({named(others, len(steps))}). Going by what those conditions change elsewhere, one would expect"
                f" {expected}; it concludes {own}."
            )
            marked = tuple(sorted(self._subjects[rule.key]))
            return Explanation(message, marked, others) if bits >= _PLAIN_BITS else None

        return Signal(min(16, int(2 * bits / sqrt(len(steps) + 1))), explain)

    def _find(self, rule: Rule) -> list[Rule]:
        index = self._comparison.index
        tests = index.tests(rule)
        # The rules that keep every test so far, and those that contradict one and keep the rest.
        keeping, parting = index.confined({test[0] for test in tests}), 0
        for test in tests:
            requiring = index.requiring(test)
            parting = (parting & requiring) | without(keeping, index.overlapping([test]))
            keeping &= requiring
        for conclusion in rule.conclusions:
            parting &= index.concluding(conclusion.attribute)
        found = index.rules(without(parting, index.bit(rule)), _SIBLINGS)
        return [other for other in found if self._subjects[other.key] == self._subjects[rule.key]]
