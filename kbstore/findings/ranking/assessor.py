"""Assesses every rule, and after an edit only those that the edit can reach."""

from collections.abc import Collection, Iterable, Mapping, MutableMapping
from dataclasses import replace
from typing import Any, NamedTuple

from kbstore.findings.checks.unproved import Unproved
from kbstore.findings.context.comparison import Comparison
from kbstore.findings.context.views import SMALL_BASE, RuleContext
from kbstore.findings.contradictions import contradictions, with_finding
from kbstore.findings.finding import StatisticalFinding, UnlessUsual
from kbstore.findings.ledger import Ledger
from kbstore.findings.ranking.norms import COUNTED, Norms, as_normal, crowd_levels
from kbstore.findings.ranking.scores import combined, ordered
from kbstore.findings.ranking.wide_checks import WideChecks, own
from kbstore.findings.reasons import Assessment, Reason
from kbstore.findings.registry import FINDINGS, failure
from kbstore.findings.signals.exposure import Exposure
from kbstore.findings.signals.rivalry import disputed, rivals
from kbstore.findings.signals.signal import Signal
from kbstore.findings.signals.small_base import SmallBaseSignals
from kbstore.progress import Progress, silent
from kbstore.regions.computed import calculated, definitions, through_expressions
from kbstore.rules import Difference, Policy, RuleBase
from kbstore.similarity.neighbour import Neighbour
from kbstore.similarity.neighbourhood import Neighbourhood

_RAN_ENGINE = "engine"
_LARGE_EDIT = 0.2
_MUTED = 0.3
_QUICK_SEARCH = 2_000
_STAGE = "Checking rules"


class _Observation(NamedTuple):
    """What is seen of a rule before it is weighed against the base's norms."""

    reasons: list[tuple[Reason, str]]
    """Each comes with the pattern that excuses it where that is usual, if any does."""
    evidence: dict[str, int]
    neighbours: tuple[Neighbour, ...]
    lof: float
    muted: Collection[str]
    """These statistical findings mean little in its table, and only add a little to the score."""
    exposure: float


