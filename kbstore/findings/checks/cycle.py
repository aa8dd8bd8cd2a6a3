from collections.abc import Iterator

from kbstore.findings import BaseContext, Finding, Reason, Severity
from kbstore.findings.wording import MANY, listed, shown
from kbstore.rules import Rule


class Cycle(Finding):
    """The rule helps to conclude what it tests.

    That is legal, and is said once for each cycle.

    Bad:
        IF wet = yes THEN rain = yes
        IF rain = yes THEN wet = yes

    Good:
        IF clouds = dark THEN rain = yes
        IF rain = yes THEN wet = yes
    """

    name = "cycle"
    title = "Circular reasoning"
    severity = Severity.INFO
    exact = True

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        index = context.comparison.index
        for names in context.comparison.cycles:
            testing = concluding = 0
            for name in names:
                testing |= index.testing(name)
                concluding |= index.concluding(name)
            for rule in index.rules(testing & concluding, 1):
                who = listed([shown(name) for name in names[:MANY]], len(names))
                how = "are concluded from each other" if names[1:] else "is concluded from itself"
                yield rule, self.reason(f"It is part of a cycle: {who} {how}.", attributes=names)
