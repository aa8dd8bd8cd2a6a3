"""Runs the checks that look at many rules at once, and after an edit only those whose subject it touched."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

from kbstore.findings.context.columns import Column, Groupings, users_of
from kbstore.findings.context.comparison import Comparison
from kbstore.findings.context.views import BaseContext, RuleContext
from kbstore.findings.finding import Finding, Suspect, UnlessUsual
from kbstore.findings.fixes import value_fix
from kbstore.findings.reasons import Reason
from kbstore.findings.registry import FINDINGS, results
from kbstore.findings.tables.table import Table
from kbstore.findings.wording import said_once
from kbstore.rules import Difference, Rule, Value
from kbstore.similarity.neighbourhood import Neighbourhood

Found = list[tuple[str, Reason]]
"""Reasons, each with the key of its rule."""
Outputs = tuple[str, ...]


class WideChecks:
    """The reasons that come from columns, tables and the whole base."""

    def __init__(self, comparison: Comparison, neighbourhood: Neighbourhood) -> None:
        self._comparison, self._neighbourhood = comparison, neighbourhood
        self._of_values = FINDINGS.defining("check_values")
        self._users = users_of(comparison.base)
        self._columns: dict[str, Column] = {}
        self._by_column: dict[str, Found] = {}
        self._groupings: dict[str, Groupings] = defaultdict(dict)
        self._tables: dict[Outputs, Table] = {}
        self._by_table: dict[Outputs, Found] = {}
        self._check_tables((), ())
        self.reasons = self._run(list(self._users))
        """By the key of the rule that carries them."""

    def update(self, difference: Difference) -> set[str]:
        """Follows an edit that the comparison has followed. Returns the rules whose reasons changed."""
        outgoing = [*difference.outgoing, *(before for before, _ in difference.reworded)]
        incoming = [*difference.incoming, *(after for _, after in difference.reworded)]
        gone, new = users_of(outgoing), users_of(incoming)
        for name in gone | new:
            users = self._users[name]
            before = {
                value for value in (*gone[name], *new[name]) if isinstance(value, str) and value in users
            }
            for value, keys in gone[name].items():
                for key in keys:
                    users[value].remove(key)
                if not users[value]:
                    del users[value]
            for value, keys in new[name].items():
                users[value].extend(keys)
            for groups in self._groupings[name].values():
                for word in (word for word in before if word not in users):
                    groups.remove(word)
                for value in new[name].keys() - before:
                    if isinstance(value, str):
                        groups.add(value)
        if declared := {after.name for before, after in difference.attributes if before and after}:
            self._tables.clear()
            self._by_table.clear()
        self._check_tables(outgoing, incoming)
        old, self.reasons = self.reasons, self._run({*gone, *new, *declared})
        return {key for key in old | self.reasons if old.get(key) != self.reasons.get(key)}

    def _run(self, named: Collection[str]) -> dict[str, list[Reason]]:
        base = self._comparison.base
        for name in named:
            if self._users[name]:
                column = self._columns[name] = Column(
                    self._comparison, name, self._users[name], self._groupings[name]
                )
                self._by_column[name] = list(self._check_values(column))
                column.suspected = {key for key, reason in self._by_column[name] if reason.message}
            elif name in self._columns:
                del self._columns[name], self._by_column[name]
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

    def _check_tables(self, outgoing: Sequence[Rule], incoming: Sequence[Rule]) -> None:
        base, groups = self._comparison.base, defaultdict(list)
        for name in sorted(base.usage.concluded):
            groups[base.attributes[name].group or (name,)].append(name)
        table_of = {name: tuple(outputs) for outputs in groups.values() for name in outputs}
        for outputs in self._tables.keys() - table_of.values():
            del self._tables[outputs], self._by_table[outputs]
        gone, new = _by_table(outgoing, table_of), _by_table(incoming, table_of)
        for outputs in self._tables.keys() & (gone | new):
            self._tables[outputs].update(gone[outputs], new[outputs])
        made = {o: Table(self._comparison, o) for o in map(tuple, groups.values()) if o not in self._tables}
        self._tables |= made
        for outputs in gone | new | made:
            self._by_table[outputs] = self._ask("check_table", self._tables[outputs])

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


def _by_table(rules: Iterable[Rule], table_of: Mapping[str, Outputs]) -> dict[Outputs, list[Rule]]:
    found = defaultdict(list)
    for rule in rules:
        for outputs in {table_of[c.attribute] for c in rule.conclusions if c.attribute in table_of}:
            found[outputs].append(rule)
    return found


def own(finding: Finding, reason: Any) -> Reason:
    """Refuses what a check should not have yielded, before it can reach the store."""
    if not isinstance(reason, Reason) or reason.kind != finding.name:
        raise TypeError(f"it gave {reason!r} in place of a reason made by self.reason")
    return reason
