"""Assesses every rule, and after an edit only those that the edit can reach."""

from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from dataclasses import replace
from itertools import compress
from operator import itemgetter
from typing import Any

from kbstore.findings.context.comparison import Comparison
from kbstore.findings.context.views import RuleContext
from kbstore.findings.contradictions import with_finding
from kbstore.findings.finding import StatisticalFinding
from kbstore.findings.ledger import Ledger
from kbstore.findings.ranking.excerpt import ExcerptSearch
from kbstore.findings.ranking.norms import Norms, as_normal, having
from kbstore.findings.ranking.observing import RAN_ENGINE, Observation, observe
from kbstore.findings.ranking.scores import combined, ordered
from kbstore.findings.ranking.wide_checks import WideChecks
from kbstore.findings.reasons import Assessment, Reason
from kbstore.findings.registry import FINDINGS
from kbstore.findings.signals.exposure import Exposure
from kbstore.findings.signals.layout import commonness
from kbstore.findings.signals.levels import COLLECTS, MUTED
from kbstore.progress import Progress, silent
from kbstore.regions.computed import calculated, definitions, through_expressions
from kbstore.rules import Difference, Policy, RuleBase
from kbstore.similarity.neighbourhood import Neighbourhood

_LARGE_EDIT = 0.2
_DISTANCE = itemgetter(1)
_MUTING = 0.3
"""A statistical finding that means little in a rule's table adds only this share to the score, and no reason."""


