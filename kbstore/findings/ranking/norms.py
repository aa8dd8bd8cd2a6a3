"""What is usual in a base, and so what each level of each sign is worth there.

Shares enter in coarse steps, so that most edits change no worth at all.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import exp, log2
from typing import NamedTuple

from kbstore.findings.context.comparison import Relations
from kbstore.findings.ranking.weights import CLEAN, OVERLAPPING
from kbstore.findings.reasons import Reason, Severity
from kbstore.findings.signals.small_base import SUSPICIONS
from kbstore.rules import RuleBase

_COMMON = 1
"""In bits: a level that half of the rules reach says nothing."""
_RAREST = 6
_NORMAL_SHARE = 0.2
_CROWD_OF_RIVALS = 4
_SMALL_BASE_MARGIN = 20
"""Counted as rules without a rival, so that a handful of clashing rules is never taken as normal."""

CROWD = "crowd:"
"""Followed by an attribute, it names evidence that is counted and not weighed: see `crowd_levels`."""

Level = tuple[str, int]


class Customs(NamedTuple):
    """What is too common in a base to be worth a review."""

    overlap: bool = False
    redundancy: bool = False
    overlapping: frozenset[str] = frozenset()
    """The attributes whose rules overlap everywhere."""
    excepting: frozenset[str] = frozenset()
    """Those of them for which a rule often lies wholly inside a rival."""

    def cover(self, name: str, closeness: int) -> bool:
        """Whether a conflict is one of a crowd. That of equal premises never is."""
        return name in (self.overlapping, self.excepting, ())[closeness]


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
    message = f"{reason.message} That is normal in this base."
    return Reason(
        reason.kind, message, Severity.INFO, 0.0, reason.attributes, reason.others, reason.example, reason.fix
    )


class Norms:
    def __init__(self, counts: Iterable[tuple[str, int, int]] = ()) -> None:
        self.counts: Counter[Level] = Counter({(name, level): count for name, level, count in counts})
        self.surprise: dict[Level, float] = {}
        """In bits, for the levels that have any."""
        self.customs = Customs()
        self._suspicions: dict[tuple[Level, ...], dict[str, float]] = {}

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
        nested = {name: counts[CROWD + name, 2] for name in concluded}
        self.customs = Customs(
            _is_usual(counts["disputed", 1] + counts["disputed", 2], size),
            _is_usual(counts["subsumed", 1], size),
            frozenset(n for n in concluded if _is_usual(counts[CROWD + n, 1] + nested[n], concluded[n])),
            frozenset(n for n in concluded if _is_usual(nested[n], concluded[n])),
        )
        before, self.surprise = self.surprise, {}
        reaching: Counter[str] = Counter()
        for name, level, count in reversed(self.summary()):
            if name.startswith(CROWD):
                continue
            reaching[name] += count
            if (bits := min(_RAREST, int(2 * log2(size / reaching[name])) / 2) - _COMMON) > 0:
                self.surprise[name, level] = bits
        self._suspicions.clear()
        return {level for level, _ in before.items() ^ self.surprise.items()}

    def suspicions(self, evidence: Mapping[str, int]) -> dict[str, float]:
        """The strength of each kind of suspicion against a rule."""
        telling = tuple([level for level in evidence.items() if level in self.surprise])
        if telling not in self._suspicions:
            self._suspicions[telling] = {
                kind: round(
                    SUSPICIONS[kind].ceiling / (1 + exp(-prior - sum(self.shares(kind, telling).values()))), 4
                )
                for kind, (prior, _) in (OVERLAPPING if self.customs.overlap else CLEAN).items()
            }
        return self._suspicions[telling]

    def shares(self, kind: str, levels: Iterable[Level]) -> dict[str, float]:
        """What each sign adds to the log odds of one suspicion."""
        _, weights = (OVERLAPPING if self.customs.overlap else CLEAN)[kind]
        return {level[0]: weights.get(level[0], 0) * self.surprise.get(level, 0) for level in sorted(levels)}
