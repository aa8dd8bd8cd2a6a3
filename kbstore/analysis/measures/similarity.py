"""A similarity sums a likeness over the attributes of both rules. Simple matching is the plainest."""

from collections.abc import Sequence
from functools import partial

from kbstore.analysis.measures import Floats, Metric
from kbstore.analysis.measures.columns import Comparison, Domain, Term, Test, domains, ratio
from kbstore.rules import Rule, RuleBase
from kbstore.settings import Settings


def similarity(base: RuleBase, settings: Settings, term: Term, *, whole_base: bool = False) -> Metric:
    """The metric is 1 less the summed likeness as a share of the attributes of either rule, or of the base."""
    known, weights = domains(base), settings.weights
    whole = sum(weights.get(name, 1.0) for name in known) if whole_base else 0.0

    def weighted(domain: Domain, first: Sequence[Test], second: Sequence[Test]) -> Floats:
        return weights.get(domain.name, 1.0) * term(domain, first, second)

    def metric(first: Sequence[Rule], second: Sequence[Rule]) -> Floats:
        comparison = Comparison(known, first, second)
        sums = comparison.sum_over_shared(weighted)
        share = sums / whole if whole else ratio(sums, comparison.weight_of_either(weights), empty=1.0)
        return (1 - share).clip(0, 1)

    return metric


def _matches(domain: Domain, first: Sequence[Test], second: Sequence[Test]) -> Floats:
    """In simple matching, an attribute counts 1 if some value passes both rules' tests."""
    return domain.overlap(first, second).astype(float)


smc = partial(similarity, term=_matches, whole_base=True)
"""This is simple matching, from the clustering study: 1 less the share of the base's attributes that match.
An attribute matches if some value passes both rules' tests.
"""
wsmc = partial(similarity, term=_matches)
"""This is as `smc`, but the share is of the attributes that either rule tests."""
