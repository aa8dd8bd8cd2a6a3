"""The Python source of one function that evaluates an expression, or a part of one."""

import re
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from kbstore.errors import InputError
from kbstore.feel.compiler.lookups import FACTS, Code, constant, stored
from kbstore.feel.runtime.arithmetic import calculate, minus
from kbstore.feel.runtime.comparing import compare, satisfies
from kbstore.feel.runtime.members import has_member, member
from kbstore.feel.runtime.python import CALLER
from kbstore.feel.runtime.run import HOLDERS, SIZED, Run
from kbstore.feel.runtime.values import FAULTS, Range, Value, explained
from kbstore.generating import Script

VARIES = object()


def _begin(now: datetime) -> Run:
    run = CALLER.get() or Run()
    run.clock = run.clock or now
    return run


_HELPERS: dict[str, Any] = {
    **{each.__name__: each for each in (calculate, compare, has_member, member, minus, satisfies, stored)},
    **{each.__name__: each for each in (type, len, str, dict, Decimal, Range, Run, explained)},
    "SIZED": SIZED,
    "HOLDERS": HOLDERS,
    "FAULTS": (*FAULTS, InputError),
    "begin": _begin,
    "caller": CALLER.get,
}


class Term(NamedTuple):
    """A term is a Python expression that can stand as an operand."""

    text: str
    value: Value = VARIES
    """This is its value, if that is known before it runs."""

    def __str__(self) -> str:
        return self.text

    @property
    def is_constant(self) -> bool:
        return self.value is not VARIES


class Source(Script):
    """Its terms may use the `frame`, the `run`, and the `facts` that the frame holds."""

    def __init__(self) -> None:
        super().__init__(_HELPERS)
        self._variables = 0

    def constant(self, value: Any) -> Term:
        return Term(self.bind(value), value)

    def running(self, code: Code) -> Term:
        return Term(f"{self.bind(code)}(frame, run)")

    def twice(self, term: Term) -> tuple[Term, Term]:
        """Return a term that works a value out, and one that repeats the value once the first has run."""
        if term.text.isidentifier():
            return term, term
        self._variables += 1
        return Term(f"(v{self._variables} := {term})"), Term(f"v{self._variables}")

    def function(self, result: Term) -> Code:
        if result.is_constant:
            return constant(result.value)
        if result.text == "k0(frame, run)":
            only: Code = self.objects["k0"]
            return only
        return self.define(
            "frame, run", [f"facts = frame[{FACTS}]"] * ("facts" in result.text) + [f"return {result}"]
        )

    def entry(self, result: Term, refusal: Callable[[InputError], Exception]) -> Callable[..., Value]:
        """Return a function of the facts and the clock. Most evaluations spend nothing, and never start a run."""
        run = "(run or (run := begin(now) if now else caller() or Run()))"
        lines = [
            "run = None",
            *[f"frame = {{{FACTS}: facts}}"] * ("frame" in result.text),
            "try:",
            " value = " + re.sub(r"\brun\b", run, result.text),
            f" if type(value) in HOLDERS: {run}.weigh(value)",
            f"except FAULTS as fault: raise {self.bind(refusal)}(explained(fault)) from None",
            "return value",
        ]
        return self.define("facts, now", lines)
