"""Some case makes two rules disagree, and the policy does not settle it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kbstore.findings.checks.shadowed import rank
from kbstore.findings.context.comparison import Relations, Survey
from kbstore.findings.reasons import Reason, Severity
from kbstore.findings.wording import concluded, facts, rule_count, shown
from kbstore.inference.bitsets import without
from kbstore.regions.overlaps.cases import Case, Tests, case_for
from kbstore.rules import OneOf, Policy, Rule
from kbstore.rules.conditions import is_negative

_RIVALS_TRIED = 8
_CASES_TRIED = 8
_STRENGTHS = (0.1, 0.3, 0.6)
"""By closeness. Two rules share each conflict, so the other signs must say which one is at fault."""
_BYSTANDER = 0.04


class Clash(NamedTuple):
    """A conflict, before it is known what is normal in the base."""

    finding: Reason
    closeness: int = 0
    """0 where the two rules merely overlap, 1 where one lies inside the other, and 2 for equal premises."""


def conflict(survey: Survey, relations: Relations) -> Clash | None:
    """The rule's plainest conflict."""
    found = [clash for name in relations.rivals if (clash := _over(survey, relations, name))]
    return max(found, key=lambda clash: (clash.closeness, clash.finding.strength), default=None)


def _over(survey: Survey, relations: Relations, name: str) -> Clash | None:
    rule, index = relations.rule, survey.index
    policy = survey.base.attributes[name].policy
    rivals = relations.rivals[name]
    if policy is Policy.UNIQUE:
        rivals = relations.overlapping & index.concluding(name)
    elif policy in (Policy.PRIORITY, Policy.PREFERENCE):
        own = rank(survey, rule, name)
        rivals = sum(index.bit(other) for other in index.rules(rivals) if rank(survey, other, name) == own)
    elif policy is not Policy.CONFLICT:
        return None
    for other in islice(_plainest_first(survey, relations, rivals), _RIVALS_TRIED):
        if (case := _example(survey, relations, other, name)) is not None:
            return _between(survey, relations, other, name, case, rivals.bit_count() - 1)
    torn = len(rule.conclusions) > 1 and len({c.value for c in rule.conclusions if c.attribute == name}) > 1
    if torn and (case := _example(survey, relations, rule, name)) is not None:
        message = (
            f"It concludes {shown(name)} = {concluded(rule, name)} at once, so it conflicts with itself."
        )
        return Clash(Reason("conflict", message, Severity.ERROR, 0.2, (name,), example=case))
    return None


def _plainest_first(survey: Survey, relations: Relations, rivals: int) -> Iterator[Rule]:
    for group in (relations.wider & relations.narrower, relations.wider, relations.narrower, rivals):
        while group := group & rivals:
            yield (other := survey.index.shortest(group))
            rivals = without(rivals, survey.index.bit(other))


def _example(survey: Survey, relations: Relations, other: Rule, name: str) -> Case | None:
    for tests in islice(survey.derivations.together(relations.rule, other), _CASES_TRIED):
        case = case_for(survey.base, tests)
        if case is None:
            continue
        if _is_certain(survey, tests, name):
            return case
        relations.ran_engine = True
        clash = survey.engine().infer(case).conflicts.get(name)
        if clash and {relations.rule.key, other.key} <= {
            key for keys in clash.sides.values() for key in keys
        }:
            return case
    return None


def _is_certain(survey: Survey, tests: Tests, name: str) -> bool:
    """Whether no third rule can keep the two from firing, or overrule them."""
    base = survey.base
    return not base.attributes[name].policy.picks and not any(
        base.attributes[tested].settles or any(map(is_negative, conditions))
        for tested, conditions in tests.items()
        if tested in survey.outputs
    )


def _telling(rule: Rule, case: Case) -> Case:
    """The facts that the rule does not itself spell out."""
    fixed = {c.attribute for c in rule.conditions if isinstance(c, OneOf) and len(c.values) == 1}
    return {name: value for name, value in case.items() if name not in fixed} or case


def _between(survey: Survey, relations: Relations, other: Rule, name: str, case: Case, more: int) -> Clash:
    bit, key = survey.index.bit(other), shown(other.key)
    mine, theirs = concluded(relations.rule, name), concluded(other, name)
    wider, narrower = relations.wider & bit, relations.narrower & bit
    if mine == theirs and not relations.rivals[name] & bit:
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
            message = f"When {facts(_telling(relations.rule, case))}, {key} fires too and {clash}."
    if more:
        message += f" It also clashes with {rule_count(more, 'other ')}."
    closeness = bool(wider) + bool(narrower)
    strength, severity = _STRENGTHS[closeness], Severity.ERROR
    if closeness < 2 and survey.is_bystander(relations):
        strength = _BYSTANDER
        if survey.is_bystander(relations, of_crowd=True):
            severity = Severity.INFO
            message += f" {key} clashes with many more."
    return Clash(Reason("conflict", message, severity, strength, (name,), (other.key,), case), closeness)
