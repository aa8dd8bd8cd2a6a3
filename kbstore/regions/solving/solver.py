"""The solver answers questions about rules with a case that the engine confirms, with proof, or with a doubt."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from kbstore import feel
from kbstore.errors import KBStoreError
from kbstore.feel import tree
from kbstore.feel.reads import path_of
from kbstore.inference.network import Network
from kbstore.inference.result import Result
from kbstore.regions.solving.chains import Chains
from kbstore.regions.solving.consistency import is_consistent
from kbstore.regions.solving.goals import ALWAYS, Atom, Goals, either, every, terms_of
from kbstore.regions.solving.moves import Move, Solve
from kbstore.regions.solving.names import Facts, Names, nested, variables
from kbstore.regions.solving.repair import Repair
from kbstore.regions.solving.search import Search
from kbstore.regions.solving.translation import Translation
from kbstore.rules import Condition, Policy, Rule, RuleBase, Value
from kbstore.rules.values import jsonable

_STEPS = 400
_PAIR = 0.1
"""Comparing two rules whose ways are known costs so much of a step."""
_BRANCHES = 8
_ATTEMPTS = 3


class Answer(NamedTuple):
    case: dict[str, Any] | None = None
    """It holds inputs only, as JSON does."""
    result: Result | None = None
    is_impossible: bool = False


class Solver:
    """It asks for the network of the base only when it has a case to confirm."""

    def __init__(self, base: RuleBase, network: Callable[[], Network]) -> None:
        self._base, self._network = base, network
        self._names = Names(base)
        self._translation = Translation(self._names)
        self._chains, self._declarations = (
            Chains(self._names, self._translation, each) for each in (True, False)
        )
        self._firing: dict[str, list[tuple[Atom, ...]] | None] = {}
        self._apart: dict[frozenset[str], bool] = {}
        self._clashes: dict[tuple[str, ...], Answer] = {}
        self.spent = 0.0
        """It has taken so many steps in all."""

    def is_apart(self, first: Rule, second: Rule) -> bool:
        """Say whether evidently no case fires both. Apart from `definitions`, that depends on no third rule."""
        if (key := frozenset((first.premise_signature, second.premise_signature))) not in self._apart:
            self.spent += _PAIR
            ours, theirs = self._ways(first), self._ways(second)
            if ours is None or theirs is None:
                rules = sorted((first, second), key=lambda rule: rule.premise_signature)
                search = Search(self._declarations, _STEPS // 4)
                found = next(search.branches(every(map(self._translation.fires, rules))), None)
                self._apart[key] = found is None and search.steps >= 0
            else:
                self._apart[key] = not any(is_consistent(a + b, b) for a in ours for b in theirs)
        return self._apart[key]

    def _ways(self, rule: Rule) -> list[tuple[Atom, ...]] | None:
        """Return all the ways in which a rule fires, if they are few."""
        if (key := rule.premise_signature) not in self._firing:
            search = Search(self._declarations, _STEPS // 4)
            ways = list(islice(search.branches(self._translation.fires(rule)), _BRANCHES))
            self._firing[key] = ways if len(ways) < _BRANCHES and search.steps >= 0 else None
        return self._firing[key]

    def clash(self, first: Rule, second: Rule, name: str) -> Answer:
        """Look for a case in which two rules, or two conclusions of one, put an attribute in conflict."""
        if self.is_apart(first, second):
            return Answer(is_impossible=True)
        first, second = sorted((first, second), key=lambda rule: (rule.signature, rule.key))

        def shows(result: Result) -> bool:
            if name not in result.outcome[1] or name not in result.conflicts:
                return False
            return {first.key, second.key} <= {
                key for keys in result.conflicts[name].sides.values() for key in keys
            }

        if (key := (first.key, second.key, name)) not in self._clashes:
            goals = every(map(self._translation.fires, (first, second))) + self._differing(
                first, second, name
            )
            self._clashes[key] = self.answer(goals + self._chains.unbeaten(first, name), name, shows, {})
        return self._clashes[key]

    def firing(self, rule: Rule, usual: Facts) -> Answer:
        """Look for a case that fires a rule. The usual facts fill in what it leaves open."""
        name = rule.conclusions[0].attribute
        return self.answer(
            self._translation.fires(rule), name, lambda result: rule.key in result.fired, usual
        )

    def undecided(self, conditions: Sequence[Condition], name: str, usual: Facts) -> Answer:
        """Look for a case that passes some tests and leaves an attribute without a value."""

        def shows(result: Result) -> bool:
            is_left = not (result.known(name) or name in result.unsupported or name in result.withheld)
            return is_left and all(test.holds(result.known(test.attribute)) for test in conditions)

        return self.answer(self.meeting(conditions), name, shows, usual)

    def passing(self, conditions: Sequence[Condition], name: str, wanted: Callable[[Result], bool]) -> Answer:
        """Look for a case that passes some tests which bear on an attribute, and whose result is wanted."""

        def shows(result: Result) -> bool:
            return all(test.holds(result.known(test.attribute)) for test in conditions) and wanted(result)

        return self.answer(self.meeting(conditions), name, shows, {})

    def meeting(self, conditions: Iterable[Condition]) -> Goals:
        """Return the goals of a case that passes some tests."""
        return every(self._translation.test(test, True) for test in conditions)

    def unequal(self, first: Value, second: Value) -> Goals:
        """Return the goals of a case in which two concluded values, or expressions, differ."""
        return self._translation.compare(self._names.offered(first), "!=", self._names.offered(second))

    def _differing(self, first: Rule, second: Rule, name: str) -> Goals:
        if self._base.attributes[name].policy is Policy.UNIQUE and first.key != second.key:
            return ALWAYS
        ours, theirs = (
            [self._names.offered(c.value) for c in rule.conclusions if c.attribute == name]
            for rule in (first, second)
        )
        return either(self._translation.compare(a, "!=", b) for a in ours for b in theirs if a != b)

    def answer(self, goals: Goals, name: str, shows: Callable[[Result], bool], usual: Facts) -> Answer:
        """Look for a case that meets some goals, and whose result for an attribute shows what is wanted."""
        network = self._network()
        search, scope = Search(self._chains, _STEPS), network.scope(name)
        goals += self._required
        tried = []
        try:
            for atoms, attempt in _attempts(islice(search.branches(goals), _BRANCHES)):
                search.steps -= len(atoms)
                case = self._case(Repair(self._names, atoms, attempt, self._inner).facts({}), usual)
                if case in tried:
                    continue
                tried.append(case)
                try:
                    result = Result.of(network, case, scope)
                except KBStoreError:  # The base does not take such facts.
                    continue
                if shows(result):
                    return Answer(case, result)
                if any(map(self._is_opaque, atoms)):
                    break
            return Answer(is_impossible=not tried and search.steps >= 0)
        finally:
            self.spent += _STEPS - search.steps

    @cached_property
    def _required(self) -> Goals:
        return every(self._translation.known(tree.Name(name)) for name in self._base.required)

    def _is_opaque(self, atom: Atom) -> bool:
        return any(
            name.startswith(("{opaque ", "{invalid ")) for term in terms_of(atom) for name in variables(term)
        )

    def _case(self, facts: Facts, usual: Facts) -> dict[str, Any]:
        base, whole = self._base, nested(facts)
        given = {self._names.owner(name) for name in facts} - {None, *base.usage.concluded, *base.computed}
        case = {**usual, **{name: feel.to_python(whole.get(name)) for name in filter(None, given)}}
        return {name: jsonable(case[name]) for name in sorted(case) if case[name] is not None}

    def _inner(self, outer: Facts) -> Solve:
        """Solve the body of a loop or a filter like a goal of its own, with its item as a variable."""

        def solve(body: tree.Node, truth: bool, item: str) -> Move | None:
            body = _flattened(body, item)
            for atoms in islice(
                Search(self._chains, _STEPS // 4).branches(self._translation.gives(body, truth)), 1
            ):
                facts = Repair(self._names, atoms, 0, self._inner).facts({})
                own = {name: facts.pop(name) for name in list(facts) if not self._names.owner(name)}
                # In a filter, a name that the base lacks is an entry of the item.
                return facts | {item: nested(own).get(item, own)} if item else facts
            return None

        return solve


def _attempts(branches: Iterable[tuple[Atom, ...]]) -> Iterator[tuple[tuple[Atom, ...], int]]:
    """Try each branch with the plainest values, and then the first two again with others."""
    seen = []
    for atoms in branches:
        seen.append(atoms)
        yield atoms, 0
    yield from ((atoms, attempt) for attempt in range(1, _ATTEMPTS + 1) for atoms in seen[:2])


def _flattened(node: tree.Node, item: str) -> tree.Node:
    if (path := path_of(node)) and path[0] == item:
        return tree.Name(".".join(path))
    return tree.rebuild(node, lambda part: _flattened(part, item))
