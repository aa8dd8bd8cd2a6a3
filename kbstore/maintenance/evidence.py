"""This module joins what the known cases say to the assessments of the rules, and takes it out again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from kbstore.cases.blame import trace
from kbstore.cases.breaking import affected
from kbstore.cases.case import Case
from kbstore.cases.spectrum import Spectrum
from kbstore.cases.suspicion import suspicions
from kbstore.findings.checks.failing_cases import FailingCases
from kbstore.findings.ranking import with_reason
from kbstore.findings.reasons import Assessment, Reason
from kbstore.inference import Engine
from kbstore.progress import Progress, silent
from kbstore.rules import RuleBase, difference

_OWN_SCORE = "score without cases"


class Evidence:
    """Evidence keeps the cases' traces between edits. A new process runs the cases when it first needs them.

    Cases that all pass hold nothing against any rule. Until one fails, it runs only those that an edit can affect.
    """

    def __init__(
        self,
        engine_of: Callable[[RuleBase], Engine] = Engine,
        accused: Sequence[str] = (),
        passing: tuple[RuleBase, Sequence[Case]] | None = None,
        earlier: "Evidence | None" = None,
    ) -> None:
        """`passing` is a base, and cases of which none is known to fail under it."""
        self.reasons: dict[str, Reason | None] = dict.fromkeys(accused)
        """Each accused rule has its reason, or None while that is known only to the store."""
        self._engine_of = engine_of
        self._spectrum: Spectrum | None = earlier._spectrum if earlier else None
        self._passing = None if self._spectrum else passing
        self._engine: Engine | None = None
        self.all_pass = passing is not None

    def update(self, base: RuleBase, cases: Sequence[Case], progress: Progress = silent) -> set[str]:
        """Move to other rules or cases, and return the keys of the rules whose reason may have changed."""
        if cases and self._still_pass(base, cases):
            return set()
        earlier, old = self._spectrum, self.reasons
        self._spectrum, self._passing, self.reasons, self.all_pass = None, None, {}, False
        if cases:
            engine = earlier.engine.updated(base) if earlier else self._engine_of(base)
            self._spectrum = Spectrum(engine, cases, earlier, progress)
            self.reasons = {key: FailingCases().of(each) for key, each in suspicions(self._spectrum).items()}
            self.all_pass = not any(tally.failing for tally in self._spectrum.tallies.values())
        return {key for key in {*old, *self.reasons} if old.get(key, ()) != self.reasons.get(key, ())}

    def _still_pass(self, base: RuleBase, cases: Sequence[Case]) -> bool:
        if self._passing is None or self._passing[1] != cases:
            return False
        old = self._engine or self._engine_of(self._passing[0])
        new = self._engine = old.updated(base)
        due = affected(old.network, new.network, difference(old.base, base), cases)
        return not any(trace(new, case).symptoms for case in due)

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
