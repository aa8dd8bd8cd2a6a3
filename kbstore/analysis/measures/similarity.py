"""A similarity sums a likeness over the attributes of both rules. Simple matching is the plainest."""

from collections.abc import Sequence
from functools import partial

from kbstore.analysis.measures import Floats
from kbstore.analysis.measures.columns import Comparison, Domain, Term, Test, domains, ratio
from kbstore.rules import Rule, RuleBase
from kbstore.settings import Settings


class Similarity:
    """This metric is 1 less the summed likeness as a share of the attributes of either rule, or of the base."""

    def __init__(self, base: RuleBase, settings: Settings, term: Term, *, whole_base: bool = False) -> None:
        self._domains = domains(base)
        self._weights = settings.weights
        self._term = term
        self._whole = sum(self._weights.get(name, 1.0) for name in self._domains) if whole_base else 0.0

    def sums(self, first: Sequence[Rule], second: Sequence[Rule]) -> Floats:
        """Return the similarity as published, before it is divided."""
        return self._sums(Comparison(self._domains, first, second))

    def __call__(self, first: Sequence[Rule], second: Sequence[Rule]) -> Floats:
        comparison = Comparison(self._domains, first, second)
        sums = self._sums(comparison)
        if self._whole:
            return (1 - sums / self._whole).clip(0, 1)
        return (1 - ratio(sums, comparison.weight_of_either(self._weights), empty=1.0)).clip(0, 1)

    def _sums(self, comparison: Comparison) -> Floats:
        return comparison.sum_over_shared(
            lambda domain, left, right: self._weights.get(domain.name, 1.0) * self._term(domain, left, right)
        )


def _matches(domain: Domain, first: Sequence[Test], second: Sequence[Test]) -> Floats:
    """In simple matching, an attribute counts 1 if some value passes both rules' tests."""
    return domain.overlap(first, second).astype(float)


smc = partial(Similarity, term=_matches, whole_base=True)
wsmc = partial(Similarity, term=_matches)
