"""Runs the checks that look at many rules at once, and after an edit only those whose subject it touched."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from kbstore.findings.context.columns import Column, users_of
from kbstore.findings.context.comparison import Comparison
from kbstore.findings.context.views import BaseContext, RuleContext, Table
from kbstore.findings.finding import Finding, Suspect, UnlessUsual
from kbstore.findings.fixes import value_fix
from kbstore.findings.reasons import Reason
from kbstore.findings.registry import FINDINGS, results
from kbstore.findings.wording import said_once
from kbstore.rules import Difference, Rule, Value
from kbstore.similarity.neighbourhood import Neighbourhood

Found = list[tuple[str, Reason]]
"""Reasons, each with the key of its rule."""


class WideChecks:
    """The reasons that come from columns, tables and the whole base."""

    def __init__(self, comparison: Comparison, neighbourhood: Neighbourhood) -> None:
        self._comparison, self._neighbourhood = comparison, neighbourhood
        self._of_values = FINDINGS.defining("check_values")
        self._users = users_of(comparison.base.rules)
        self._columns: dict[str, Column] = {}
        self._by_column: dict[str, Found] = {}
        self._by_table: dict[tuple[str, ...], Found] = {}
        self.reasons = self._run(list(self._users), ())
        """By the key of the rule that carries them."""

    def update(self, difference: Difference) -> set[str]:
        """Follows an edit that the comparison has followed. Returns the rules whose reasons changed."""
        outgoing = [*difference.outgoing, *(before for before, _ in difference.reworded)]
        incoming = [*difference.incoming, *(after for _, after in difference.reworded)]
        gone, new = users_of(outgoing), users_of(incoming)
        for name in gone | new:
            users = self._users[name]
            for value, keys in gone[name].items():
                for key in keys:
                    users[value].remove(key)
                if not users[value]:
                    del users[value]
            for value, keys in new[name].items():
                users[value] += keys
        if declared := {after.name for before, after in difference.attributes if before and after}:
            self._by_table.clear()
        concluded = {c.attribute for rule in (*outgoing, *incoming) for c in rule.conclusions}
        old, self.reasons = self.reasons, self._run({*gone, *new, *declared}, concluded)
        return {key for key in old | self.reasons if old.get(key) != self.reasons.get(key)}

    def _run(self, named: Collection[str], concluded: Collection[str]) -> dict[str, list[Reason]]:
        base = self._comparison.base
        for name in named:
            if self._users[name]:
                column = self._columns[name] = Column(self._comparison, name, self._users[name])
                self._by_column[name] = list(self._check_values(column))
                column.suspected = {key for key, _ in self._by_column[name]}
            elif name in self._columns:
                del self._columns[name], self._by_column[name]
        if FINDINGS.defining("check_table"):
            self._check_tables(set(concluded))
        found = self._ask("check_base", BaseContext(base, self._columns, self._comparison))
        for finding in FINDINGS.defining("check_rule"):
            if not finding.local:
                found += results(finding, partial(self._check_every_rule, finding))
        reasons = defaultdict(list)
        for key, reason in chain(found, *self._by_table.values(), *self._by_column.values()):
            reasons[key].append(reason)
        return reasons

    def _check_values(self, column: Column) -> Iterator[tuple[str, Reason]]:
        def suspects(finding: Finding) -> Iterator[tuple[Suspect, list[Rule]]]:
            for value, reason, meant in finding.check_values(column):
                if value not in column.uses:
                    raise ValueError(f"no rule names {value!r} for {column.name}")
                yield Suspect(value, own(finding, reason), meant), column.rules(value)

        by_value: dict[Value, list[tuple[Finding, Suspect, list[Rule]]]] = defaultdict(list)
        for finding in self._of_values:
            for suspect, rules in results(finding, partial(suspects, finding)):
                by_value[suspect.value].append((finding, suspect, rules))
        for found in by_value.values():
            for finding, (value, reason, meant), rules in found:
                if any(finding.name in other.replaces for other, _, _ in found):
                    continue
                guesses = [meant, *(each.meant for other, each, _ in found if other.name in finding.replaces)]
                meant = next((guess for guess in guesses if guess is not None), None)
                marked = replace(reason, attributes=reason.attributes or (column.name,))
                for rule, said in said_once(rules, marked, self._comparison.index.order):
                    fix = said.fix if meant is None else value_fix(rule, column.name, value, meant)
                    yield rule.key, replace(said, fix=fix)

    def _check_tables(self, edited: set[str]) -> None:
        base, groups = self._comparison.base, defaultdict(list)
        for name in sorted(base.usage.concluded):
            groups[base.attributes[name].group or (name,)].append(name)
        kept = {outputs: found for outputs, found in self._by_table.items() if edited.isdisjoint(outputs)}
        self._by_table = {
            outputs: kept[outputs] if outputs in kept else self._ask("check_table", self._table(outputs))
            for outputs in map(tuple, groups.values())
        }

    def _table(self, outputs: tuple[str, ...]) -> Table:
        base, index, bits = self._comparison.base, self._comparison.index, 0
        for name in outputs:
            bits |= index.concluding(name)
        rules = [base.by_key[rule.key] for rule in index.rules(bits)]
        inputs = sorted({tested for tested, concluded, _ in base.usage.links if concluded in outputs})
        return Table([base.attributes[n] for n in inputs], [base.attributes[n] for n in outputs], rules)

    def _check_every_rule(self, finding: Finding) -> Iterator[tuple[str, Reason]]:
        for rule in self._comparison.base:
            for reason in finding.check_rule(RuleContext(rule, self._comparison, self._neighbourhood)) or ():
                if isinstance(reason, UnlessUsual):
                    raise TypeError("only a finding with local = True can yield UnlessUsual")
                yield rule.key, own(finding, reason)

    def _ask(self, method: str, subject: Table | BaseContext) -> Found:
        def keyed(finding: Finding) -> Iterable[tuple[str, Reason]]:
            base = self._comparison.base
            return [(base.rule(r.key).key, own(finding, why)) for r, why in getattr(finding, method)(subject)]

        return [each for f in FINDINGS.defining(method) for each in results(f, partial(keyed, f))]


def own(finding: Finding, reason: Any) -> Reason:
    """Refuses what a check should not have yielded, before it can reach the store."""
    if not isinstance(reason, Reason) or reason.kind != finding.name:
        raise TypeError(f"it gave {reason!r} in place of a reason made by self.reason")
    return reason
