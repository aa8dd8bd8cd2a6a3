"""Signals of how a rule's conditions compare with those of the others."""

from collections import defaultdict

import numpy as np

from kbstore.findings.signals.pairs import Floats, Levels, Pairs, Use, steps
from kbstore.rules import RuleBase
from kbstore.rules.conditions import intervals_of

_CLOSE_IN_RANK = 0.3
_PRIOR_RULES = 2


def likeness(pairs: Pairs, base: RuleBase) -> dict[str, Levels]:
    """Each signal's level for each row."""
    sizes, count = pairs.sizes, len(pairs.rules)
    alike = pairs.shared / np.maximum(1, sizes[:, None] + sizes - pairs.shared)
    lead = (alike * pairs.opposed).max(axis=1) - (alike * pairs.agreeing).max(axis=1)
    rarity = np.zeros((count, 2))
    for use in pairs.uses:
        rarity[use.rows] += np.log2(count / np.maximum(1, [use.requiring, use.testing]))
    return {
        # The rule most like it is a rival.
        "like_a_rival": steps(10 * lead + 5) * pairs.exclusive,
        # One by one, its conditions point to another conclusion.
        "against_trend": steps(8 + 3 * _odds_against(pairs, base)) * pairs.exclusive,
        # Even the rule most like it lacks many of its conditions.
        "unshared": steps(sizes - pairs.shared.max(axis=1)),
        "rare_conditions": steps(4 * rarity[:, 0] / sizes),
        "rare_attributes": steps(8 * rarity[:, 1] / sizes),
    }


def _odds_against(pairs: Pairs, base: RuleBase) -> Floats:
    """In bits, by naive Bayes over the other rules."""
    count = len(pairs.rules)
    votes = np.eye(pairs.outcomes.max() + 1)[pairs.outcomes]
    own = votes > 0
    votes *= (pairs.supports / pairs.supports.mean())[:, None]
    options = np.zeros(own.shape, np.bool_)
    options[:, pairs.outcomes] = pairs.subjects[:, None] == pairs.subjects
    prior = (votes.sum(axis=0) - votes + 0.5) * options
    prior = np.maximum(prior / prior.sum(axis=1, keepdims=True), 1e-12)

    by_attribute = defaultdict(list)
    for use in pairs.uses:
        by_attribute[use.condition.attribute].append(use)
    bits = np.zeros(own.shape)
    for name, uses in by_attribute.items():
        tallies = np.array([votes[use.rows].sum(axis=0) for use in uses])
        if base.attributes[name].kind.is_ordered and 3 < len(uses) <= count:
            tallies = _closeness(uses) @ tallies
        rows = np.concatenate([use.rows for use in uses])
        seen = np.repeat(tallies, [len(use.rows) for use in uses], axis=0) - votes[rows]
        seen = np.maximum(0, seen) * options[rows]
        lift = (seen / prior[rows] + _PRIOR_RULES) / (seen.sum(axis=1, keepdims=True) + _PRIOR_RULES)
        np.add.at(bits, rows, np.log2(lift))
    odds: Floats = np.where(options & ~own, bits, -9).max(axis=1) - bits[own]
    return odds


def _closeness(uses: list[Use]) -> Floats:
    """Tests on a number seldom recur, so those whose bounds are close in rank vouch for each other."""
    accepted = [intervals_of(use.condition) for use in uses]
    ends = np.array([(each[0].low, each[-1].high) if each else (-np.inf, np.inf) for each in accepted], float)
    every = np.sort(np.repeat(ends, [len(use.rows) for use in uses], axis=0), axis=None)
    ranks = (
        (np.searchsorted(every, ends) + np.searchsorted(every, ends, "right")).mean(axis=1) / 2 / len(every)
    )
    closeness: Floats = np.maximum(0, 1 - abs(ranks[:, None] - ranks) / _CLOSE_IN_RANK)
    return closeness
