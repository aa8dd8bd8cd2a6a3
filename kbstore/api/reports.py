"""These plain values say what an edit did, and how a base stands."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from kbstore.cases.judging import Failure
from kbstore.findings.reasons import Assessment, Reason
from kbstore.rules import Difference

if TYPE_CHECKING:
    from kbstore.maintenance.analysis import Shift


class Finding(NamedTuple):
    """A finding is a reason, with the key of the rule that it is about."""

    key: str
    reason: Reason


@dataclass(frozen=True)
class EditReport:
    """A report says what an edit changed, and which findings that opened or closed."""

    revision: int | None
    """It is None if nothing was written: nothing changed, or this is a preview."""
    changes: Difference
    """These are the rules and attributes that differ."""
    analysed: bool = False
    """It is false while the analysis is left to a worker; the fields below are then empty."""
    opened: tuple[Finding, ...] = ()
    """The edit brings these findings. Each has the `key` of its rule, and a `reason`."""
    closed: tuple[Finding, ...] = ()
    """The edit ends these findings."""
    clusters: Mapping[str, int] = field(default_factory=dict)
    """This gives the cluster of each added or changed rule."""
    merged_from: int | None = None
    """This is the revision that an applied file was exported from, if its edits were merged with later ones."""
    broken: tuple[Failure, ...] = ()
    """These are the failures of the passing tests that the edit broke by `accept`, or would break."""

    def to_json(self) -> dict[str, Any]:
        def listed(findings: tuple[Finding, ...]) -> list[dict[str, str]]:
            return [{"rule": key, "kind": reason.kind, "message": reason.message} for key, reason in findings]

        merged = {"merged_from": self.merged_from} if self.merged_from else {}
        report = {"revision": self.revision, **merged, **self.changes.to_json(), "analysed": self.analysed}
        moved = {"opened": listed(self.opened), "closed": listed(self.closed)}
        return {
            **report,
            **moved,
            "clusters": dict(self.clusters),
            "broken": [failure.to_json() for failure in self.broken],
        }


def findings_moved(shift: "Shift") -> tuple[tuple[Finding, ...], tuple[Finding, ...]]:
    """Return the findings that opened and those that closed, strongest first. Untried fixes are left out."""

    def only_in(first: Assessment | None, second: Assessment | None) -> list[Finding]:
        kinds = {reason.kind for reason in second.reasons} if second else set()
        if not first:
            return []
        return [Finding(first.key, replace(r, fix=None)) for r in first.reasons if r.kind not in kinds]

    def ranked(findings: list[Finding]) -> tuple[Finding, ...]:
        return tuple(sorted(findings, key=lambda finding: (-finding.reason.strength, finding.key)))

    opened = [finding for old, new in shift.values() for finding in only_in(new, old)]
    closed = [finding for old, new in shift.values() for finding in only_in(old, new)]
    return ranked(opened), ranked(closed)


@dataclass(frozen=True)
class BaseStatus:
    """A status says how a base stands. It is quick at any size, and changes with each edit, analysis or verdict."""

    name: str
    """This is the base's name."""
    rules: int
    """The base has this many rules."""
    revision: int
    """This is the number of the newest revision."""
    analysed: int
    """This is the revision that the analysis reflects, or 0 if there is none yet."""
    deferred: bool
    """If this is true, edits leave their analysis to `kbstore worker`."""
    flagged: int
    """This many rules have a finding, reviewed or not."""
    reviewed: Mapping[str, int]
    """This says how many of those each verdict holds."""
    cases_behind: bool = False
    """The known cases have changed since the analysis. Unless the base is deferred, reading the queue catches up."""

    @property
    def open(self) -> int:
        """This many flagged rules wait for a verdict."""
        return self.flagged - sum(self.reviewed.values())

    @property
    def lag(self) -> int:
        """The lag is how many revisions the analysis is behind."""
        return self.revision - self.analysed

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "open": self.open, "lag": self.lag}
