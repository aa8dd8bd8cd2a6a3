"""A question is proved pointless by trying every way in which a consultation could go on.

Backward chaining looks at one rule at a time, so it cannot see that rules cover for each other. To see that
in general is NP-hard; this does so whenever the ways are few.
"""

import sys
from collections.abc import Callable
from functools import cache
from itertools import combinations, product

from kbstore.inference.bounds.propagation import Bounds
from kbstore.inference.bounds.relevance import Relevance
from kbstore.inference.columns import cuts_of
from kbstore.inference.facts import Facts, Values

TRIALS = 1024


def first_that_matters(relevance: Relevance, answer: Callable[[Facts], object]) -> str | None:
    """Return the best-ranked input whose value can change the `answer` that further facts lead to."""
    names = relevance.ranked
    if not names or 2 ** len(names) > TRIALS:
        return next(iter(names), None)
    replies, room = [], TRIALS
    for name in names:
        replies.append(_replies(relevance.bounds, name, room))
        if not replies[-1]:
            return names[0]
        room //= len(replies[-1])

    @cache
    def outcome(case: tuple[Values, ...]) -> object:
        return answer(dict(zip(names, case, strict=True)))

    for position, name in enumerate(names):
        for case in product(*replies):
            if case[position] and outcome(case) != outcome((*case[:position], (), *case[position + 1 :])):
                return name
    return None


def _replies(bounds: Bounds, name: str, most: int) -> list[Values]:
    """Return one reply for each way in which the possible rules can take it, or none if there are too many."""
    network, rules = bounds.network, bounds.possible
    index, attribute = network.index, network.base.attributes[name]
    if name in network.base.read:
        return []  # An expression may tell any two values apart.
    tests = {
        c for _, r in index.rules(rules & index.testing(name)) for c in r.conditions if c.attribute == name
    }
    kind = attribute.kind
    if kind.is_ordered:
        lowest = -sys.float_info.max
        cuts = {lowest, *(cut for test in tests for cut in cuts_of(test) if lowest < cut <= -lowest)}
        values = set(map(kind.value_at, cuts))
    else:
        other = kind.other(network.vocabulary[name].known)
        values = {value for test in tests for value in test.values}
        values.update(kind.all_values if other is None else [other])
    sizes = range(len(values) + 1 if attribute.many else 2)
    if (2 ** len(values) if attribute.many else len(values)) > TRIALS:
        return []
    distinct: dict[int, Values] = {}
    for reply in (each for size in sizes for each in combinations(sorted(values), size)):
        held = reply or (() if attribute.default is None else (attribute.default,))
        distinct.setdefault(network.allowing(rules, name, held), reply)
    return list(distinct.values()) if len(distinct) <= most else []
