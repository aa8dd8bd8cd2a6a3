"""Another rule has the same conditions and conclusions."""

from kbstore.findings.context.comparison import Relations, Survey
from kbstore.findings.reasons import Fix, Reason, Severity
from kbstore.findings.wording import NAMED, named
from kbstore.rules import Policy

_COUNTS_EVERY_RULE = (Policy.VOTE, Policy.SUM, Policy.COUNT, Policy.RULE_ORDER)


def repeats_count(survey: Survey, relations: Relations) -> bool:
    """Whether saying the same thing twice changes the answer, so that no rule is redundant."""
    attributes = survey.base.attributes
    return any(attributes[c.attribute].policy in _COUNTS_EVERY_RULE for c in relations.rule.conclusions)


def is_picked(survey: Survey, relations: Relations) -> bool:
    """Whether its place or priority may matter, as well as what it says."""
    return any(survey.base.attributes[c.attribute].policy.picks for c in relations.rule.conclusions)


def duplicate(survey: Survey, relations: Relations) -> Reason | None:
    rule, index = relations.rule, survey.index
    equivalent = relations.wider & relations.narrower & relations.agreeing
    if not equivalent:
        return None
    # A twin that concludes more is no copy. The limit only matters among hundreds of such twins.
    copies = [
        other for other in index.rules(equivalent, 100) if len(other.conclusions) <= len(rule.conclusions)
    ]
    if not copies:
        return None
    shown = copies[:NAMED]
    message = f"It has the same conditions and conclusions as {named(shown, len(copies))}."
    fix = None
    if repeats_count(survey, relations):
        message += " Under its policy, each copy counts."
    elif not is_picked(survey, relations) and index.order(copies[0]) < index.order(rule):
        # One copy is left without the fix, so that applying every fix loses nothing.
        fix = Fix(f"Remove it, and keep {named(copies[:1])}", remove=True)
    others = tuple(other.key for other in shown)
    return Reason("duplicate", message, Severity.WARNING, 0.55 if fix else 0.45, others=others, fix=fix)
