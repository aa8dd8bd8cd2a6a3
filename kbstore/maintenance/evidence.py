"""This module joins what the known cases say to the assessments of the rules, and takes it out again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kbstore.cases.case import Case
from kbstore.cases.spectrum import Spectrum
from kbstore.cases.suspicion import suspicions
from kbstore.findings.checks.failing_cases import FailingCases
from kbstore.findings.ranking import with_reason
from kbstore.findings.reasons import Assessment, Reason
from kbstore.inference import Engine
from kbstore.progress import Progress, silent
from kbstore.rules import RuleBase

_OWN_SCORE = "score without cases"


class Evidence:
    """Evidence keeps the cases' traces between edits. A new process runs the cases when it first needs them."""

    def __init__(self, accused: Sequence[str] = (), earlier: "Evidence | None" = None) -> None:
        self.reasons: dict[str, Reason | None] = dict.fromkeys(accused)
        """Each accused rule has its reason, or None while that is known only to the store."""
        self._spectrum: Spectrum | None = earlier._spectrum if earlier else None

    def update(self, base: RuleBase, cases: Sequence[Case], progress: Progress = silent) -> set[str]:
        """Move to other rules or cases, and return the keys of the rules whose reason may have changed."""
        earlier, old = self._spectrum, self.reasons
        self._spectrum, self.reasons = None, {}
        if cases:
            engine = earlier.engine.updated(base) if earlier else Engine(base)
            self._spectrum = Spectrum(engine, cases, earlier, progress)
            self.reasons = {key: FailingCases().of(each) for key, each in suspicions(self._spectrum).items()}
        return {key for key in {*old, *self.reasons} if old.get(key, ()) != self.reasons.get(key, ())}

    def joined(self, own: Assessment) -> Assessment:
        if not (reason := self.reasons.get(own.key)):
            return own
        return replace(with_reason(own, reason), evidence={**own.evidence, _OWN_SCORE: own.score})


class WithoutCases(Mapping[str, Assessment]):
    """These are stored assessments as they were before the cases were joined to them."""

    def __init__(self, stored: Mapping[str, Assessment]) -> None:
        self._stored = stored

    def __getitem__(self, key: str) -> Assessment:
        joined = self._stored[key]
        if _OWN_SCORE not in joined.evidence:
            return joined
        evidence = dict(joined.evidence)
        reasons = tuple(reason for reason in joined.reasons if reason.kind != FailingCases.name)
        return replace(joined, score=evidence.pop(_OWN_SCORE), reasons=reasons, evidence=evidence)

    def __contains__(self, key: object) -> bool:
        return key in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)
