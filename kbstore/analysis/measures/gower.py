"""This is Gower's distance: the mean difference over attributes. Its forms differ on what a rule omits."""

from collections.abc import Sequence

import numpy as np

from kbstore.analysis.measures import Floats, Metric
from kbstore.analysis.measures.columns import Comparison, Domain, Test, domains, ratio, unequal
from kbstore.rules import Rule, RuleBase
from kbstore.rules.values import canonical
from kbstore.settings import Settings
from kbstore.similarity.rule_space import RuleSpace


def gower(base: RuleBase, settings: Settings) -> Metric:
    """This is the mean difference over the attributes that either rule tests, from 0 to 1.

    An attribute that only one rule tests differs by 1. Sets of values differ by 1 less their Jaccard index,
    where under `!=` and `NOT IN` all values that neither test names count as one. So `colour = red AND size =
    large` and `colour IN (red, blue)` are (½ + 1) / 2 = 0.75 apart.

    Intervals differ by the mean of the gap between their lower ends and that between their upper ends, as
    shares of the attribute's range. That range covers the declared one and every finite end that a rule uses.
    An unbounded end has a gap of 1 to a bounded one. A test such as `x != 3` is measured by its outer ends,
    and differs from any other by at least ½.

    Under the preset `paper`, the mean is over the attributes that both rules test, and each distinct test is
    a category. Only a numeric attribute that every rule tests is compared by size, as the gap between centres
    over the range. Two tests for `false` are skipped.
    """
    if settings.preset == "paper":
        return _over_shared(base, settings)
    return RuleSpace(base, settings.weights).between


def _over_shared(base: RuleBase, settings: Settings) -> Metric:
    known = domains(base)

    def counts(domain: Domain, first: Sequence[Test], second: Sequence[Test]) -> Floats:
        weights = np.full((len(first), len(second)), settings.weights.get(domain.name, 1.0), dtype=float)
        if {canonical(value).lower() for value in domain.named} <= {"true", "false"}:
            weights[np.outer(list(map(_is_false, first)), list(map(_is_false, second)))] = 0
        return weights

    def differs(domain: Domain, first: Sequence[Test], second: Sequence[Test]) -> Floats:
        weight = settings.weights.get(domain.name, 1.0)
        if domain.numeric and domain.uses == len(base):
            return weight * domain.gaps(first, second) / domain.span
        return weight * unequal(domain, first, second)

    def metric(first: Sequence[Rule], second: Sequence[Rule]) -> Floats:
        comparison = Comparison(known, first, second)
        return ratio(comparison.sum_over_shared(differs), comparison.sum_over_shared(counts))

    return metric


def _is_false(test: Test) -> bool:
    return all(not c.negated and {canonical(v).lower() for v in c.values} == {"false"} for c in test)


def gower_filled(base: RuleBase, settings: Settings) -> Metric:
    """This is the outlier study's other option: the mean difference over all tested attributes.

    Symbolic tests are categories, and numeric ones are their centres. An attribute that a rule does not test
    is a further category, or the number 0.
    """
    known = domains(base)
    whole = sum(settings.weights.get(name, 1.0) for name in known) or 1.0

    def span(domain: Domain) -> float:
        return domain.span if domain.uses == len(base) else max(domain.high, 0) - min(domain.low, 0) or 1.0

    def differs(domain: Domain, first: Sequence[Test], second: Sequence[Test]) -> Floats:
        if domain.numeric:
            return np.minimum(domain.gaps(first, second) / span(domain), 1)
        return unequal(domain, first, second)

    def from_zero(domain: Domain, tests: Sequence[Test]) -> Floats | float:
        return np.fmin(np.abs(domain.centres(tests)) / span(domain), 1) if domain.numeric else 1.0

    def metric(first: Sequence[Rule], second: Sequence[Rule]) -> Floats:
        total = np.zeros((len(first), len(second)))
        for name, differences in Comparison(known, first, second).each_attribute(differs, from_zero):
            total += settings.weights.get(name, 1.0) * differences
        return total / whole

    return metric
