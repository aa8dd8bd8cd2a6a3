"""An attribute is plainly meant to take many values. It is said once, in place of all those conflicts."""

from collections.abc import Iterator
from dataclasses import replace

from kbstore.findings.context.comparison import Survey
from kbstore.findings.reasons import Fix, Reason, Severity
from kbstore.findings.wording import MANY, listed, shown
from kbstore.rules import Policy, RuleBase, attribute_text


def many_values(survey: Survey) -> Iterator[tuple[str, Reason]]:
    attributes, groups = survey.base.attributes, set()
    for name in sorted(survey.many_valued):
        group = attributes[name].group
        if group and group in groups:
            continue
        groups.add(group)
        message = (
            f"{shown(name)} plainly takes many values: rules with the same conditions keep concluding different"
            " ones, and each such case ends in a conflict. The policy collect keeps them all. This rule is only an"
            " example, and is not at fault."
        )
        fix = policy_fix(survey.base, name, Policy.COLLECT)
        (rule,) = survey.index.rules(survey.index.concluding(name), 1)
        yield rule.key, Reason("many-values", message, Severity.WARNING, 0.75, (name,), fix=fix)


def policy_fix(base: RuleBase, name: str, policy: Policy) -> Fix:
    """Declares `collect` or `first`. The outputs of one table must change their policy together."""
    attributes, group = base.attributes, base.attributes[name].group
    members = sorted(n for n, other in attributes.items() if n == name or (group and other.group == group))
    lines = [attribute_text(replace(attributes[member], policy=policy)) for member in members]
    who = listed([shown(member) for member in members[:MANY]], len(members))
    what = "collect all values" if policy.collects else "follow the first rule that fires"
    return Fix(f"Let {who} {what}", declaration="\n".join(lines))
