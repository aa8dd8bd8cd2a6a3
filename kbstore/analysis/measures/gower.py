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
    """Take the mean over the attributes of either rule or, under the preset `paper`, over those of both."""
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
    """Take the mean over all tested attributes. An omitted one is a further category, or the number 0."""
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
