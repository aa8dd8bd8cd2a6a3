"""Assesses every rule, and after an edit only those that the edit can reach."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, MutableMapping
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from kbstore.findings.checks.conflict import Clash, conflict
from kbstore.findings.checks.cycle import cycles
from kbstore.findings.checks.duplicate import duplicate
from kbstore.findings.checks.many_values import many_values
from kbstore.findings.checks.shadowed import shadowed
from kbstore.findings.checks.subsumed import subsumed
from kbstore.findings.checks.unreachable import unreachable
from kbstore.findings.checks.unsatisfiable import unsatisfiable
from kbstore.findings.context.columns import Vocabulary
from kbstore.findings.context.comparison import Survey
from kbstore.findings.contradictions import UNPROVED, contradictions, with_finding
from kbstore.findings.ledger import Ledger
from kbstore.findings.ranking.norms import Norms, as_normal, crowd_levels
from kbstore.findings.ranking.scores import combined, ordered
from kbstore.findings.reasons import Assessment, Reason, Severity
from kbstore.findings.signals.signal import Scene
from kbstore.findings.signals.small_base import SUSPICIONS, Habits, hints
from kbstore.findings.slips.habits import LARGEST_BASE
from kbstore.progress import Progress, silent
from kbstore.rules import Difference, Policy, RuleBase
from kbstore.similarity.neighbour import Neighbour
from kbstore.similarity.neighbourhood import Neighbourhood

_CHECKS = (unsatisfiable, unreachable, duplicate, subsumed, shadowed)
_RAN_ENGINE = "engine"
_LARGE_EDIT = 0.2
_QUICK_SEARCH = 2_000
_STAGE = "Checking rules"


class _Observation(NamedTuple):
    """What is seen of a rule before it is weighed against the base's norms."""

    reasons: list[Reason]
    clash: Clash | None
    evidence: dict[str, int]
    neighbours: tuple[Neighbour, ...]
    lof: float


