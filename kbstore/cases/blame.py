"""This module says which rules take part in the right and the wrong answers of one case."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from enum import StrEnum
from typing import NamedTuple

from kbstore.cases.case import TEST, Case
from kbstore.cases.judging import UNFIT, Failure, judged
from kbstore.inference import Engine, Result, Status
from kbstore.inference.bitsets import without
from kbstore.inference.facts import Values
from kbstore.rules import Condition, Policy, Rule, Value
from kbstore.rules.conditions import by_attribute

Accepts = Callable[[Value], bool]

_NEAR = 50
"""Where more rules than this nearly give an answer, that says nothing about any of them."""


class Symptom(StrEnum):
    """Each way to fail has its own usual rate, since a wrong label causes the first but hardly the others."""

    WRONG = "wrong"
    CONFLICT = "conflict"
    UNDECIDED = "undecided"


class Charge(NamedTuple):
    """A charge is one way in which a rule may have caused a failure."""

    key: str
    symptom: Symptom
    obstacle: str = ""
    """The rule would have helped but for its test on this attribute. If there is none, the rule fired."""


class Trace(NamedTuple):
    """A trace is what one case says about the rules."""

    case: Case
    credited: tuple[str, ...] = ()
    """These rules led to a right answer, and to no wrong one."""
    charges: frozenset[Charge] = frozenset()
    symptoms: frozenset[Symptom] = frozenset()
    complaint: str = ""
    known: Mapping[str, Values] | None = None
    """A failing case keeps its values, which tell whether an edited rule comes near to firing."""
    passed: bool = False
    """A case that no longer fits the base has neither passed nor any symptom."""

    def is_near(self, rule: Rule) -> bool:
        if (known := self.known) is None:
            return False
        return len({c.attribute for c in rule.conditions if not c.holds(known.get(c.attribute, ()))}) <= 1


def trace(engine: Engine, case: Case) -> Trace:
    result, failures = judged(engine, case)
    if result is None or any(failure.status == UNFIT for failure in failures):
        return Trace(case)
    inquiry = _Inquiry(result, case, failures)
    credited = {key for name in inquiry.right for key in inquiry.behind(name, set())}
    if not failures:
        return Trace(case, tuple(credited), passed=True)
    first = [failure for failure in failures if not inquiry.follows_another(failure)]
    charges = frozenset(charge for failure in first for charge in inquiry.charges(failure))
    credited |= {key for failure in first for key in inquiry.partly_right(failure)}
    credited -= {charge.key for charge in charges}
    symptoms = frozenset(map(inquiry.symptom, first))
    return Trace(case, tuple(credited), charges, symptoms, _complaint(first[0]), inquiry.known())


def _complaint(failure: Failure) -> str:
    """Whether more facts could decide a case depends on rules that are far from firing, so that is left out."""
    return failure.message.removesuffix(f" ({Status.NO_RULE})").removesuffix(f" ({Status.FACTS_MISSING})")


class _Inquiry:
    def __init__(self, result: Result, case: Case, failures: list[Failure]) -> None:
        self._result, self._network, self._case = result, result.network, case
        self._failed = {failure.attribute for failure in failures}
        self.right = (case.expected.keys() & self._network.decision.keys()) - self._failed

    def known(self) -> dict[str, Values]:
        network = self._network
        outputs = {name for failed in self._failed for name in network.scope(failed).outputs}
        return {name: self._result.known(name) for output in outputs for name in network.needs[output]}

    def follows_another(self, failure: Failure) -> bool:
        """A wrong answer that rests on another wrong answer is no further evidence."""
        name, scope = failure.attribute, self._network.scope
        return any(name not in scope(other).outputs for other in self._failed & {*scope(name).outputs})

    def symptom(self, failure: Failure) -> Symptom:
        if failure.status in (Status.CONFLICT, Status.CONTESTED):
            return Symptom.CONFLICT
        collects = self._network.decision[failure.attribute].policy.collects
        is_short = collects and set(failure.got) < set(failure.expected)
        return Symptom.WRONG if failure.got and not is_short else Symptom.UNDECIDED

    def behind(self, name: str, trusted: Set[str], only: Accepts | None = None) -> set[str]:
        """Return the rules that won an attribute, or `only` some of its values, and the rules that fed those."""
        network, found = self._network, set()
        waiting = [(name, rule) for rule in self._winners(name, only)]
        while waiting:
            name, rule = waiting.pop()
            if (name, rule.key) in found:
                continue
            found.add((name, rule.key))
            for needed in network.needs[name].keys() & network.decision.keys() - trusted:
                if network.using(needed) >> network.index.slots[rule.key] & 1:
                    # Of collected values, only those that the rule asks for play a part.
                    tests = [c for c in rule.conditions if c.attribute == needed]
                    asked = _accepts(tests) if tests and network.decision[needed].policy.collects else None
                    waiting += [(needed, feeder) for feeder in self._winners(needed, asked)]
        return {key for _, key in found}

    def _winners(self, name: str, only: Accepts | None) -> list[Rule]:
        decision = self._network.decision[name]
        if decision.overridable and name in self._case.facts:
            return []
        hits = decision.winners(decision.hits(self._result.outcome[2]))
        return [hit.rule for hit in hits if name in hit.row and (only is None or only(hit.row[name]))]

    def _wanted(self, failure: Failure) -> list[Value]:
        return [
            value for each in failure.expected for value in self._network.read(failure.attribute, (each,))
        ]

    def partly_right(self, failure: Failure) -> set[str]:
        """Return the rules that gave an expected value, though others spoilt the answer."""
        return self.behind(failure.attribute, set(), self._wanted(failure).__contains__)

    def charges(self, failure: Failure) -> Iterator[Charge]:
        name, symptom = failure.attribute, self.symptom(failure)
        wanted = self._wanted(failure)
        lacking = [value for value in wanted if value not in failure.got]
        policy = self._network.decision[name].policy
        # Where the right values are all there, the fault is in their order, an overlap or a contest before them.
        is_joint = policy.aggregates or (not lacking and set(failure.got) <= set(wanted))
        only = None if is_joint else lambda value: value not in wanted
        yield from (Charge(key, symptom) for key in self.behind(name, self.right, only))
        # Some rule is near to every wrong label, so a record counts against one only if it is undecided.
        could_win = policy not in (Policy.CONFLICT, Policy.UNIQUE) or not self._fired_for(name)
        if symptom is Symptom.UNDECIDED or (self._case.kind == TEST and could_win):
            helps = (lambda _: True) if policy.aggregates else lacking.__contains__
            yield from self._nearly(name, helps, symptom, set())

    def _fired_for(self, name: str) -> int:
        return self._result.outcome[2] & self._network.concluding([name])

    def _nearly(
        self, name: str, helps: Accepts, symptom: Symptom, seen: set[tuple[Condition, ...]]
    ) -> Iterator[Charge]:
        """Charge the rules that one attribute keeps from giving a helpful value, and the rules behind that."""
        network, index, known = self._network, self._network.index, self._result.known
        once = twice = 0
        rejected = {n: index.rejected(n, known(n), known(n)) for n in network.needs[name]}
        for mask in rejected.values():
            once, twice = once | mask, twice | (once & mask)
        offered = index.offered(name, without(once, twice))
        near = {slot: rule for v, mask in offered.items() if helps(v) for slot, rule in index.rules(mask)}
        for slot, rule in near.items() if len(near) <= _NEAR else ():
            obstacle = next(other for other, mask in rejected.items() if mask >> slot & 1)
            if known(obstacle):  # A fact that the case lacks is no fault of the rule.
                yield Charge(rule.key, symptom, obstacle)
            if obstacle in network.decision and obstacle not in self.right:
                if (tests := by_attribute(rule.conditions)[obstacle]) in seen:
                    continue
                seen.add(tests)
                if not network.decision[obstacle].policy.collects:
                    yield from (Charge(key, symptom) for key in self.behind(obstacle, self.right))
                yield from self._nearly(obstacle, _accepts(tests), symptom, seen)


def _accepts(tests: Sequence[Condition]) -> Accepts:
    return lambda value: any(test.holds((value,)) for test in tests)
