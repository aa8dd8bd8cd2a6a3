"""No case passes all of the rule's tests."""

from kbstore.findings.context.comparison import Relations, Survey
from kbstore.findings.reasons import Reason, Severity
from kbstore.findings.wording import listed, shown
from kbstore.regions.overlaps.cases import passing
from kbstore.rules.conditions import by_attribute


def unsatisfiable(survey: Survey, relations: Relations) -> Reason | None:
    rule = relations.rule
    impossible = {name for name, _, spans in relations.tests if not spans}
    if not survey.outputs.isdisjoint([test[0] for test in relations.tests]):
        for name, tests in by_attribute(rule.conditions).items():
            attribute = survey.base.attributes[name]
            has_one = (attribute.policy.picks or attribute.policy.aggregates) and not attribute.many
            if has_one and len(tests) > 1 and passing(attribute, tests, many=False) is None:
                impossible.add(name)
    if not impossible:
        return None
    name = min(impossible)
    texts = sorted(condition.text for condition in rule.conditions if condition.attribute == name)
    why = (
        f"{listed(texts)} cannot hold together"
        if texts[1:]
        else f"its test on {shown(name)} accepts no value"
    )
    return Reason("unsatisfiable", f"It can never fire: {why}.", Severity.ERROR, 0.97, (name,))