class Assessor:
    def __init__(
        self, base: RuleBase, neighbourhood: Neighbourhood, digests: Mapping[str, str] | None = None
    ):
        """Use `build` or `restore`."""
        self._neighbourhood = neighbourhood
        self._start(base, digests)

    def _start(self, base: RuleBase, digests: Mapping[str, str] | None = None) -> None:
        self.assessments: MutableMapping[str, Assessment] = {}
        self.norms = Norms()
        self._survey = Survey(base, digests)
        self._vocabulary = Vocabulary(self._survey.index)
        self._notices = self._gather_notices()
        self._habits: Habits | None = None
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
        self.assessments, self.norms = Ledger(assessments), Norms(summary["levels"])
        self.norms.settle(base)
        if self.norms.counts[_RAN_ENGINE, 1]:
            self._tried = {key for key, each in self.assessments.items() if _RAN_ENGINE in each.evidence}
        return self

    def summary(self) -> dict[str, Any]:
        """What `restore` needs of the base as a whole, as JSON."""
        return {"levels": self.norms.summary()}

    def update(self, base: RuleBase, difference: Difference, moved: set[str]) -> dict[str, Assessment]:
        """Follow an edit, given what `Neighbourhood.update` returned. Returns the assessments that changed."""
        old = self._survey.base
        if _reshapes(old, base, difference):
            before = self.assessments
            self._start(base)
            return {key: new for key, new in self._reassess(base.by_key).items() if new != before.get(key)}
        for rule in difference.removed:
            self.norms.replace(self.assessments.pop(rule.key).evidence, {})
            self._tried.discard(rule.key)
        reached = self._survey.update(base, difference) | self._tried
        self._vocabulary.update(self._survey.index, difference.outgoing, difference.incoming)
        notices, self._notices = self._notices, self._gather_notices()
        reached |= {key for key in notices | self._notices if notices.get(key) != self._notices.get(key)}
        if min(len(old), len(base)) <= LARGEST_BASE:
            return self._reassess(base.by_key)
        return self._reassess([key for key in reached | moved if key in base.by_key])

    def _gather_notices(self) -> dict[str, list[Reason]]:
        """The reasons that come from the base as a whole, by the key of the rule that carries them."""
        survey, notices = self._survey, defaultdict(list)
        for key, reason in chain(cycles(survey), many_values(survey), self._vocabulary.reasons(survey.index)):
            notices[key].append(reason)
        return notices

    def _reassess(self, keys: Collection[str], progress: Progress = silent) -> dict[str, Assessment]:
        base, norms, assessments = self._survey.base, self.norms, self.assessments
        self._habits = None
        scenes: Iterable[Scene] = map(self._scene, keys)
        if 0 < len(base) <= LARGEST_BASE:
            scenes = list(scenes)
            self._habits = Habits(self._survey, scenes)
        seen = {}
        for done, (key, scene) in enumerate(zip(keys, scenes, strict=True)):
            if done % 1000 == 0:
                progress(_STAGE, done, len(keys))
            seen[key] = self._observe(scene)
            norms.replace(assessments[key].evidence if key in assessments else {}, seen[key].evidence)

        customs = norms.customs
        reweighed = norms.settle(base)
        if reweighed or customs != norms.customs:
            for key in assessments.keys() - seen.keys():
                if customs != norms.customs or not reweighed.isdisjoint(assessments[key].evidence.items()):
                    seen[key] = self._observe(self._scene(key))

        fresh = {key: self._weigh(key, observation) for key, observation in seen.items()}
        if len(base) <= LARGEST_BASE:
            self._add_contradictions(fresh)
        changed = {key: new for key, new in fresh.items() if new != assessments.get(key)}
        assessments.update(changed)
        progress(_STAGE, len(keys), len(keys))
        return changed

    def _add_contradictions(self, fresh: dict[str, Assessment]) -> None:
        """A short search for what comparing pairs may miss or play down. It is for `check` to finish it."""
        survey, base = self._survey, self._survey.base
        known = [(key, reason) for key, each in fresh.items() for reason in each.reasons]
        doubtful = {
            tested for _, reason in known if reason.kind == "conflict" for tested in reason.attributes
        }
        doubtful |= {concluded for tested, concluded, _ in base.usage.links if tested in survey.outputs}
        for name in base.usage.concluded:
            if base.attributes[name].policy.picks or not survey.wants_one(name):
                doubtful.add(name)
        for key, finding in contradictions(base, doubtful, known, _QUICK_SEARCH // max(1, len(doubtful))):
            if finding.kind != UNPROVED:
                each = fresh[key]
                reasons = ordered(with_finding(each.reasons, finding))
                fresh[key] = replace(each, score=combined(each.score, finding.strength), reasons=reasons)

    def _scene(self, key: str) -> Scene:
        by_key, neighbours = self._survey.base.by_key, self._neighbourhood.neighbours(key)
        near = [(by_key[other], distance) for other, distance in neighbours if distance < 1]
        return Scene(
            self._survey, self._survey.relations(by_key[key]), neighbours, near, self._neighbourhood.lof(key)
        )

    def _observe(self, scene: Scene) -> _Observation:
        relations = scene.relations
        reasons = [reason for check in _CHECKS if (reason := check(self._survey, relations))]
        clash = conflict(self._survey, relations)
        evidence = {name: hint.level for name, hint in hints(scene, self._habits).items() if hint.level}
        evidence |= crowd_levels(relations)
        if any(map(_is_redundancy, reasons)):
            evidence["subsumed"] = 1
        self._tried.discard(relations.rule.key)
        if relations.ran_engine:
            evidence[_RAN_ENGINE] = 1
            self._tried.add(relations.rule.key)
        return _Observation(reasons, clash, evidence, scene.neighbours, scene.lof)

    def _weigh(self, key: str, seen: _Observation) -> Assessment:
        customs, reasons = self.norms.customs, list(self._notices.get(key, ()))
        for reason in seen.reasons:
            reasons.append(as_normal(reason) if customs.redundancy and _is_redundancy(reason) else reason)
        if clash := seen.clash:
            is_normal = customs.cover(clash.finding.attributes[0], clash.closeness)
            reasons.append(as_normal(clash.finding) if is_normal else clash.finding)
        # Remoteness alone orders the rules against which nothing else speaks.
        unspoken = [sum([distance for _, distance in seen.neighbours]) / 10_000]
        for kind, strength in self.norms.suspicions(seen.evidence).items():
            if strength >= SUSPICIONS[kind].shown_from and (
                worded := self._in_words(key, kind, strength, seen)
            ):
                reasons.append(worded)
            else:
                unspoken.append(strength)
        score, digest = combined(*unspoken, *[r.strength for r in reasons]), self._survey.digests[key]
        return Assessment(key, score, digest, ordered(reasons), seen.neighbours, seen.lof, seen.evidence)

    def _in_words(self, key: str, kind: str, strength: float, seen: _Observation) -> Reason | None:
        """One reason for a suspicion, told by its weightiest sign that can be put plainly."""
        found = hints(self._scene(key), self._habits)
        shares = self.norms.shares(kind, seen.evidence.items())
        for name in sorted(shares.keys() & SUSPICIONS[kind].told_by, key=lambda name: (-shares[name], name)):
            if account := found[name].account():
                others, severity = tuple(other.key for other in account.others), SUSPICIONS[kind].severity
                return Reason(kind, account.message, severity, strength, account.attributes, others)
        return None


def _is_redundancy(reason: Reason) -> bool:
    return reason.kind == "subsumed" and reason.severity is not Severity.INFO


def _reshapes(old: RuleBase, new: RuleBase, difference: Difference) -> bool:
    """Whether an edit changes what untouched rules mean, or is so large that starting again is quicker."""
    edited = (*difference.outgoing, *difference.incoming)
    concluded = {conclusion.attribute for rule in edited for conclusion in rule.conclusions}
    return (
        len(edited) > _LARGE_EDIT * len(new)
        or any(
            a and b and replace(a, question="") != replace(b, question="") for a, b in difference.attributes
        )
        or any(
            (name in old.usage.concluded) != (name in new.usage.concluded)
            for name in concluded
            if name in old.usage.tested or name in new.usage.tested
        )
        or (difference.reordered and any(a.policy is Policy.FIRST for a in new.attributes.values()))
    )
