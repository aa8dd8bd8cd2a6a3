"""An analysis is all that is derived from one revision of a base, held in memory so that an edit can move it on."""

from collections.abc import Callable, Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kbstore.bulk import collector_paused
from kbstore.cases.case import Case
from kbstore.clusters import ClusterTree
from kbstore.clusters.nodes import Node
from kbstore.findings.ledger import Ledger
from kbstore.findings.ranking import Assessor, with_reason
from kbstore.findings.reasons import Assessment, Reason, Severity
from kbstore.maintenance.evidence import Evidence, WithoutCases
from kbstore.progress import Progress, silent
from kbstore.rules import Difference, RuleBase, difference
from kbstore.rules.digests import Digests
from kbstore.settings import Settings
from kbstore.similarity.neighbourhood import Neighbourhood
from kbstore.storage.assessments import StoredAssessments
from kbstore.storage.outlines import Outline

if TYPE_CHECKING:
    from kbstore.analysis.trees import TreeQuality

_DETECTOR_STRENGTH = 0.3

Shift = dict[str, tuple[Assessment | None, Assessment | None]]
"""These are assessments that changed, before and after, by key."""


@dataclass
class Analysis:
    base: RuleBase
    settings: Settings
    neighbourhood: Neighbourhood
    assessor: Assessor
    tree: ClusterTree
    assessments: MutableMapping[str, Assessment]
    evidence: Evidence
    expect: Callable[[Iterable[str]], object] = iter
    """This fetches stored assessments together, before they are read one by one."""
    _quality: "TreeQuality | None" = None

    @classmethod
    @collector_paused()
    def build(
        cls,
        base: RuleBase,
        settings: Settings,
        progress: Progress = silent,
        previous: Iterable[Node] = (),
        cases: Sequence[Case] = (),
    ) -> "Analysis":
        # A method that cannot take a base of this size says so before the long work.
        tree_type = _tree_type(base, settings)
        detected = _detected(base, settings)
        neighbourhood = Neighbourhood.build(base, progress)
        assessor = Assessor.build(base, neighbourhood, progress)
        tree = tree_type.build(neighbourhood, settings, progress, previous)
        evidence, assessments = Evidence(), _with(assessor, detected)
        for key in evidence.update(base, cases, progress):
            assessments[key] = evidence.joined(assessments[key])
        return cls(base, settings, neighbourhood, assessor, tree, assessments, evidence)

    @classmethod
    @collector_paused()
    def restore(
        cls,
        outline: Outline,
        settings: Settings,
        assessments: StoredAssessments,
        summary: Mapping[str, Any],
        evidence: Evidence,
    ) -> "Analysis":
        base = outline.base
        digests = Digests(base.postings, outline.tiebreaks)
        neighbourhood = Neighbourhood.restore(base, outline.lists, digests)
        if settings.detector:  # Its flags are mixed into what was stored.
            assessor = Assessor.build(base, neighbourhood, silent)
        else:
            assessor = Assessor.restore(
                base, neighbourhood, WithoutCases(assessments), summary["queue"], digests, assessments.expect
            )
        tree = _tree_type(base, settings).restore(neighbourhood, settings, outline.nodes, summary["tree"])
        return cls(
            base, settings, neighbourhood, assessor, tree, Ledger(assessments), evidence, assessments.expect
        )

    def summary(self) -> dict[str, Any]:
        cases = {"accused": sorted(self.evidence.reasons), "all_pass": self.evidence.all_pass}
        return {"queue": self.assessor.summary(), "tree": self.tree.summary(), **cases}

    def quality(self, count: int | None) -> dict[str, Any]:
        """Return the published indices of a cut of the tree."""
        from kbstore.analysis.trees import TreeQuality

        self._quality = self._quality or TreeQuality(self.tree)
        return self._quality.of_cut(count)

    def reassess(
        self, base: RuleBase, cases: Sequence[Case], progress: Progress = silent
    ) -> tuple[Shift, Difference]:
        """Move all but the tree to another state of the base and its cases. This is exact, so it can also move back."""
        changes = difference(self.base, base)
        moved = self.neighbourhood.update(base, changes)
        self.expect(moved)
        fresh = self.assessor.update(base, changes, moved)
        if self.settings.detector:
            fresh = _with(self.assessor, _detected(base, self.settings))
        for key in self.evidence.update(base, cases, progress):
            if key in base.by_key and key not in fresh:
                fresh[key] = self.assessor.assessments[key]
        fresh = {key: self.evidence.joined(own) for key, own in fresh.items()}
        old = self.assessments
        shift: Shift = {key: (old.get(key), new) for key, new in fresh.items() if old.get(key) != new}
        old.update(fresh)
        shift.update({rule.key: (old.pop(rule.key), None) for rule in changes.removed})
        self.base, self._quality = base, None
        return shift, changes


def _tree_type(base: RuleBase, settings: Settings) -> type[ClusterTree]:
    if settings.is_repairable:
        return ClusterTree
    from kbstore.analysis.measures import require_matrix
    from kbstore.analysis.trees import DendrogramTree

    require_matrix(len(base))
    return DendrogramTree


def _detected(base: RuleBase, settings: Settings) -> dict[str, Reason]:
    if not settings.detector or len(base) <= 2:
        return {}
    from kbstore.analysis.detectors import detect
    from kbstore.analysis.detectors.detection import standing_out

    # By their own definitions, some detectors would flag half of a base.
    found = detect(base, settings.detector, settings)
    outliers = found.outliers[: standing_out(found.scores.values(), settings.share)]
    return {
        one.key: Reason(settings.detector, one.reason, Severity.RARE, _DETECTOR_STRENGTH, one.attributes)
        for one in outliers
    }


def _with(assessor: Assessor, reasons: Mapping[str, Reason]) -> dict[str, Assessment]:
    own = assessor.assessments
    return {**own, **{key: with_reason(own[key], reason) for key, reason in reasons.items()}}
