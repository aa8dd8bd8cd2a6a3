"""What the test and the benchmark of the tree's repair share."""

from collections import defaultdict
from dataclasses import replace
from math import ceil

import numpy as np
from scipy.spatial.distance import squareform

from kbstore.rules import RuleBase
from kbstore.similarity.rule_space import RuleSpace


def revisions(whole, rng):
    """A base, then each state as a fifth of its rules are added, removed or replaced by held-back real ones."""
    rules = rng.sample(whole.rules, len(whole))
    spare = [rules.pop() for _ in range(ceil(len(whole) / 6))]
    yield (base := RuleBase.of(rules, whole.attributes.values()))
    for number, rule in enumerate(spare):
        key = rules.pop().key
        edits = [{"put": [rule]}, {"remove": [key]}, {"put": [replace(rule, key=key)]}]
        yield (base := base.edited(**edits[number % 3]))


def heights(nodes, base):
    """The cophenetic distance of every pair, from the nodes alone."""
    place = {rule.key: number for number, rule in enumerate(base)}
    matrix, below = np.zeros((len(base), len(base))), defaultdict(list)
    by_size = sorted(nodes, key=lambda node: node.size)
    for node in by_size:
        below[node.parent] += below[node.id] if node.rule is None else [place[node.rule]]
    for node in reversed(by_size):
        matrix[np.ix_(below[node.id], below[node.id])] = node.height
    return squareform(matrix, checks=False)


def cpcc(nodes, base):
    return np.corrcoef(heights(nodes, base), squareform(RuleSpace(base).matrix()))[0, 1]
