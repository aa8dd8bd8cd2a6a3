"""This module tells the findings that an earlier version of a file already had from those that are new."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice

from kbstore.errors import InputError
from kbstore.findings.acceptances import KIND
from kbstore.findings.contradictions import STEPS, clashes, in_conflict, speaks_for_all
from kbstore.findings.reasons import Reason, Severity
from kbstore.inference import Engine, Result
from kbstore.regions.cases import ConflictSearch
from kbstore.regions.gaps import Gaps
from kbstore.review.checking import Found, is_contradiction
from kbstore.rules import Rule, RuleBase

_REGIONS_TRIED = 200


class Novelty:
    """A rule is known by its conditions and conclusions, so its key, place and note may change."""

    def __init__(self, old: RuleBase, new: RuleBase, effort: int = 1) -> None:
        self._old, self._new, self._steps = old, new, STEPS * effort
        self._signatures = {rule.signature for rule in old}

    def findings(self, before: Iterable[Found], now: Iterable[Found]) -> list[Found]:
        """Return the new ones among the findings of every severity."""
        before, now, fresh = list(before), list(now), []
        left = Counter(_identity(self._old, *each) for each in before)
        said = {
            (reason.kind, reason.message) for _, reason in before if "The same goes for" in reason.message
        }
        for rule, reason in now:
            identity, is_old_rule = _identity(self._new, rule, reason), rule.signature in self._signatures
            left[identity] -= 1
            if left[identity] >= 0:
                continue
            if reason.kind == "conflict" and not is_old_rule:
                # Where clashes are common, one error stands for them all, and that one is old.
                fresh.append((rule, replace(reason, severity=Severity.ERROR)))
            elif is_contradiction(reason):
                fresh += [] if self._clashed(rule, reason) else [(rule, reason)]
            elif not (is_old_rule and (reason.kind, reason.message) in said):
                fresh.append((rule, reason))
        shown = in_conflict(reason for _, reason in fresh)
        old = [name for name in in_conflict(reason for _, reason in now) if name not in shown]
        crowded = in_conflict(reason for _, reason in now if speaks_for_all(reason))
        return fresh + [found for name in old for found in islice(self._hidden(name, name in crowded), 1)]

    def gaps(self, before: Iterable[Gaps], now: Iterable[Gaps]) -> list[Gaps]:
        """Return the gaps of the outputs that had none, that have a new hole, or that leave a decided case."""
        earlier, fresh = {each.attribute: each for each in before}, []
        known = {(hole.attribute, hole.premise) for each in earlier.values() for hole in each.holes}
        for each in now:
            holes = tuple(hole for hole in each.holes if (hole.attribute, hole.premise) not in known)
            results = (self._answer(region.example) for region in islice(each.all_regions(), _REGIONS_TRIED))
            if (
                holes
                or each.attribute not in earlier
                or any(r and each.attribute in r.values for r in results)
            ):
                fresh.append(replace(each, holes=holes))
        return fresh

    def _hidden(self, name: str, is_crowded: bool) -> Iterator[Found]:
        """Search past the old conflicts of an attribute. In a crowd of them, only new rules are tried."""

        def answers_for(rule: Rule, rival: Rule) -> bool:
            is_new = rule.signature not in self._signatures
            return is_new or (not is_crowded and rival.signature in self._signatures)

        for key, reason in clashes(self._search, name, answers_for, self._steps):
            if not self._clashed(rule := self._new.by_key[key], reason):
                yield rule, reason

    def _clashed(self, rule: Rule, reason: Reason) -> bool:
        """A rule names one rival of several, so ask whether these very rules clashed in this case before."""
        result = None if reason.example is None else self._answer(reason.example)
        if not (clash := result and result.conflicts.get(reason.attributes[0])):
            return False
        keys = {key for side in clash.sides.values() for key in side}
        named = Counter(self._new.by_key[key].signature for key in {rule.key, *reason.others})
        return named <= Counter(self._old.by_key[key].signature for key in keys)

    def _answer(self, case: Mapping[str, object]) -> Result | None:
        with suppress(InputError):  # The earlier rules may have had other kinds of value.
            return self._engine.infer({n: value for n, value in case.items() if n in self._old.attributes})
        return None

    @cached_property
    def _search(self) -> ConflictSearch:
        return ConflictSearch(self._new)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self._old)


def _identity(base: RuleBase, rule: Rule, reason: Reason) -> tuple[object, ...]:
    if reason.kind == "unproved":  # It is about an attribute, and any of its rules may carry it.
        return reason.kind, reason.attributes
    if reason.kind == KIND:
        return reason.kind, rule.signature, reason.message
    if is_contradiction(reason):
        rivals = frozenset(base.by_key[key].signature for key in reason.others)
        return reason.kind, rule.signature, reason.attributes, rivals
    # The attributes that a statistical finding marks shift with the rules around it.
    return reason.kind, rule.signature
