"""This module runs cases, and says how the answers differ from those that were expected."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from kbstore.cases.case import Case, spelt
from kbstore.cases.reading import spread
from kbstore.errors import InputError
from kbstore.inference import Engine, Result, Status
from kbstore.inference.explanations import Explanation
from kbstore.inference.facts import Values
from kbstore.inference.network import Network
from kbstore.progress import Progress, silent
from kbstore.rules import Policy, Rule, quote
from kbstore.rules.boxes import plain
from kbstore.rules.values import jsonable

WRONG, UNFIT = "wrong", "unfit"
_NO_DECISION = Status.NO_RULE, Status.FACTS_MISSING
_ORDERED = Policy.RULE_ORDER, Policy.OUTPUT_ORDER


@dataclass(frozen=True)
class Failure:
    """One attribute of a case does not get its expected answer.

    A test that expects no decision passes with the status `no rule` or `facts missing`. A conflict, a contested
    answer and an `unsupported` one always fail.
    """

    case: Case
    """This is the case that fails."""
    attribute: str
    """This attribute is not as expected."""
    got: Values
    """The rules gave these values."""
    status: str
    """This is `wrong`, the status of an undecided answer, or `unfit` if the case no longer fits the base."""
    engine: Engine = field(repr=False, compare=False)
    cause: str = ""
    """This says why a case is unfit."""

    @property
    def expected(self) -> Values:
        """The case expects these values."""
        return self.case.expected[self.attribute]

    @property
    def message(self) -> str:
        """This says in words what was expected, and what came instead."""
        wanted = f"be {spelt(self.expected)}" if self.expected else "have no decision"
        found = f"is {spelt(self.got)}" if self.status == WRONG else f"is undecided ({self.status})"
        return f"{quote(self.attribute)} should {wanted}, but {self.cause or found}"

    @cached_property
    def proof(self) -> Explanation:
        """This proves the wrong answer, or says what stands in the way of the right one."""
        if self.status == UNFIT:
            return Explanation(())
        result, name = answer(self.engine, self.case), self.attribute
        wanted = result.network.read(name, self.expected)
        lacking = [value for value in wanted if value not in self.got]
        if lacking and all(value in wanted for value in self.got):
            return result.why_not((name, lacking[0]))
        return result.how(name)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """These rules are responsible, the most direct first. Those that were read from a file have a `line`."""
        return tuple(map(self.engine.base.rule, self.proof.rules))

    def to_json(self) -> dict[str, Any]:
        return {
            "case": self.case.to_json(),
            "attribute": self.attribute,
            "expected": jsonable(self.expected),
            "got": jsonable(self.got),
            "status": self.status,
            "message": self.message,
            "rules": [{"rule": rule.key, "line": rule.line} for rule in self.rules],
            "proof": self.proof.to_json(),
        }


@dataclass(frozen=True)
class TestReport:
    """A report holds the cases that were run, and each answer that was not as expected."""

    __test__ = False  # Or pytest would take it for a class of tests.

    cases: Sequence[Case] = field(repr=False)
    """These cases were run."""
    failures: tuple[Failure, ...]
    """There is one for each answer that was not as expected."""
    unreached: tuple[Rule, ...] = field(repr=False)
    """These rules fire in none of the cases."""

    @property
    def passed(self) -> bool:
        """This is true if every answer was as expected."""
        return not self.failures

    @property
    def failed(self) -> list[Case]:
        """These cases have a failure."""
        return cases_of(self.failures)

    def __bool__(self) -> bool:
        return self.passed

    def to_json(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "tests": len(self.cases),
            "failed": len(self.failed),
            "failures": [failure.to_json() for failure in self.failures],
            "unreached": [rule.key for rule in self.unreached],
        }


def run(engine: Engine, cases: Sequence[Case], progress: Progress = silent) -> TestReport:
    failures: list[Failure] = []
    fired = 0
    for done, case in enumerate(cases):
        if not done % 1000:
            progress("Running the cases", done, len(cases))
        result, found = judged(engine, case)
        failures += found
        fired |= result.outcome[2] if result else 0
    index = engine.network.index
    return TestReport(cases, tuple(failures), tuple(rule for _, rule in index.rules(index.live & ~fired)))


def judged(engine: Engine, case: Case) -> tuple[Result | None, list[Failure]]:
    """Return the result of a case, unless its facts no longer fit the base, and its failures."""
    try:
        result = answer(engine, case)
    except InputError as error:
        cause = f"its facts no longer fit: {error.cause}"
        return None, [Failure(case, name, (), UNFIT, engine, cause) for name in case.expected]
    return result, list(_failures(engine, case, result))


def answer(engine: Engine, case: Case) -> Result:
    """Facts about attributes that the base has lost are left out, since no rule can depend on them."""
    facts, attributes = case.facts, engine.base.attributes
    if not facts.keys() <= attributes.keys():
        facts = {name: value for name, value in spread(engine.network, facts).items() if name in attributes}
    return engine.infer(facts, now=case.now)


def decided(result: Result, name: str) -> Values | None:
    """Return the answer that a test could expect: some values, none, or None for a conflict and the like."""
    if name in result.values and not (result.outcome[1] or result.unsupported):
        return result.known(name)  # Other statuses take far longer to work out.
    status = result.status.get(name, Status.NO_RULE)
    if status in _NO_DECISION:
        return ()
    return result.known(name) if status is Status.DECIDED else None


def cases_of(failures: Iterable[Failure]) -> list[Case]:
    return list({id(failure.case): failure.case for failure in failures}.values())


def _failures(engine: Engine, case: Case, result: Result) -> Iterator[Failure]:
    network = engine.network
    for name, expected in case.expected.items():
        if name not in network.decision:
            if expected:
                yield Failure(case, name, (), UNFIT, engine, "no rule concludes it any more")
            continue
        got = decided(result, name)
        try:
            if got is not None and _agree(network, name, expected, got):
                continue
        except InputError as error:
            yield Failure(case, name, got or (), UNFIT, engine, f"that no longer fits: {error.cause}")
        else:
            yield Failure(case, name, result.known(name), WRONG if got else str(result.status[name]), engine)


def _agree(network: Network, name: str, expected: Values, got: Values) -> bool:
    """The expected values are read again if they differ, as their attribute may have changed its kind."""
    ordered = network.decision[name].policy in _ORDERED
    return _same(expected, got, ordered) or _same(
        [value for each in expected for value in network.read(name, (each,))], got, ordered
    )


def _same(expected: Sequence[Any], got: Values, ordered: bool) -> bool:
    # Python takes true for 1.
    first, second = ([(isinstance(v, bool), plain(v)) for v in side] for side in (expected, got))
    return first == second or (
        not ordered and all(v in second for v in first) and all(v in first for v in second)
    )
