"""The rule tests a concluded attribute for a value that no rule concludes."""

from kbstore.findings.context.comparison import Relations, Survey
from kbstore.findings.reasons import Reason, Severity
from kbstore.findings.wording import listed
from kbstore.rules import Condition, Missing


def unreachable(survey: Survey, relations: Relations) -> Reason | None:
    concluded = survey.base.usage.concluded
    unmet = [c for c in relations.rule.conditions if c.attribute in concluded and not _can_hold(survey, c)]
    if not unmet:
        return None
    wanted = listed(sorted(condition.text for condition in unmet))
    message = f"No rule concludes {wanted}, so it fires only if a case gives that as a fact."
    names = tuple(sorted({condition.attribute for condition in unmet}))
    if all(_is_also_given(survey, name) for name in names):
        return Reason("unreachable", message, Severity.INFO, 0.0, names)
    return Reason("unreachable", message, Severity.WARNING, 0.4, names)


def _is_also_given(survey: Survey, name: str) -> bool:
    """Whether cases are evidently meant to give it, as they must to start a cycle."""
    return bool(survey.base.attributes[name].question) or any(name in cycle for cycle in survey.cycles)


def _can_hold(survey: Survey, condition: Condition) -> bool:
    attribute = survey.base.attributes[condition.attribute]
    if isinstance(condition, Missing) or attribute.policy.aggregates:
        return True
    if attribute.default is not None and condition.holds((attribute.default,)):
        return True
    return any(condition.holds((value,)) for value in survey.index.conclusions(attribute.name))
