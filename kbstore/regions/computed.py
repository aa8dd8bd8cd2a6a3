"""This module says where expressions bear on a base, without loading their language."""

from collections import defaultdict

from kbstore.rules import Computed, RuleBase, Value
from kbstore.rules.sources import read_links


def calculated(base: RuleBase) -> set[str]:
    """Return the attributes that some rule concludes with an expression, and that may so have any value."""
    return {name for name, _ in base.usage.formulas if not isinstance(name, Computed)}


def definitions(base: RuleBase) -> dict[str, Value]:
    """Return the attributes that have one value or formula for all cases, each after those that it reads."""
    given = {c.attribute: c.value for rule in base if not rule.conditions for c in rule.conclusions}
    alone = [
        base.attributes[n]
        for names in base.strata
        for n in names
        if n in given and base.usage.concluded[n] == 1
    ]
    return {a.name: given[a.name] for a in alone if not (a.many or a.policy.collects or a.policy.aggregates)}


def through_expressions(base: RuleBase) -> set[str]:
    """Return the concluded attributes that depend on an expression, however far up the chain it is.

    The allowed values of an `EXACT` attribute count as one, as a value outside them voids a decision.
    """
    if not (base.reads or base.limited):
        return set()
    links = {link[:2] for link in base.usage.links}.union(read_links(base.reads, base.usage))
    found = calculated(base) | {
        output for tested, output in links if isinstance(tested, Computed) or tested in base.limited
    }
    fed = defaultdict(list)
    for source, output in links:
        fed[source].append(output)
    for stratum in base.strata:
        if not found.isdisjoint(stratum):
            found.update(stratum, *(fed[name] for name in stratum))
    return found