class Assessor:
    def __init__(
        self, base: RuleBase, neighbourhood: Neighbourhood, digests: Mapping[str, str] | None = None
    ):
        """Use `build` or `restore`."""
        self._neighbourhood = neighbourhood
        self._expect: Callable[[Iterable[str]], object] = iter
        self._statistical = {
            name: f for name in FINDINGS if isinstance(f := FINDINGS[name], StatisticalFinding)
        }
        self._ceilings = {name: finding.ceiling for name, finding in self._statistical.items()}
        self._start(base, digests)

    def _start(self, base: RuleBase, digests: Mapping[str, str] | None = None) -> None:
        self.assessments: MutableMapping[str, Assessment] = {}
        self.norms = Norms(self._ceilings)
        self._comparison = Comparison(base, digests)
        self._wide = WideChecks(self._comparison, self._neighbourhood)
        self._exposure = Exposure(base)
        self._search = ExcerptSearch(self._comparison)
        self._tried: set[str] = set()
        """The rules whose example had to be run, since then an edit to any rule may change their finding."""
        self._carriers: set[str] = set()
        """The rules that carry what the search found, of which the same is true."""

    @classmethod
    def build(cls, base: RuleBase, neighbourhood: Neighbourhood, progress: Progress = silent) -> "Assessor":
        self = cls(base, neighbourhood)
        self._reassess(list(base.by_key), progress)
        return self

    @classmethod
    def restore(
        cls,
        base: RuleBase,
        neighbourhood: Neighbourhood,
        assessments: Mapping[str, Assessment],
        summary: Mapping[str, Any],
        tiebreaks: Mapping[str, str] | None = None,
        expect: Callable[[Iterable[str]], object] = iter,
    ) -> "Assessor":
        """Go on from what was stored for this base. The assessments' `tiebreaks` save working them out.

        `expect` is told which of them are about to be read, so that they can be fetched together.
        """
        self = cls(base, neighbourhood, tiebreaks)
        self._expect = expect
        self.assessments, self.norms = Ledger(assessments), Norms(self._ceilings, summary["levels"])
        self.norms.settle(base)
        self._tried, self._carriers = set(summary["tried"]), set(summary["carriers"])
        return self

    def summary(self) -> dict[str, Any]:
        """What `restore` needs of the base as a whole, as JSON."""
        return {
            "levels": self.norms.summary(),
            "tried": sorted(self._tried),
            "carriers": sorted(self._carriers),
        }

    def update(self, base: RuleBase, difference: Difference, moved: set[str]) -> dict[str, Assessment]:
        """Follow an edit, given what `Neighbourhood.update` returned. Returns the assessments that changed."""
        old = self._comparison.base
        if _reshapes(old, base, difference):
            before = self.assessments
            self._start(base)
            return {k: new for k, new in self._reassess(list(base.by_key)).items() if new != before.get(k)}
        self.norms.count([self.assessments.pop(rule.key).evidence for rule in difference.removed], -1)
        reached = self._comparison.update(base, difference) | self._tried | self._carriers | moved
        reached |= self._wide.update(difference) | self._exposure.update(base, difference)
        reached |= {rule.key for rule, _ in difference.reworded}
        tested = {
            c.attribute for rule in (*difference.outgoing, *difference.incoming) for c in rule.conditions
        }
        names = {n for n in tested if commonness(old.usage.tested[n]) != commonness(base.usage.tested[n])}
        # Only a question can have changed, which `unreachable` reads.
        names |= {a.name for a, _ in difference.attributes if a and a.name in base.usage.concluded}
        for name in names & base.usage.tested.keys():
            index = self._comparison.index  # It does not say what an impossible rule tests.
            reached.update(index.keys(index.testing(name) | index.everything ^ index.possible))
        return self._reassess([key for key in reached if key in base.by_key])

    def _reassess(self, keys: Sequence[str], progress: Progress = silent) -> dict[str, Assessment]:
        norms, assessments, usual = self.norms, self.assessments, self.norms.usual
        seen = observe(self._comparison, self._neighbourhood, keys, progress)
        self._expect(keys)
        norms.count([assessments[key].evidence for key in keys if key in assessments], -1)
        norms.count([each.evidence for each in seen.values()], 1)
        reweighed = norms.settle(self._comparison.base)
        self._tried = {key for key, each in seen.items() if RAN_ENGINE in each.evidence}
        if usual != norms.usual or reweighed.any():
            self._expect(assessments)
        if usual != norms.usual:
            seen |= observe(self._comparison, self._neighbourhood, [*(assessments.keys() - seen)], silent)
        elif reweighed.any():
            others = [each for key, each in assessments.items() if key not in seen]
            for each in compress(others, having(reweighed, [each.evidence for each in others]).tolist()):
                seen[each.key] = self._recalled(each)

        fresh = {each.key: each for each in self._weighed(seen)}

        def assessed(wanted: list[str]) -> list[Assessment]:
            self._expect(wanted)
            return [fresh.get(key) or assessments[key] for key in wanted]

        found = self._search.findings(norms, assessed)
        self._carriers = {key for key, _ in found}
        for key, finding in found:
            each = fresh.get(key) or assessments[key]
            reasons = ordered(with_finding(each.reasons, finding))
            fresh[key] = replace(each, score=combined(each.score, finding.strength), reasons=reasons)
        changed = {key: new for key, new in fresh.items() if new != assessments.get(key)}
        assessments.update(changed)
        return changed

    def _recalled(self, known: Assessment) -> Observation:
        """What was seen of a rule that the edit did not reach, so that it need only be weighed again."""
        wide = self._wide.reasons.get(known.key, ())
        reasons = [(r, "") for r in known.reasons if r.kind not in self._statistical and r not in wide]
        return Observation(reasons, known.evidence, known.neighbours, known.lof)

    def _weighed(self, seen: dict[str, Observation]) -> Iterator[Assessment]:
        """It empties `seen` as it goes, to save memory."""
        usual, digests, wide_reasons = self.norms.usual, self._comparison.digests, self._wide.reasons
        findings = list(self._statistical.values())
        strengths = self.norms.strengths([each.evidence for each in seen.values()]).tolist()
        for key, own_strengths in zip(list(seen), strengths, strict=True):
            observed, evidence, neighbours, lof = each = seen.pop(key)
            reasons = [as_normal(r) if pattern in usual else r for r, pattern in observed]
            # Remoteness alone orders the rules against which nothing else speaks.
            unspoken, muted = [sum(map(_DISTANCE, neighbours)) / 10_000], evidence.get(MUTED)
            if wide := wide_reasons.get(key):
                reasons += [reason for reason in wide if reason.message]
                # Only the strongest hint counts, or a long list would outweigh a reason.
                unspoken.append(max([reason.strength for reason in wide if not reason.message], default=0))
            if muted == COLLECTS:
                unspoken.append(self._exposure.of(self._context(key)))
            for finding, strength in zip(findings, own_strengths, strict=True):
                if muted and (muted == COLLECTS or finding.name == "rare"):
                    unspoken.append(strength * _MUTING)
                elif strength >= finding.shown_from and (
                    said := self._in_words(key, finding, strength, each)
                ):
                    reasons.append(said)
                else:
                    unspoken.append(strength)
            score = combined(*unspoken, *[reason.strength for reason in reasons])
            yield Assessment(key, score, digests[key], ordered(reasons), neighbours, lof, evidence)

    def _context(self, key: str) -> RuleContext:
        return RuleContext(self._comparison.base.by_key[key], self._comparison, self._neighbourhood)

    def _in_words(
        self, key: str, finding: StatisticalFinding, strength: float, seen: Observation
    ) -> Reason | None:
        """The reason of a statistical finding, as told by its weightiest signal that can be put plainly."""
        context = self._context(key)
        for name in self.norms.weightiest(finding.name, seen.evidence, finding.explanations):
            if told := finding.explanations[name](context):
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
