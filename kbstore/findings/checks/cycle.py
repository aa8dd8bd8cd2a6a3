"""Attributes that are concluded from each other. It is legal, and said once for each cycle."""

from collections.abc import Iterator

from kbstore.findings.context.comparison import Survey
from kbstore.findings.reasons import Reason, Severity
from kbstore.findings.wording import MANY, listed, shown


def cycles(survey: Survey) -> Iterator[tuple[str, Reason]]:
    index = survey.index
    for names in survey.cycles:
        testing = concluding = 0
        for name in names:
            testing |= index.testing(name)
            concluding |= index.concluding(name)
        for rule in index.rules(testing & concluding, 1):
            who = listed([shown(name) for name in names[:MANY]], len(names))
            how = "are concluded from each other" if names[1:] else "is concluded from itself"
            yield rule.key, Reason("cycle", f"It is part of a cycle: {who} {how}.", Severity.INFO, 0.0, names)
