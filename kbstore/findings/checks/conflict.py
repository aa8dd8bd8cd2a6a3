from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from math import inf
from typing import NamedTuple

from kbstore.findings import Finding, Fix, Reason, RuleContext, Severity, UnlessUsual
from kbstore.findings.context.meeting import may_meet, meeting, peers
from kbstore.findings.wording import MANY, concluded, facts, rule_count, shown
from kbstore.inference import Engine
from kbstore.inference.index import Index
from kbstore.regions.overlaps.cases import Case, Tests, case_for
from kbstore.rules import Condition, Interval, Policy, Rule
from kbstore.rules.conditions import intervals_of, is_negative

_RIVALS_TRIED = 8
_CASES_TRIED = 8
_STRENGTHS = (0.1, 0.3, 0.6)
"""They go by closeness. Two rules share each conflict, so the other signs must say which one is at fault."""
_BYSTANDER = 0.04


class _Clash(NamedTuple):
    """A conflict, before it is known what is normal in the base."""

    reason: Reason
    closeness: int = 0
    """It is 0 where the two rules merely overlap, 1 where one lies inside the other, and 2 for equal premises."""


class Conflict(Finding):
    """The rule disagrees with another in some case, or ties with it under its policy.

    It is said once for each rule, with the plainest rival and a case of inputs that shows it. If that rival conflicts
    with a dozen rules or more, it alone is queued. Where a comparison seems to point the wrong way, the fix turns it
    round.

    An output is crowded, as in a learnt base, if about a fifth of its rules have four rivals or more, or one rival
    where they carry a support. It then gets one error, whose fix is a policy that cannot tie: `first`, or else
    `collect`. Under `first`, some rules may then be `shadowed`. Its single conflicts drop to `info`, except those
    between rules with equal conditions.

    Bad:
        IF weight <= 5 THEN carrier = post
        IF weight >= 5 THEN carrier = courier

    Good:
        IF weight <= 5 THEN carrier = post
        IF weight > 5 THEN carrier = courier
    """

    name = "conflict"
    severity = Severity.ERROR
    headline = "in conflict"
    local = exact = True

    def check_rule(self, context: RuleContext) -> Iterator[Reason | UnlessUsual]:
        if found := [clash for name in context.relations.rivals if (clash := _over(context, name))]:
            reason, closeness = max(found, key=_gravity) if found[1:] else found[0]
            # Equal premises with different conclusions are never normal.
            yield (
                reason if closeness == 2 else UnlessUsual(reason, f"crowd:{closeness}:{reason.attributes[0]}")
            )

    def propose_fixes(self, rule: Rule, reason: Reason, engine: Engine) -> Iterator[Fix]:
        if reason.others and (rival := engine.base.by_key.get(reason.others[0])):
            yield from _reversals(engine.network.index, rule, rival)


def _gravity(clash: _Clash) -> tuple[int, float]:
    return clash.closeness, clash.reason.strength


def _rivals(context: RuleContext, name: str) -> int | None:
    """The rules that its policy does not rank apart from it, or None if the policy leaves no pair to blame."""
    rule, index = context.rule, context.index
    policy = context.base.attributes[name].policy
    rivals = context.relations.rivals[name]
    if policy is Policy.UNIQUE:
        rivals = context.relations.overlapping & context.relations.index.concluding(name)
    elif policy in (Policy.PRIORITY, Policy.PREFERENCE):
        _, level, unranked = index.standing(rule, name)
        if not unranked & index.bit(rule):
            rivals &= level | unranked
    elif policy is not Policy.CONFLICT:
        return None
    return rivals


def _over(context: RuleContext, name: str) -> _Clash | None:
    rule = context.rule
    if (rivals := _rivals(context, name)) is None:
        return None
    for other, bit in islice(_plainest_first(context, rivals), _RIVALS_TRIED) if rivals else ():
        if (case := _example(context, other, name)) is not None:
            return _between(context, other, bit, name, case, _confirmed(context, rivals, name) - 1)
    torn = len(rule.conclusions) > 1 and len({c.value for c in rule.conclusions if c.attribute == name}) > 1
    if torn and (case := _example(context, rule, name)) is not None:
        message = (
            f"It concludes {shown(name)} = {concluded(rule, name)} at once, so it conflicts with itself."
        )
        return _Clash(Reason(Conflict.name, message, Severity.ERROR, 0.2, (name,), example=case))
    return None


def _plainest_first(context: RuleContext, rivals: int) -> Iterator[tuple[Rule, int]]:
    """Yield each rival with its bit."""
    wider, narrower = context.relations.wider & rivals, context.relations.narrower & rivals
    for group in wider & narrower, wider, narrower, rivals:
        while group and (group := group & rivals):
            other, bit = context.relations.index.shortest(group)
            yield other, bit
            rivals ^= bit


def _confirmed(context: RuleContext, rivals: int, name: str) -> int:
    """Count the rivals. Through expressions, only those count for which a case is found."""
    if name not in context.comparison.computing:
        return rivals.bit_count()
    others = islice(_plainest_first(context, rivals), MANY + 2)
    return sum(_example(context, other, name) is not None for other, _ in others)


