"""Attributes that rules conclude and that a case must also give, such as the items of association rules."""

from collections.abc import Collection

from kbstore.inference.bitsets import without
from kbstore.inference.network import Network
from kbstore.inference.result import Result
from kbstore.rules import Rule


def observed(network: Network) -> list[str]:
    """The attributes that association rules both test and conclude, and any that nothing else could start."""
    base, index = network.base, network.index
    names = [name for name in base.outputs if name in base.usage.tested and name in base.usage.concluded]
    looped = {name for stratum in network.whole.strata for name in stratum.looped}

    def is_item(name: str) -> bool:
        attribute = base.attributes[name]
        if name in looped and (attribute.many or not base.inputs):
            return True
        rules = index.rules(index.concluding[name]) if attribute.policy.collects else []
        return 2 * sum(rule.confidence is not None for _, rule in rules) > len(rules)

    return list(filter(is_item, names))


def next_observation(result: Result, answered: Collection[str]) -> tuple[str, Rule] | None:
    """The unanswered attribute that most of the open rules on observed attributes test, and one such rule."""
    network, index = result.network, result.network.index
    names = observed(network)
    rules = network.concluding(names)
    for name in names:
        rules |= index.testing(name)
    rules = without(rules & result.scope.rules, network.impossible)
    rules = _still_open(result, answered, rules)
    waiting = {
        name: testing
        for name in sorted({*names, *network.base.inputs}.difference(answered))
        if (testing := rules & index.testing(name))
    }
    if not waiting:
        return None
    name = max(waiting, key=lambda name: waiting[name].bit_count())
    ((_, rule),) = index.rules(waiting[name] & -waiting[name])
    return name, rule


def _still_open(result: Result, answered: Collection[str], rules: int) -> int:
    """Those that the answers allow, or will once others of them fire. Rules cannot start each other."""
    index, allowed = result.network.index, 0
    while True:
        more = rules
        for name in answered:
            known = result.known(name)
            more = without(more, index.rejected(name, (*known, *index.offered(name, allowed)), known))
        if not without(more, allowed):
            return allowed
        allowed |= more
