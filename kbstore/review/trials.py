"""This module tries each proposed fix on a copy of the base, and keeps those that work."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from kbstore.cases.repairs import Repairer
from kbstore.errors import InputError
from kbstore.findings.checks.failing_cases import FailingCases
from kbstore.findings.context.meeting import linked, meeting, peers
from kbstore.findings.finding import Finding
from kbstore.findings.reasons import Fix, Reason, Severity
from kbstore.findings.registry import FINDINGS, results
from kbstore.inference import Engine
from kbstore.inference.index import Index
from kbstore.review.items import QueueItem
from kbstore.rules import Rule, RuleBase, parse_attribute, parse_rule

WHOLE = 150
"""A base of up to so many rules is assessed anew for each fix. In a larger one, only logic is checked."""
_EXCERPT = 300
"""This is the most rules on which the logic of one fix is checked. A fix that meets more is not offered."""

Findings = set[tuple[str, str, Severity]]
"""These are rules' keys, each with the kind and the severity of a reason."""


def may_have_fix(item: QueueItem) -> bool:
    return any(reason.fix or reason.kind == FailingCases.name or _proposer(reason) for reason in item.reasons)


def _proposer(reason: Reason) -> Finding | None:
    """Return the reason's finding, if that has more fixes to propose."""
    finding = None if reason.severity is Severity.INFO else FINDINGS.get(reason.kind)
    return finding if finding and finding.defines("propose_fixes") else None


class Trials:
    """Trials try fixes on one base. A fix works if it opens no finding and leaves its rule in no conflict."""

    def __init__(
        self,
        base: RuleBase,
        engine: Callable[[], Engine],
        repairer: Callable[[Engine], Repairer] | None = None,
    ) -> None:
        """The base's engine and repairer are made only if a fix needs them."""
        self.base, self._make_engine, self._make_repairer = base, engine, repairer
        self._outcomes: dict[tuple[str, Fix], bool] = {}

    @cached_property
    def _engine(self) -> Engine:
        return self._make_engine()

    @cached_property
    def _repairer(self) -> Repairer | None:
        return self._make_repairer(self._engine) if self._make_repairer else None

    @property
    def _index(self) -> Index:
        return self._engine.network.index

    def tried(self, item: QueueItem) -> QueueItem:
        """Return the item with only fixes that work. It has none if its rule is not as in this base."""
        current = self.base.by_key.get(item.rule.key) == item.rule
        reasons = (replace(r, fix=self._fix(item.rule, r) if current else None) for r in item.reasons)
        return replace(item, reasons=tuple(reasons))

    def _fix(self, rule: Rule, reason: Reason) -> Fix | None:
        if reason.kind == FailingCases.name:  # Its trial is on the cases.
            repair = self._repairer.repair(rule.key) if self._repairer else None
            return Fix(repair.description, repair.replacement) if repair else None
        if reason.kind == "conflict" and reason.fix and reason.fix.declaration:
            # It settles every conflict of a crowd, though it may show that some rules never win.
            return reason.fix
        for fix in self._candidates(rule, reason):
            if (rule.key, fix) not in self._outcomes:
                self._outcomes[rule.key, fix] = self._works(rule, fix)
            if self._outcomes[rule.key, fix]:
                return fix
        return None

    def _candidates(self, rule: Rule, reason: Reason) -> Iterator[Fix]:
        if reason.fix:
            yield reason.fix
        if finding := _proposer(reason):
            yield from results(finding, lambda: finding.propose_fixes(rule, reason, self._engine))

    def _works(self, rule: Rule, fix: Fix) -> bool:
        try:
            if len(self.base) <= WHOLE:
                return _mends(self._findings, _findings(_fixed(self.base, rule, fix)), rule, fix)
            if fix.remove:
                return not (self.base.is_chained and self._alone_feeds(rule))
            return self._works_nearby(rule, fix)
        except InputError:  # The base would refuse the edit.
            return False

    @cached_property
    def _findings(self) -> Findings:
        return _findings(self.base)

    def _alone_feeds(self, rule: Rule) -> bool:
        """Only by taking away a value that others test can a removal open a finding of logic."""
        index = self._index
        return any(
            index.offered(c.attribute, index.live)[c.value].bit_count() == 1
            for c in rule.conclusions
            if index.testing(c.attribute)
        )

    def _works_nearby(self, rule: Rule, fix: Fix) -> bool:
        index = self._index
        new = _fixed(self._excerpt([rule]), rule, fix).rule(rule.key)
        near = {r.key: r for r in islice(meeting(index, new, peers(index, new)), _EXCERPT + 1)}
        if len(near) > _EXCERPT and not fix.declaration:
            return False
        # Where the chain is too large, the attributes that it concludes are taken as free inputs.
        chain = list(islice(meeting(index, new, linked(index, new)), _EXCERPT + 1))
        before = self._excerpt([rule, *(chain if len(chain) <= _EXCERPT else near.values())])
        after = _findings(_fixed(before, rule, fix))
        after = {(key, kind, severity) for key, kind, severity in after if FINDINGS[kind].exact}
        return not after or _mends(_findings(before), after, rule, fix)

    def _excerpt(self, rules: Iterable[Rule]) -> RuleBase:
        """Return some of the rules, with every attribute of the kind that it has in the whole base."""
        attributes = [replace(attribute, inferred=False) for attribute in self.base.attributes.values()]
        return RuleBase.of_canonical(sorted(rules, key=lambda r: self._index.slots[r.key]), attributes)


def _fixed(base: RuleBase, rule: Rule, fix: Fix) -> RuleBase:
    put = [replace(parse_rule(fix.replacement), key=rule.key)] if fix.replacement else []
    declared = map(parse_attribute, fix.declaration.split("\n")) if fix.declaration else ()
    return base.edited(put, [rule.key] * fix.remove, declared)


def _findings(base: RuleBase) -> Findings:
    from kbstore.findings.ranking import Assessor
    from kbstore.similarity.neighbourhood import Neighbourhood

    assessed = Assessor.build(base, Neighbourhood.build(base)).assessments.values()
    return {
        (one.key, r.kind, r.severity)
        for one in assessed
        for r in one.reasons
        if r.severity is not Severity.INFO
    }


def _mends(before: Findings, after: Findings, rule: Rule, fix: Fix) -> bool:
    """With one rule fewer, its values are rarer, and that is no reason to keep it."""
    known = {(key, kind) for key, kind, _ in before}
    left = {(key, kind) for key, kind, severity in after if not (fix.remove and severity is Severity.RARE)}
    return left <= known and (rule.key, "conflict") not in left
