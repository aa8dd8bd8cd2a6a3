"""Where a typical rule has dozens of rivals, overlap is plainly normal and is not searched rule by rule."""

from collections.abc import Iterable
from statistics import median_low

from kbstore.inference.bitsets import without
from kbstore.regions.overlaps.derivations import Derivations
from kbstore.regions.overlaps.index import RuleIndex
from kbstore.rules import Policy, Rule

_SAMPLE = 9
_CROWD = 32
_PAIRS = 500_000
"""So many overlapping pairs are cheap enough to search, however normal they are."""
_CHAINED_RULES = 600
_CHAINED_CROWD = 8
"""A chained pair is dear to search, so in a large base fewer rivals make a crowd, if inputs lead to them."""


class Crowding:
    """This judges each attribute from the first few rules, in the order of their content, that conclude it."""

    def __init__(self, derivations: Derivations) -> None:
        self._derivations = derivations
        self._typical: dict[str, tuple[int, int]] = {}
        """These are the rivals of a typical rule: by premises, and by a search of the first few through the chain."""

    def refresh(self, index: RuleIndex, touched: Iterable[str], chained: int) -> set[str]:
        """Return the crowded attributes, given those whose rules or derivations have changed."""
        base = index.base
        for name in touched:
            self._typical.pop(name, None)
            if base.usage.concluded[name] > _CROWD:
                peers = index.concluding(name)
                sample = [(rule, _contenders(index, rule, name)) for rule in index.rules(peers, _SAMPLE)]
                derivable = [self._derivable(index, *each) for each in sample] if peers & chained else [0]
                self._typical[name] = median_low(b.bit_count() for _, b in sample), median_low(derivable)
        least = max(_CROWD, _PAIRS / max(1, len(base)))
        return {
            name
            for name, (rivals, derivable) in self._typical.items()
            if rivals > least or (derivable >= _CHAINED_CROWD and len(base) > _CHAINED_RULES)
        }

    def _derivable(self, index: RuleIndex, rule: Rule, contenders: int) -> int:
        return sum(
            self._derivations.meet(rule, other) for other in index.rules(contenders, 2 * _CHAINED_CROWD)
        )


def _contenders(index: RuleIndex, rule: Rule, name: str) -> int:
    """Count the overlapping rules that the checks would have to look at one by one."""
    attribute = index.base.attributes[name]
    found = index.meeting(rule) & index.concluding(name)
    if attribute.policy is Policy.CONFLICT and not attribute.many:
        for conclusion in rule.conclusions:
            if conclusion.attribute == name:
                found = without(found, index.concluding(name, conclusion.value))
    return found
