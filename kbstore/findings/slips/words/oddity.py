"""What is doubtful about one value, whichever rule it stands in."""

from typing import NamedTuple

from kbstore.findings.reasons import Reason, Severity
from kbstore.rules import Value


class Oddity(NamedTuple):
    kind: str
    message: str
    severity: Severity
    strength: float
    right: Value | None = None
    """What was evidently meant."""

    def reason(self, attribute: str) -> Reason:
        return Reason(self.kind, self.message, self.severity, self.strength, (attribute,))
