"""An item of the review queue is a rule with its score, reasons and verdict."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from kbstore.findings import FINDINGS
from kbstore.findings.reasons import Assessment, Fix, Reason, Severity
from kbstore.findings.verdict import Verdict
from kbstore.rules import Rule
from kbstore.similarity.neighbour import Neighbour

VERDICTS = {
    "accept": "Rare but right",
    "explore": "Right, and the base needs more rules here",
    "defer": "Decide later",
    "retire": "Wrong: remove the rule",
}
"""These are the verdicts that a reviewer can give, each with its meaning."""
STATUSES = ("open", "accept", "explore", "defer", "clear")
_HEADLINES = {
    Severity.ERROR: "wrong by logic",
    Severity.WARNING: "probably wrong",
    Severity.RARE: "rare",
    Severity.INFO: "worth knowing",
    None: "nothing unusual",
}


@dataclass(frozen=True)
class QueueItem:
    """An item is a rule, with all that counts against it and how its review stands."""

    rule: Rule
    """This is the rule as it was when the item was read."""
    score: float
    """The higher this is, the more suspicious is the rule."""
    reasons: tuple[Reason, ...]
    """These say why the rule deserves a look."""
    neighbours: tuple[Neighbour, ...]
    """These are the nearest rules, each as its key and its distance."""
    status: str
    """This is `open`, the verdict that stands, or `clear` for a rule with nothing to review."""
    verdict: Verdict | None = None
    """This is the last verdict on the rule. Beside `open`, it shows that the item has come back."""

    @classmethod
    def of(
        cls, rule: Rule, assessment: Assessment, status: str, verdict: Verdict | None = None
    ) -> "QueueItem":
        return cls(rule, assessment.score, assessment.reasons, assessment.neighbours, status, verdict)

    @property
    def severity(self) -> Severity | None:
        """This is its gravest reason's: `warning` and `error` mean probably wrong, and `rare` a thin spot."""
        return max((reason.severity for reason in self.reasons), key=lambda s: s.level, default=None)

    @property
    def headline(self) -> str:
        """These are a few words on what is amiss, which blame the rule no more than the reasons do."""
        severity = self.severity
        gravest = (FINDINGS.get(reason.kind) for reason in self.reasons if reason.severity is severity)
        own = {finding.headline if finding else "" for finding in gravest}
        agreed = own.pop() if len(own) == 1 and severity is not Severity.INFO else None
        return agreed or _HEADLINES[severity]

    @property
    def fix(self) -> Fix | None:
        """This is the first fix that a reason offers, if any does."""
        return next((reason.fix for reason in self.reasons if reason.fix), None)

    def without_fixes(self) -> "QueueItem":
        return replace(self, reasons=tuple(replace(reason, fix=None) for reason in self.reasons))

    def to_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule.key,
            "text": self.rule.text,
            "score": self.score,
            "severity": self.severity,
            "status": self.status,
            "reasons": [asdict(reason) for reason in self.reasons],
            "neighbours": [{"rule": key, "distance": distance} for key, distance in self.neighbours],
            "verdict": self.verdict and self.verdict.to_json(),
        }
