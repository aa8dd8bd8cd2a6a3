"""This module proposes small changes to a suspected rule, the smallest first. It tries none of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import isfinite

from kbstore.cases.blame import Charge
from kbstore.inference import Result
from kbstore.inference.facts import Values
from kbstore.inference.network import Network
from kbstore.rules import Condition, Rule, Value, in_range, quote
from kbstore.rules.conditions import both, either, equals, opposite
from kbstore.rules.intervals import Interval

Candidate = tuple[str, Rule]
"""A candidate is a description, and the rule as it would be."""

_FEW = 3
_ATTRIBUTES = 5
_TESTS = 40


def other_conclusions(
    network: Network, rule: Rule, expected: Sequence[tuple[str, Value]]
) -> Iterator[Candidate]:
    """Offer the answers that the failing cases expect or, inside a chain, the values that rules ask for."""
    for place, old in enumerate(rule.conclusions):
        name = old.attribute
        wanted = Counter(value for attribute, value in expected if attribute == name)
        named = network.index.named[name]
        values = _commonest(wanted, _FEW) or _commonest(named, 3 * _FEW)
        for value in values:
            if (name, value) not in {(c.attribute, c.value) for c in rule.conclusions}:
                parts = (*rule.conclusions[:place], replace(old, value=value), *rule.conclusions[place + 1 :])
                said = f"Conclude {quote(name)} = {quote(value)}, not {quote(old.value)}"
                yield said, replace(rule, conclusions=parts)


def wider(network: Network, rule: Rule, charge: Charge, failing: Sequence[Result]) -> Iterator[Candidate]:
    """Change the test that keeps the rule from firing, so that it lets the failing cases in."""
    name = charge.obstacle
    values = _commonest(Counter(value for result in failing for value in result.known(name)), len(failing))
    for old in rule.conditions:
        if old.attribute != name or all(old.holds(result.known(name)) for result in failing):
            continue
        if old.intervals:
            options = list(_stretched(old, values, _tests_on(network, name)))
        else:
            options = [_with_values(old, each) for each in (values[:1], values[:_FEW])]
            if old.is_finite:  # A value that no case gives may be a slip for the one that they do.
                slips = sorted(old.values, key=quote)[:_TESTS]
                swapped = (replace(old, values=old.values - {slip} | {values[0]}) for slip in slips)
                options = [*list(swapped)[:_FEW], *options]
        yield from (_changed(rule, old, new) for new in options)


def narrower(
    network: Network, rule: Rule, failing: Sequence[Result], passing: Sequence[Result]
) -> Iterator[Candidate]:
    """For each attribute, find the test that best keeps the failing cases out and the passing ones in."""
    own = {condition.attribute: condition for condition in rule.conditions}
    concluded = {conclusion.attribute for conclusion in rule.conclusions}
    names = {other for name in concluded for other in network.needs[name]} | {*network.base.inputs}
    best = []
    for name in sorted(names - concluded):
        bad, good = (Counter(result.known(name) for result in side) for side in (failing, passing))
        gains = [(_kept_out(test, bad) - _kept_out(test, good), test) for test in _splits(network, name, bad)]
        gain, test = max(gains, key=lambda pair: pair[0], default=(0, None))
        if test and gain > 0:
            best.append((gain, test))
    best.sort(key=lambda pair: (-pair[0], pair[1].attribute not in own))
    for _, test in sorted(best[:_ATTRIBUTES], key=lambda pair: pair[1].attribute not in own):
        if test.attribute not in own or not network.base.holds_one(test.attribute):
            yield f"Add the condition {test}", replace(rule, conditions=(*rule.conditions, test))
        elif merged := both(own[test.attribute], test):
            yield _changed(rule, own[test.attribute], merged)


def _splits(network: Network, name: str, bad: Counter[Values]) -> Iterator[Condition]:
    """The base's own tests come first, since an author would sooner have those than a cut through the data."""
    tests = _tests_on(network, name)
    yield from tests
    for test in tests:
        if (other := replace(opposite(test), missing=False)).values or other.intervals:
            yield other
    values = _commonest(Counter(value for known in bad.elements() for value in known), _TESTS)
    kind = network.base.attributes[name].kind
    if places := sorted(place for place in map(kind.place, values) if place is not None and kind.is_ordered):
        for place in dict.fromkeys([places[0], places[-1], *places[:: 1 + len(places) // 8]]):
            yield from (in_range(name, [Interval.compared(sign, place)], kind=kind) for sign in "<>")
    else:
        yield from (Condition(name, frozenset([value]), negated=True) for value in values[:_FEW])


def _stretched(old: Condition, values: Sequence[Value], others: Sequence[Condition]) -> Iterator[Condition]:
    """Move an end just far enough, or on to where the next rule's range begins."""
    kind = old.kind
    places = sorted(p for v in values if (p := kind.place(v)) is not None and not old.holds((v,)))
    outside = [span for test in others for span in opposite(test).intervals]
    for at, span in enumerate(old.intervals):
        spans = []
        if below := [place for place in places if place <= span.low]:
            for place in below[0], below[len(below) // 4]:
                near = [s for s in outside if isfinite(s.low) and s.holds(place)]
                edge = max(near, key=lambda s: (s.low, not s.low_closed), default=span)
                spans += [span._replace(low=edge.low, low_closed=edge.low_closed)] * bool(near)
                spans.append(span._replace(low=place, low_closed=True))
        if above := [place for place in places if place >= span.high]:
            for place in above[-1], above[-1 - len(above) // 4]:
                near = [s for s in outside if isfinite(s.high) and s.holds(place)]
                edge = min(near, key=lambda s: (s.high, s.high_closed), default=span)
                spans += [span._replace(high=edge.high, high_closed=edge.high_closed)] * bool(near)
                spans.append(span._replace(high=place, high_closed=True))
        for new in spans if at < _FEW else ():
            yield in_range(old.attribute, [*old.intervals, new], old.missing, kind)


def _with_values(old: Condition, values: Iterable[Value]) -> Condition:
    for value in values:
        old = either(old, equals(old.attribute, value))
    return old


def _changed(rule: Rule, old: Condition, new: Condition) -> Candidate:
    conditions = tuple(new if condition is old else condition for condition in rule.conditions)
    return f"Change {old} to {new}", replace(rule, conditions=conditions)


def _tests_on(network: Network, name: str) -> list[Condition]:
    rules = network.index.rules(network.index.testing(name))
    tests = Counter(c for _, rule in rules for c in rule.conditions if c.attribute == name)
    return sorted(tests, key=lambda test: (-tests[test], test.signature))[:_TESTS]


def _kept_out(test: Condition, cases: Counter[Values]) -> int:
    return sum(count for known, count in cases.items() if not test.holds(known))


def _commonest(counts: Counter[Value], most: int) -> list[Value]:
    return sorted(counts, key=lambda value: (-counts[value], quote(value)))[:most]
