"""What is usual in a base, and so what each level of each signal is worth there.

Shares enter in coarse steps, so that most edits change no worth at all.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from kbstore.findings.context.relations import Relations
from kbstore.findings.ranking.weights import CLEAN, OVERLAPPING, Weights
from kbstore.findings.reasons import Reason, Severity
from kbstore.findings.signals.layout import Flags, Floats
from kbstore.findings.signals.levels import LEVELS, SIGNALS, TOP, ZERO, Evidence, levels_of
from kbstore.findings.signals.pairs import half_bits
from kbstore.rules import RuleBase
from kbstore.rules.postings import Numbers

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
_PLACES = np.arange(len(SIGNALS)) * (TOP + 1)
"""In a flattened table, the levels of each signal begin here."""


def crowd_levels(relations: Relations) -> dict[str, int]:
    """1 where a rule overlaps as those of an induced base do, and 2 if it also lies inside or around a rival.

    A rule written by hand that meets a rival or two, as a band or an exception does, is no part of a crowd.
    """
    least = _CROWD_OF_RIVALS if relations.rule.support is None else 1
    return {
        CROWD + name: 1 + bool(rivals & relations.nested)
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
    """Counts the rules at each level of each signal, and those with each piece of evidence that is only counted."""

    def __init__(self, ceilings: Mapping[str, float], summary: Iterable[tuple[str, int, int]] = ()) -> None:
        self.counts: Counter[Level] = Counter()
        self._levels = np.zeros((len(SIGNALS), TOP + 1), np.intp)
        for name, level, count in summary:
            if name in SIGNALS:
                self._levels[SIGNALS.index(name), level] = count
            else:
                self.counts[name, level] = count
        self._surprise = np.zeros_like(self._levels)
        """How unusual each level is, in half bits."""
        self.usual: set[str] = set()
        """The patterns that are too common in this base to be worth a review."""
        self._ceilings = ceilings

    def summary(self) -> list[tuple[str, int, int]]:
        weighed = [(SIGNALS[s], n, int(self._levels[s, n])) for s, n in np.argwhere(self._levels).tolist()]
        return sorted([*weighed, *((*level, count) for level, count in self.counts.items() if count)])

    def count(self, evidence: Collection[Evidence], times: int) -> None:
        """Count some rules in, or with -1 out."""
        places = (levels_of(evidence) + _PLACES).ravel()
        self._levels += times * np.bincount(places, minlength=self._levels.size).reshape(self._levels.shape)
        for level, count in Counter(e for each in evidence for e in each.items() if e[0] != LEVELS).items():
            self.counts[level] += times * count

    def settle(self, base: RuleBase) -> Flags:
        """Weigh the levels for this base. Returns whether the worth of each has changed, to give to `having`."""
        size, counts, concluded = len(base), self.counts, base.usage.concluded
        reaching = self._levels[:, ::-1].cumsum(axis=1)[:, ::-1]
        patterns = {name: (count, size) for (name, _), count in counts.items() if name.startswith(COUNTED)}
        patterns[OVERLAP] = int(reaching[SIGNALS.index("disputed"), 1]), size
        for name, rules in concluded.items():
            # The rules of an attribute overlap everywhere, or even lie wholly inside their rivals.
            patterns[f"{CROWD}0:{name}"] = counts[CROWD + name, 1] + counts[CROWD + name, 2], rules
            patterns[f"{CROWD}1:{name}"] = counts[CROWD + name, 2], rules
        self.usual = {pattern for pattern, share in patterns.items() if _is_usual(*share)}
        rarity = half_bits(max(1, size) / np.maximum(1, reaching))
        before, self._surprise = self._surprise, (rarity.clip(2 * _COMMON, 2 * _RAREST) - 2 * _COMMON)
        self._surprise[:, 0] = 0
        changed: Flags = (before != self._surprise) & (self._levels > 0)
        changed &= self._weights().sum(axis=1, keepdims=True) > 0
        return changed

    def is_crowded(self, name: str) -> bool:
        return f"{CROWD}0:{name}" in self.usual

    def surprise(self, evidence: Collection[Evidence]) -> Numbers:
        """How unusual each signal of each rule is, in half bits."""
        return self._surprise.take(levels_of(evidence) + _PLACES)

    def strengths(self, evidence: Collection[Evidence]) -> Floats:
        """The strength of each statistical finding against each rule."""
        priors = np.array([self._model[kind][0] for kind in self._ceilings])
        odds = priors + self.surprise(evidence) @ self._weights() / 200
        strengths: Floats = np.array([*self._ceilings.values()]) / (1 + np.exp(-odds))
        return strengths.round(4)

    def weightiest(self, kind: str, evidence: Evidence, names: Iterable[str]) -> list[str]:
        """Sort those of some signals that a rule has by what they add to one finding."""
        _, weights = self._model[kind]
        levels = {name: ord(evidence[LEVELS][SIGNALS.index(name)]) - ZERO for name in names}
        shares = {
            n: weights.get(n, 0) * self._surprise[SIGNALS.index(n), at] for n, at in levels.items() if at
        }
        return sorted(shares, key=lambda name: (-shares[name], name))

    @property
    def _model(self) -> Weights:
        return OVERLAPPING if OVERLAP in self.usual else CLEAN

    def _weights(self) -> Numbers:
        """They are in whole hundredths, so that no sum depends on the order of its terms."""
        weights = [[self._model[kind][1].get(name, 0) for kind in self._ceilings] for name in SIGNALS]
        hundredths: Numbers = np.rint(100 * np.array(weights)).astype(np.intp)
        return hundredths


def having(changed: Flags, evidence: Collection[Evidence]) -> Flags:
    """Say of each rule whether it has a level whose worth has changed."""
    found: Flags = changed.take(levels_of(evidence) + _PLACES).sum(axis=1) > 0
    return found
