"""A more general rule concludes the same."""

from kbstore.findings.checks.duplicate import is_picked, repeats_count
from kbstore.findings.context.comparison import Relations, Survey
from kbstore.findings.reasons import Fix, Reason, Severity
from kbstore.findings.wording import shown
from kbstore.inference.bitsets import without


def subsumed(survey: Survey, relations: Relations) -> Reason | None:
    rule = relations.rule
    general = relations.wider & relations.agreeing
    if not general or repeats_count(survey, relations):
        return None
    if twins := general & relations.narrower:
        fuller = [r for r in survey.index.rules(twins, 100) if len(r.conclusions) > len(rule.conclusions)]
        general = without(general, twins) | (survey.index.bit(fuller[0]) if fuller else 0)
    # Where a policy picks, a rule that repeats a general one may be there to beat a third.
    if not general or (is_picked(survey, relations) and (relations.crowded or relations.opponents)):
        return None
    other = survey.index.shortest(general)
    kept = {condition.signature for condition in other.conditions}
    needless = tuple(sorted({c.attribute for c in rule.conditions if c.signature not in kept}))
    key = shown(other.key)
    message = f"{key} already concludes the same in every case that this rule covers"
    if rule.confidence is not None and all(
        each.confidence is not None and each.confidence < rule.confidence
        for each in survey.index.rules(general, 100)
    ):
        # Among association rules, a special case earns its place by being more reliable.
        message += ", but with less confidence."
        return Reason("subsumed", message, Severity.INFO, 0.0, needless, (other.key,))
    fix = Fix(f"Remove it: {key} covers it", remove=True)
    return Reason("subsumed", f"{message}.", Severity.WARNING, 0.06, needless, (other.key,), fix=fix)
