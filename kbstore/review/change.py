"""A change report holds all that someone needs to sign off the step from one revision to another."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from kbstore.cases.judging import TestReport
from kbstore.findings.reasons import Reason
from kbstore.inference.provenance import Provenance
from kbstore.regions.comparison import Comparison
from kbstore.rules import Difference
from kbstore.storage.releases import ReleaseEvent
from kbstore.storage.revisions import Revision

Findings = tuple[tuple[str, Reason], ...]
"""Each reason comes with the key of its rule."""


@dataclass(frozen=True)
class ChangeReport:
    """A change report holds all that someone needs to know to approve a change."""

    old: Provenance
    """Its revision is 0 where the change starts from no rules."""
    new: Provenance
    """This is the revision after the change."""
    time: datetime
    """This is when the report was made."""
    rules: Difference
    """These are the rules and attributes that differ."""
    decisions: Comparison
    """These are the regions of cases that are decided differently."""
    tests_before: TestReport
    """The tests are those stored when the report was made, on both sides."""
    tests: TestReport
    """This is the run of the tests on the new revision."""
    opened: Findings
    """The change brings these findings, each a rule's key and a `Reason`."""
    closed: Findings
    """The change ends these findings."""
    errors: Findings
    """These are the errors of the new revision that nobody has accepted."""
    revisions: tuple[Revision, ...]
    """These lie between the two, oldest first."""
    events: tuple[ReleaseEvent, ...]
    """These are the approvals and releases of the new revision, and changes to the need for approval on the way."""
    lacks_approval: bool
    """This is true if the new revision needs an approval that it does not have."""

    def to_json(self) -> dict[str, Any]:
        def listed(findings: Findings) -> list[dict[str, str]]:
            return [
                {"rule": key, "kind": reason.kind, "severity": reason.severity, "message": reason.message}
                for key, reason in findings
            ]

        def timed(entry: Revision | ReleaseEvent) -> dict[str, Any]:
            return vars(entry) | {"time": entry.time.isoformat()}

        return {
            "old": self.old._asdict(),
            "new": self.new._asdict(),
            "time": self.time.isoformat(),
            **{
                name: getattr(self, name).to_json()
                for name in ("rules", "decisions", "tests_before", "tests")
            },
            **{name: listed(getattr(self, name)) for name in ("opened", "closed", "errors")},
            **{name: list(map(timed, getattr(self, name))) for name in ("revisions", "events")},
            "lacks_approval": self.lacks_approval,
        }
