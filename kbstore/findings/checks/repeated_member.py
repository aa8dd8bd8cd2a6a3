import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from kbstore.findings import Column, Finding, Fix, Reason, RuleContext, Severity, Suspect
from kbstore.findings.wording import column_name, shown

_LIST = re.compile(r"[^\W\d][\w-]+(?:, ?[^\W\d][\w-]+){2,}")


class RepeatedMember(Finding):
    """The rule lists one value twice, in a test or in a text that is a list with commas.

    Often another value was meant. The fix drops the repeat.

    Bad:
        IF day IN (mon, tue, tue, thu) THEN open = yes

    Good:
        IF day IN (mon, tue, wed, thu) THEN open = yes
    """

    name = "repeated-member"
    title = "Value listed twice"
    severity = Severity.WARNING
    local = True

    def check_rule(self, context: RuleContext) -> Iterator[Reason]:
        rule = context.rule
        for test in rule.conditions:
            if test.repeats:
                message = (
                    f"Its list for {column_name(test.attribute)} has {shown(test.repeats[0])} more than once."
                )
                conditions = tuple(replace(c, repeats=()) if c is test else c for c in rule.conditions)
                fix = Fix("Drop the repeat", replace(rule, conditions=conditions).text)
                yield self.reason(message, strength=0.35, attributes=test.attribute, fix=fix)

    def check_values(self, column: Column) -> Iterator[Suspect]:
        words = set[str]().union(*column.grouped(_repeated).values())
        for word in () if column.is_habit(words) else words:
            meant = (", " if ", " in word else ",").join(dict.fromkeys(_members(word)))
            message = f"{shown(word)} lists {shown(_repeated(word)[0])} more than once."
            yield Suspect(word, self.reason(message, strength=0.35), meant)


def _members(word: str) -> list[str]:
    return re.split(", ?", word) if "," in word and _LIST.fullmatch(word) else []


def _repeated(word: str) -> list[str]:
    return [member for member, count in Counter(_members(word)).items() if count > 1] if "," in word else []