class Assessor:
    def __init__(
        self, base: RuleBase, neighbourhood: Neighbourhood, digests: Mapping[str, str] | None = None
    ):
        """Use `build` or `restore`."""
        self._neighbourhood = neighbourhood
        self._local = [finding for finding in FINDINGS.defining("check_rule") if finding.local]
        self._statistical = {
            name: f for name in FINDINGS if isinstance(f := FINDINGS[name], StatisticalFinding)
        }
        self._start(base, digests)

    def _start(self, base: RuleBase, digests: Mapping[str, str] | None = None) -> None:
        self.assessments: MutableMapping[str, Assessment] = {}
        self.norms = Norms(self._statistical.values())
        self._comparison = Comparison(base, digests)
        self._wide = WideChecks(self._comparison, self._neighbourhood)
        self._small: SmallBaseSignals | None = None
        self._exposure = Exposure(base)
        self._tried: set[str] = set()
        """The rules whose example had to be run, since then an edit to any rule may change their finding."""

    @classmethod
    def build(cls, base: RuleBase, neighbourhood: Neighbourhood, progress: Progress = silent) -> "Assessor":
        self = cls(base, neighbourhood)
        self._reassess(base.by_key, progress)
        return self

    @classmethod
    def restore(
        cls,
        base: RuleBase,
        neighbourhood: Neighbourhood,
        assessments: Mapping[str, Assessment],
        summary: Mapping[str, Any],
        tiebreaks: Mapping[str, str] | None = None,
    ) -> "Assessor":
        """Go on from what was stored for this base. The assessments' `tiebreaks` save working them out."""
        self = cls(base, neighbourhood, tiebreaks)
        self.assessments, self.norms = (
            Ledger(assessments),
            Norms(self._statistical.values(), summary["levels"]),
        )
        self.norms.settle(base)
        if self.norms.counts[_RAN_ENGINE, 1]:
            self._tried = {key for key, each in self.assessments.items() if _RAN_ENGINE in each.evidence}
        return self

    def summary(self) -> dict[str, Any]:
        """What `restore` needs of the base as a whole, as JSON."""
        return {"levels": self.norms.summary()}

    def update(self, base: RuleBase, difference: Difference, moved: set[str]) -> dict[str, Assessment]:
        """Follow an edit, given what `Neighbourhood.update` returned. Returns the assessments that changed."""
        old = self._comparison.base
        if _reshapes(old, base, difference):
            before = self.assessments
            self._start(base)
            return {key: new for key, new in self._reassess(base.by_key).items() if new != before.get(key)}
        for rule in difference.removed:
            self.norms.replace(self.assessments.pop(rule.key).evidence, {})
            self._tried.discard(rule.key)
        reached = self._comparison.update(base, difference) | self._tried
        reached |= self._wide.update(difference) | {rule.key for rule, _ in difference.reworded}
        for asked, _ in difference.attributes:  # Only a question can have changed, which `unreachable` reads.
            if asked and asked.name in base.usage.concluded:
                reached.update(self._comparison.index.keys(self._comparison.index.testing(asked.name)))
        if min(len(old), len(base)) <= SMALL_BASE:
            return self._reassess(base.by_key)
        return self._reassess([key for key in reached | moved if key in base.by_key])

    def _reassess(self, keys: Collection[str], progress: Progress = silent) -> dict[str, Assessment]:
        base, norms, assessments = self._comparison.base, self.norms, self.assessments
        self._small, self._exposure = None, Exposure(base)
        contexts: Iterable[RuleContext] = map(self._context, keys)
        # The patterns of a whole base are about rivals, which a model that only collects does not have.
        only_collects = base.is_exact and all(
            base.attributes[n].policy.collects for n in base.usage.concluded
        )
        if 0 < len(base) <= SMALL_BASE and not only_collects:
            contexts = list(contexts)
            self._small = SmallBaseSignals(self._comparison, contexts)
        seen = {}
        for done, (key, context) in enumerate(zip(keys, contexts, strict=True)):
            if done % 1000 == 0:
                progress(_STAGE, done, len(keys))
            seen[key] = self._observe(context)
            norms.replace(assessments[key].evidence if key in assessments else {}, seen[key].evidence)

        usual = norms.usual
        reweighed = norms.settle(base)
        if reweighed or usual != norms.usual:
            for key in assessments.keys() - seen.keys():
                if usual != norms.usual or not reweighed.isdisjoint(assessments[key].evidence.items()):
                    seen[key] = self._observe(self._context(key))

        fresh = {key: self._weigh(key, observation) for key, observation in seen.items()}
        if len(base) <= SMALL_BASE:
            self._add_contradictions(fresh)
        changed = {key: new for key, new in fresh.items() if new != assessments.get(key)}
        assessments.update(changed)
        progress(_STAGE, len(keys), len(keys))
        return changed

    def _add_contradictions(self, fresh: dict[str, Assessment]) -> None:
        """A short search for what comparing pairs may miss or play down. It is for `check` to finish it."""
        comparison, base = self._comparison, self._comparison.base
        known = [(key, reason) for key, each in fresh.items() for reason in each.reasons]
        doubtful = {
            tested for _, reason in known if reason.kind == "conflict" for tested in reason.attributes
        }
        doubtful |= comparison.computing & base.usage.concluded.keys()
        doubtful |= {concluded for tested, concluded, _ in base.usage.links if tested in comparison.outputs}
        for name in base.usage.concluded:
            if base.attributes[name].policy.picks or not comparison.wants_one(name):
                doubtful.add(name)
        for key, finding in contradictions(base, doubtful, known, _QUICK_SEARCH // max(1, len(doubtful))):
            if finding.kind != Unproved.name:
                each = fresh[key]
                reasons = ordered(with_finding(each.reasons, finding))
                fresh[key] = replace(each, score=combined(each.score, finding.strength), reasons=reasons)

    def _context(self, key: str) -> RuleContext:
        return RuleContext(self._comparison.base.by_key[key], self._comparison, self._neighbourhood)

    def _signals(self, context: RuleContext) -> dict[str, Signal]:
        signals = {"disputed": disputed(context), "rivals": rivals(context)}
        for finding in self._statistical.values():
            signals |= finding.signals(context)
        return signals | self._small.signals(context) if self._small else signals

    def _observe(self, context: RuleContext) -> _Observation:
        relations, reasons = context.relations, []
        evidence = {name: signal.level for name, signal in self._signals(context).items() if signal.level}
        evidence |= crowd_levels(relations)
        for finding in self._local:
            try:
                for found in finding.check_rule(context) or ():
                    reason, pattern = found if isinstance(found, UnlessUsual) else (found, "")
                    if found is not reason and not pattern:
                        evidence[pattern := COUNTED + finding.name] = 1
                    reasons.append((own(finding, reason), pattern))
            except Exception as error:
                raise failure(finding, error) from error
        self._tried.discard(relations.rule.key)
        if relations.ran_engine:
            evidence[_RAN_ENGINE] = 1
            self._tried.add(relations.rule.key)
        muted = self._statistical.keys() if context.collects else ["rare"] * context.has_foreign_neighbours
        exposure = self._exposure.of(context)
        return _Observation(reasons, evidence, context.neighbours, context.lof, muted, exposure)

    def _weigh(self, key: str, seen: _Observation) -> Assessment:
        reasons = [as_normal(r) if pattern in self.norms.usual else r for r, pattern in seen.reasons]
        wide = self._wide.reasons.get(key, ())
        reasons += [reason for reason in wide if reason.message]
        # Remoteness alone orders the rules against which nothing else speaks.
        unspoken = [sum([distance for _, distance in seen.neighbours]) / 10_000, seen.exposure]
        # Only the strongest hint counts, or a long list would outweigh a reason.
        unspoken.append(max([reason.strength for reason in wide if not reason.message], default=0))
        for kind, strength in self.norms.strengths(seen.evidence).items():
            if kind in seen.muted:
                unspoken.append(strength * _MUTED)
            elif strength >= self._statistical[kind].shown_from and (
                worded := self._in_words(key, kind, strength, seen)
            ):
                reasons.append(worded)
            else:
                unspoken.append(strength)
        score, digest = combined(*unspoken, *[r.strength for r in reasons]), self._comparison.digests[key]
        return Assessment(key, score, digest, ordered(reasons), seen.neighbours, seen.lof, seen.evidence)

    def _in_words(self, key: str, kind: str, strength: float, seen: _Observation) -> Reason | None:
        """The reason of a statistical finding, as told by its weightiest signal that can be put plainly."""
        finding, signals = self._statistical[kind], self._signals(self._context(key))
        shares = self.norms.shares(kind, seen.evidence.items())
        for name in sorted(shares.keys() & finding.explained_by, key=lambda name: (-shares[name], name)):
            if told := signals[name].explain():
                return finding.reason(
                    told.message, strength=strength, attributes=told.attributes, others=told.others
                )
        return None


def _reshapes(old: RuleBase, new: RuleBase, difference: Difference) -> bool:
    """Whether an edit changes what untouched rules mean, or is so large that starting again is quicker."""
    edited = (*difference.outgoing, *difference.incoming)
    concluded = {conclusion.attribute for rule in edited for conclusion in rule.conclusions}
    return (
        len(edited) > _LARGE_EDIT * len(new)
        or set(old.required) != set(new.required)
        or through_expressions(old) != through_expressions(new)
        or bool(new.reads and definitions(old) != definitions(new))
        or calculated(old) != calculated(new)
        or any(old.reads[formula] != new.reads[formula] for formula in old.reads.keys() & new.reads.keys())
        or any(
            a and b and replace(a, question="") != replace(b, question="") for a, b in difference.attributes
        )
        or any(
            (name in old.usage.concluded) != (name in new.usage.concluded)
            for name in concluded
            if name in old.usage.tested or name in new.usage.tested or name in old.read | new.read
        )
        or (difference.reordered and any(a.policy is Policy.FIRST for a in new.attributes.values()))
    )
