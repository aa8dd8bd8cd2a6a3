"""This module finds the passing tests that a change breaks, running only those that it can affect."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from kbstore.cases.case import Case
from kbstore.cases.judging import Failure, cases_of, judged
from kbstore.errors import BrokenTestsError, InputError
from kbstore.inference import Engine
from kbstore.inference.bitsets import mask_of
from kbstore.inference.facts import Values
from kbstore.inference.network import Network
from kbstore.rules import Difference, Rule

_SHOWN = 10


def broken(old: Engine, new: Engine, changes: Difference, tests: Sequence[Case]) -> tuple[Failure, ...]:
    """Return the failures, under the new rules, of the tests that pass under the old."""
    failures = []
    for test in affected(old.network, new.network, changes, tests):
        if (found := judged(new, test)[1]) and not judged(old, test)[1]:
            failures += found
    return tuple(failures)


def refusal(failures: Sequence[Failure]) -> BrokenTestsError:
    count = len(cases_of(failures))
    lines = [f"this change breaks {count:,} passing test{'s' * (count > 1)}, so it was not saved"]
    lines += [
        f"  {each.case.label}: {each.message}, for {each.case.facts_text}" for each in failures[:_SHOWN]
    ]
    lines += [f"  and {len(failures) - _SHOWN:,} more"] * (len(failures) > _SHOWN)
    lines.append("If the new answers are right, save it with --accept (accept=True in Python).")
    return BrokenTestsError("\n".join(lines), failures)


def affected(old: Network, new: Network, changes: Difference, tests: Sequence[Case]) -> Iterator[Case]:
    """Leave out each test that checks nothing downstream of the changed rules, or whose inputs rule them all out."""
    if changes.attributes or changes.reordered or _shape(old) != _shape(new):
        yield from tests
        return
    rules = *changes.outgoing, *changes.incoming
    concluded = {conclusion.attribute for rule in rules for conclusion in rule.conclusions}
    downstream: set[str] = set()
    for stratum in new.whole.strata:
        if not (concluded.isdisjoint(stratum.names) and downstream.isdisjoint(new.tested_by(stratum))):
            downstream.update(stratum.names)
    touched = {part.attribute for rule in rules for part in rule.parts} - set(new.base.computed)
    inputs = touched.intersection(new.base.inputs)
    before, after = _mask(old, changes.outgoing), _mask(new, changes.incoming)

    @lru_cache(None, typed=True)
    def effect(name: str, given: Any) -> tuple[int, int] | None:
        """Give the changed rules that a value allows, before and after, unless it is now read differently."""
        if (values := _read(old, name, given)) is None or values != _read(new, name, given):
            return None
        if name not in inputs:
            return before, after
        return old.allowing(before, name, values), new.allowing(after, name, values)

    def is_affected(test: Case) -> bool:
        if not test.facts.keys() <= new.base.attributes.keys():
            return True  # Its facts may be spread over other attributes.
        was, now = before, after
        for name in touched:
            if new.plan and name not in test.facts and "." in name:
                return True  # It may be a part of another fact.
            allowed = effect(name, test.facts.get(name))
            if allowed is None or (name in test.expected and effect(name, test.expected[name]) is None):
                return True
            was, now = was & allowed[0], now & allowed[1]
        return bool(was or now) and not downstream.isdisjoint(test.expected)

    yield from filter(is_affected, tests)


def _shape(network: Network) -> object:
    """A rule can alter these, and through them an answer, without firing."""
    return network.needs, network.base.strata, network.base.usage.concluded.keys(), network.base.reads


def _mask(network: Network, rules: Sequence[Rule]) -> int:
    return mask_of([network.index.slots[rule.key] for rule in rules])


def _read(network: Network, name: str, given: Any) -> Values | None:
    try:
        return network.read(name, given)
    except InputError:
        return None
