"""What is usual in a base, and so what each level of each signal is worth there.

Shares enter in coarse steps, so that most edits change no worth at all.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from math import exp, log2

from kbstore.findings.context.comparison import Relations
from kbstore.findings.finding import StatisticalFinding
from kbstore.findings.ranking.weights import CLEAN, OVERLAPPING
from kbstore.findings.reasons import Reason, Severity
from kbstore.rules import RuleBase

_COMMON = 1
"""In bits: a level that half of the rules reach says nothing."""
_RAREST = 6
_NORMAL_SHARE = 0.2
_CROWD_OF_RIVALS = 4
_SMALL_BASE_MARGIN = 20
"""Counted as rules without a rival, so that a handful of clashing rules is never taken as normal."""

COUNTED = "finding:"
"""Followed by a finding's name, it is evidence that is counted and not weighed."""
CROWD = "crowd:"
"""Followed by an attribute, it is also only counted: see `crowd_levels`."""
OVERLAP = "overlap"

Level = tuple[str, int]


def crowd_levels(relations: Relations) -> dict[str, int]:
    """1 where a rule overlaps as those of an induced base do, and 2 if it also lies inside or around a rival.

    A rule written by hand that meets a rival or two, as a band or an exception does, is no part of a crowd.
    """
    least = _CROWD_OF_RIVALS if relations.rule.support is None else 1
    return {
        CROWD + name: 1 + bool(rivals & (relations.wider ^ relations.narrower))
        for name, rivals in relations.rivals.items()
        if name in relations.crowded or rivals.bit_count() >= least
    }


def _is_usual(count: int, rules: int) -> bool:
    return count >= _NORMAL_SHARE * (rules + _SMALL_BASE_MARGIN)


def as_normal(reason: Reason) -> Reason:
    """The same finding, for information only."""
    return replace(
        reason, message=f"{reason.message} That is normal in this base.", severity=Severity.INFO, strength=0.0
    )


class Norms:
    """Counts the rules at each level of each signal."""

    def __init__(
        self, findings: Iterable[StatisticalFinding], counts: Iterable[tuple[str, int, int]] = ()
    ) -> None:
        self.counts: Counter[Level] = Counter({(name, level): count for name, level, count in counts})
        self.surprise: dict[Level, float] = {}
        """How unusual each level is, in bits, for those that are at all."""
        self.usual: set[str] = set()
        """The patterns that are too common in this base to be worth a review."""
        self._ceilings = {finding.name: finding.ceiling for finding in findings}
        self._strengths: dict[tuple[Level, ...], dict[str, float]] = {}

    def summary(self) -> list[tuple[str, int, int]]:
        return sorted((*level, count) for level, count in self.counts.items() if count)

    def replace(self, old: Mapping[str, int], new: Mapping[str, int]) -> None:
        """Count one rule's levels anew."""
        for level in old.items():
            self.counts[level] -= 1
        for level in new.items():
            self.counts[level] += 1

    def settle(self, base: RuleBase) -> set[Level]:
        """Weigh the levels for this base. Returns those whose worth changed."""
        size, counts, concluded = len(base), self.counts, base.usage.concluded
        patterns = {name: (count, size) for (name, _), count in counts.items() if name.startswith(COUNTED)}
        patterns[OVERLAP] = counts["disputed", 1] + counts["disputed", 2], size
        for name, rules in concluded.items():
            # The rules of an attribute overlap everywhere, or even lie wholly inside their rivals.
            patterns[f"{CROWD}0:{name}"] = counts[CROWD + name, 1] + counts[CROWD + name, 2], rules
            patterns[f"{CROWD}1:{name}"] = counts[CROWD + name, 2], rules
        self.usual = {pattern for pattern, share in patterns.items() if _is_usual(*share)}
        before, self.surprise = self.surprise, {}
        reaching: Counter[str] = Counter()
        for name, level, count in reversed(self.summary()):
            if name.startswith((CROWD, COUNTED)):
                continue
            reaching[name] += count
            if (bits := min(_RAREST, int(2 * log2(size / reaching[name])) / 2) - _COMMON) > 0:
                self.surprise[name, level] = bits
        self._strengths.clear()
        return {level for level, _ in before.items() ^ self.surprise.items()}

    def strengths(self, evidence: Mapping[str, int]) -> dict[str, float]:
        """The strength of each statistical finding against a rule."""
        telling = tuple([level for level in evidence.items() if level in self.surprise])
        if telling not in self._strengths:
            self._strengths[telling] = {
                kind: round(
                    self._ceilings[kind] / (1 + exp(-prior - sum(self.shares(kind, telling).values()))), 4
                )
                for kind, (prior, _) in (OVERLAPPING if OVERLAP in self.usual else CLEAN).items()
            }
        return self._strengths[telling]

    def shares(self, kind: str, levels: Iterable[Level]) -> dict[str, float]:
        """What each signal adds to the log odds of one finding."""
        _, weights = (OVERLAPPING if OVERLAP in self.usual else CLEAN)[kind]
        return {level[0]: weights.get(level[0], 0) * self.surprise.get(level, 0) for level in sorted(levels)}
