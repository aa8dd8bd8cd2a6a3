"""Which rules use each name and value, and the reasons that follow for those rules."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import isfinite
from typing import cast

from kbstore.findings.checks.lone_value import lone_values
from kbstore.findings.checks.number import odd_numbers
from kbstore.findings.checks.spelling import case_groups, misspellings
from kbstore.findings.checks.undeclared import undeclared
from kbstore.findings.fixes import with_name, with_value
from kbstore.findings.reasons import Fix, Reason
from kbstore.findings.slips.habits import LARGEST_BASE
from kbstore.findings.slips.words.oddity import Oddity
from kbstore.findings.slips.words.scale import out_of_scale
from kbstore.findings.wording import NAMED, rule_count, shown
from kbstore.regions.overlaps.index import RuleIndex
from kbstore.rules import Condition, InRange, Kind, Missing, Rule, RuleBase, Value


def case_variants(base: RuleBase) -> list[tuple[str | None, tuple[str, ...]]]:
    """Groups that differ only in letter case: of an attribute's values, or with None of attribute names."""
    found: list[tuple[str | None, tuple[str, ...]]] = [(None, tuple(g)) for g in case_groups(base.attributes)]
    for name, users in sorted(_users(base.rules).items()):
        found += [(name, tuple(group)) for group in case_groups(v for v in users if isinstance(v, str))]
    return found


class Vocabulary:
    def __init__(self, index: RuleIndex) -> None:
        self._users = _users(index.base.rules)
        self._reasons = {name: list(self._about_values(index, name)) for name in self._users}

    def update(self, index: RuleIndex, outgoing: Sequence[Rule], incoming: Sequence[Rule]) -> None:
        gone, new = _users(outgoing), _users(incoming)
        for name in gone | new:
            users = self._users[name]
            for value, keys in gone[name].items():
                for key in keys:
                    users[value].remove(key)
                if not users[value]:
                    del users[value]
            for value, keys in new[name].items():
                users[value] += keys
            self._reasons[name] = list(self._about_values(index, name)) if self._users[name] else []

    def reasons(self, index: RuleIndex) -> Iterator[tuple[str, Reason]]:
        """Each with the key of its rule."""
        yield from _about_names(index)
        for name in sorted(self._reasons):
            yield from self._reasons[name]
        if len(index.base) <= LARGEST_BASE:
            yield from self._about_scale(index)

    def _about_scale(self, index: RuleIndex) -> Iterator[tuple[str, Reason]]:
        numeric = [a.name for a in index.base.attributes.values() if a.kind is Kind.NUMERIC]
        uses = {name: _numbers(self._uses(name)) for name in numeric if name in index.base.usage.tested}
        for name, number, oddity in out_of_scale(uses):
            attribute, (key,) = index.base.attributes[name], self._users[name][number]
            if not (attribute.values or attribute.range or key in dict(self._reasons[name])):
                yield key, oddity.reason(name)

    def _uses(self, name: str) -> dict[Value, int]:
        users = self._users[name]
        return dict(zip(users, map(len, users.values()), strict=True))

    def _about_values(self, index: RuleIndex, name: str) -> Iterator[tuple[str, Reason]]:
        users = self._users[name]
        for value, oddity in _oddities(index.base, name, self._uses(name)).items():
            rules = [index.base.by_key[key] for key in dict.fromkeys(users[value])]
            if oddity.kind == "lone-value" and len(rules[0].conditions) == 1:
                continue  # A value that decides by itself needs no second rule.
            for rule, reason in _carried(index, rules, name, oddity):
                if oddity.right is not None:
                    fix = Fix(_change(value, oddity.right), with_value(rule, name, value, oddity.right))
                    reason = replace(reason, fix=fix)
                yield rule.key, reason


def _users(rules: Iterable[Rule]) -> dict[str, dict[Value, list[str]]]:
    """A rule's key for each time that it names a value."""
    users: dict[str, dict[Value, list[str]]] = defaultdict(lambda: defaultdict(list))
    lists: dict[int, list[list[str]]] = {}
    for rule in rules:
        for condition in rule.conditions:
            # Rules share their condition objects, so each is read once.
            if (targets := lists.get(id(condition))) is None:
                targets = lists[id(condition)] = [users[condition.attribute][v] for v in _named(condition)]
            for keys in targets:
                keys.append(rule.key)
        for conclusion in rule.conclusions:
            users[conclusion.attribute][conclusion.value].append(rule.key)
    return users


def _named(condition: Condition) -> Iterable[Value]:
    if isinstance(condition, InRange):
        return {end for interval in condition.intervals for end in interval[:2] if isfinite(end)}
    return () if isinstance(condition, Missing) else condition.values


def _oddities(base: RuleBase, name: str, uses: Mapping[Value, int]) -> dict[Value, Oddity]:
    """One for each doubtful value. Later ones say more, and replace earlier ones."""
    attribute = base.attributes[name]
    if attribute.kind is Kind.NUMERIC:
        uses = cast(Mapping[Value, int], _numbers(uses))
    outside = undeclared(attribute, uses, compared=bool(base.usage.forms[name, "range"]))
    found = {} if attribute.values or attribute.kind is Kind.BOOLEAN else lone_values(name, uses)
    if attribute.kind is Kind.NUMERIC and not attribute.values:
        found |= odd_numbers(name, cast(Mapping[float, int], uses))
    for value, oddity in outside.items():
        found[value] = oddity._replace(right=found[value].right) if value in found else oddity
    if attribute.kind is Kind.SYMBOLIC:
        words, declared = cast(Mapping[str, int], uses), cast(tuple[str, ...], attribute.values)
        for word, spelling in misspellings(words, declared).items():
            found[word] = spelling.oddity(word, words, f"{shown(name)} = ")
    return found


def _numbers(uses: Mapping[Value, int]) -> dict[float, int]:
    """2.5 and 2.50 are one number, and a message must not depend on which was seen first."""
    return {number if type(number) is int else float(number): count for number, count in uses.items()}


def _about_names(index: RuleIndex) -> Iterator[tuple[str, Reason]]:
    base = index.base
    uses = base.usage.tested + base.usage.concluded
    for name, spelling in sorted(misspellings(uses).items()):
        users, others = (index.testing(each) | index.concluding(each) for each in (name, spelling.right))
        # A name that is declared, or stands beside the other in one rule, is meant.
        if spelling.only_case or not (base.attributes[name].is_declared or users & others):
            oddity = spelling.oddity(name, uses, "The attribute ")
            for rule, reason in _carried(index, index.rules(users), name, oddity):
                fix = Fix(_change(name, spelling.right), with_name(rule, name, spelling.right))
                yield rule.key, replace(reason, fix=fix)


def _carried(index: RuleIndex, rules: list[Rule], name: str, oddity: Oddity) -> Iterator[tuple[Rule, Reason]]:
    """What many rules share is said once, on one of them."""
    if len(rules) > NAMED:
        more = rule_count(len(rules) - 1, "other ")
        oddity = oddity._replace(message=f"{oddity.message} The same goes for {more}.")
        rules = [min(rules, key=index.order)]
    for rule in rules:
        yield rule, oddity.reason(name)


def _change(wrong: Value, right: Value) -> str:
    return f"Change {shown(wrong)} to {shown(right)}"
