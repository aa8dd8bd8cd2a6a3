"""A short search for the conflicts that comparing pairs may miss or play down. It is for `check` to finish it."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from kbstore.findings.checks.unproved import Unproved
from kbstore.findings.context.comparison import Comparison
from kbstore.findings.contradictions import contradictions
from kbstore.findings.fixes import settling_fix
from kbstore.findings.ranking.norms import Norms
from kbstore.findings.reasons import Assessment, Reason
from kbstore.findings.registry import FINDINGS
from kbstore.findings.wording import MANY
from kbstore.rules import Policy, Rule, RuleBase

_RULES = 200
_RIVALS = 20
_STEPS = 2_000

Found = list[tuple[str, Reason]]


class ExcerptSearch:
    """It reads the first rules in the order of their content, so that most edits of a large base leave it be."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._asked: object = None
        self._found: Found = []

    def findings(self, norms: Norms, assessed: Callable[[list[str]], Iterable[Assessment]]) -> Found:
        """Return a reason for each attribute that needs one, given what the checks say of some rules."""
        comparison = self._comparison
        base, index, names = comparison.base, comparison.index, self._doubtful(norms)
        if not names:
            return []
        relevant = 0
        for name in base.usage.concluded:
            if name in names or name in base.usage.tested or name in base.read or base.attributes[name].group:
                relevant |= index.concluding(name)
        keys = [rule.key for rule in index.rules(relevant, _RULES)]
        known = [(each.key, r) for each in assessed(keys) for r in each.reasons if FINDINGS[r.kind].exact]
        rivals = [reason.others[0] for _, reason in known if reason.kind == "conflict" and reason.others]
        rules = [base.by_key[key] for key in dict.fromkeys(keys + rivals[:_RIVALS])]
        if any(attribute.policy is Policy.FIRST for attribute in base.attributes.values()):
            rules.sort(key=comparison.order.position)
        is_whole = len(rules) == relevant.bit_count()
        names &= {conclusion.attribute for rule in rules for conclusion in rule.conclusions}
        fixes = {
            name: settling_fix(base, name, lambda each: index.concluding(each).bit_count())
            for name in names
            if not is_whole and base.usage.concluded[name] > MANY
        }
        if (asked := (rules, names, known, fixes)) != self._asked:
            found = contradictions(_excerpt(base, rules), names, known, _STEPS // max(1, len(names)), fixes)
            self._asked, self._found = asked, [each for each in found if each[1].kind != Unproved.name]
        return [(key, reason) for key, reason in self._found if is_whole or self._holds(key, reason)]

    def _doubtful(self, norms: Norms) -> set[str]:
        comparison, base = self._comparison, self._comparison.base
        names = comparison.computing & base.usage.concluded.keys() | self._chained()
        for name in base.usage.concluded:
            if base.attributes[name].policy.picks or not comparison.wants_one(name) or norms.is_crowded(name):
                names.add(name)
        return {n for n in names if not ((policy := base.attributes[n].policy).collects or policy.aggregates)}

    def _chained(self) -> set[str]:
        links, outputs = self._comparison.base.usage.links, self._comparison.outputs
        return {concluded for tested, concluded, _ in links if tested in outputs}

    def _holds(self, key: str, reason: Reason) -> bool:
        """Say whether a conflict is still one among the rules that the excerpt left out."""
        comparison, base, name = self._comparison, self._comparison.base, reason.attributes[0]
        if reason.example is None or not base.usage.concluded.keys().isdisjoint(reason.example):
            return False
        if not (
            base.attributes[name].policy.picks or name in comparison.computing or name in self._chained()
        ):
            return True
        conflict = comparison.engine().infer(reason.example).conflicts.get(name)
        named = {key, *reason.others} if reason.kind == "conflict" else set()
        return conflict is not None and named <= {each for keys in conflict.sides.values() for each in keys}


def _excerpt(base: RuleBase, rules: list[Rule]) -> RuleBase:
    """Every attribute keeps the kind that it has in the whole base."""
    if len(rules) == len(base):
        return base
    return RuleBase.of_canonical(rules, [replace(each, inferred=False) for each in base.attributes.values()])