def doubts(context: RuleContext) -> Iterator[tuple[Rule, str]]:
    """The rivals, each with an attribute, with which a clash is neither confirmed nor ruled out."""
    for name in context.relations.rivals:
        if name in context.comparison.computing and (rivals := _rivals(context, name)):
            for other, _ in islice(_plainest_first(context, rivals), _RIVALS_TRIED):
                answer = context.comparison.solver().clash(context.rule, other, name)
                if answer.case is None and not answer.is_impossible:
                    yield other, name


def _example(context: RuleContext, other: Rule, name: str) -> Case | None:
    if name in context.comparison.computing:
        context.relations.ran_engine = True
        return context.comparison.solver().clash(context.rule, other, name).case
    for tests in islice(context.comparison.derivations.together(context.rule, other), _CASES_TRIED):
        case = case_for(context.base, tests)
        if case is None:
            continue
        if _is_certain(context, tests, name):
            return case
        context.relations.ran_engine = True
        clash = context.comparison.engine().infer(case).conflicts.get(name)
        if clash and {context.rule.key, other.key} <= {key for keys in clash.sides.values() for key in keys}:
            return case
    return None


def _is_certain(context: RuleContext, tests: Tests, name: str) -> bool:
    """Whether no third rule can keep the two from firing, or overrule them."""
    base = context.base
    concluded = context.comparison.outputs.intersection(tests)
    return not base.attributes[name].policy.picks and not (
        concluded and any(base.attributes[t].settles or any(map(is_negative, tests[t])) for t in concluded)
    )


def _telling(rule: Rule, other: Rule, case: Case) -> Case:
    """The facts that the rule does not itself spell out. Of too many to show, those where the two differ lead."""
    if len(case) > 5:
        differing = {test.attribute for test in {*rule.conditions} ^ {*other.conditions}}
        case = dict(sorted(case.items(), key=lambda fact: fact[0] not in differing))
    fixed = {c.attribute for c in rule.conditions if c.is_finite and len(c.values) == 1}
    return {name: value for name, value in case.items() if name not in fixed} or case


def _between(context: RuleContext, other: Rule, bit: int, name: str, case: Case, more: int) -> _Clash:
    key = shown(other.key)
    mine, theirs = concluded(context.rule, name), concluded(other, name)
    wider, narrower = context.relations.wider & bit, context.relations.narrower & bit
    if mine == theirs and not context.relations.rivals[name] & bit:
        message = f"{key} fires too when {facts(case)}, and {shown(name)} allows only one rule to."
    else:
        clash = f"concludes {shown(name)} = {theirs}, not {mine}"
        if wider and narrower:
            message = f"{key} has the same conditions but {clash}."
        elif wider:
            message = f"Whenever it fires, so does the more general {key}, which {clash}."
        elif narrower:
            message = f"It covers every case of {key}, which {clash}."
        else:
            message = f"When {facts(_telling(context.rule, other, case))}, {key} fires too and {clash}."
    if name in context.comparison.computing and (wider or narrower) and mine != theirs:
        message += f" They differ when {facts(case)}." if "{" in mine + theirs else ""
    if more:
        message += f" It also clashes with {rule_count(more, 'other ')}."
    closeness = bool(wider) + bool(narrower)
    strength, severity = _STRENGTHS[closeness], Severity.ERROR
    if closeness < 2 and context.comparison.is_bystander(context.relations):
        strength = _BYSTANDER
        if context.comparison.is_bystander(context.relations, of_crowd=True):
            severity = Severity.INFO
            message += f" {key} clashes with many more."
    return _Clash(Reason(Conflict.name, message, severity, strength, (name,), (other.key,), case), closeness)


def _reversals(index: Index, rule: Rule, rival: Rule) -> Iterator[Fix]:
    """Each way to turn one comparison round that parts a rule from its rival."""
    for test in rule.conditions:
        for bound, opposite in _opposites(test):
            turned = replace(rule, conditions=tuple(opposite if c is test else c for c in rule.conditions))
            if not may_meet(index.base, turned, rival) and _is_out_of_line(index, rule, test, bound):
                yield Fix(f"Change {test} to {opposite}", turned.text)


def _opposites(test: Condition) -> Iterator[tuple[float, Condition]]:
    """The bound with the mirrored comparison, and then with the one that differs from that at the bound."""
    if len(test.intervals) == 1:
        low, high, low_closed, high_closed = test.intervals[0]
        if low == -inf or high == inf:
            sign, bound = ("<", low) if high == inf else (">", high)
            closed = low_closed or high_closed
            for operator in (sign + "=" * closed, sign + "=" * (not closed)):
                yield bound, replace(test, intervals=(Interval.compared(operator, bound),))


def _is_out_of_line(index: Index, rule: Rule, test: Condition, bound: float) -> bool:
    """Whether it runs into a band or shares its bound. A ladder such as `> 10`, `> 50` points as it should."""
    return any(
        bound in (low, high) or -inf < low < high < inf
        for other in meeting(index, rule, peers(index, rule))
        for condition in other.conditions
        if condition.attribute == test.attribute
        for low, high, _, _ in intervals_of(condition)
    )
