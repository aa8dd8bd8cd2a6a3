"""The Python source of one function that evaluates an expression, or a part of one."""

import re
from collections.abc import Callable, Iterable, Iterator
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
FEW_ITEMS = 32
"""With fewer items than this, it costs no steps to search a list for a text, or to hand over a flat list or context."""


def _begin(now: datetime) -> Run:
    run = CALLER.get() or Run()
    run.clock = run.clock or now
    return run


HELPERS: dict[str, Any] = {
    each.__name__: each
    for each in (
        *(type, len, map, min, max, str, bool, list, dict, Decimal, Range, Run),
        *(calculate, compare, explained, has_member, member, minus, satisfies, stored),
    )
}
HELPERS |= {
    "SIZED": SIZED,
    "HOLDERS": HOLDERS,
    "FAULTS": (*FAULTS, InputError),
    "begin": _begin,
    "caller": CALLER.get,
}
"""The source of an expression uses these names."""


class Term(NamedTuple):
    """A term is a Python expression that can stand as an operand."""

    text: str
    value: Value = VARIES
    """This is its value, if that is known before it runs."""
    likely: type | None = None
    """This is the type that it most likely has. If there is one, the value is surely no list, context or range."""

    def __str__(self) -> str:
        return self.text

    @property
    def is_constant(self) -> bool:
        return self.value is not VARIES


def listed(terms: Iterable[object]) -> str:
    return ", ".join(map(str, terms))


class Source:
    """Its terms may use the `frame`, the `run`, and the facts that are `known` as FEEL values."""

    def __init__(self, script: Script | None = None) -> None:
        self._script = script or Script(HELPERS)
        self.bind = self._script.bind
        self._variables = 0

    def constant(self, value: Any) -> Term:
        return Term(self.bind(value), value, None if type(value) in HOLDERS else type(value))

    def running(self, code: Code) -> Term:
        return Term(f"{self.bind(code)}(frame, run)")

    def twice(self, term: Term) -> tuple[Term, Term]:
        """Return a term that works a value out, and one that repeats the value once the first has run."""
        if term.text.isidentifier():
            return term, term
        self._variables += 1
        name = f"v{self._variables}"
        return term._replace(text=f"({name} := {term})"), term._replace(text=name)

    def function(self, result: Term) -> Code:
        if result.is_constant:
            return constant(result.value)
        if result.text == "k0(frame, run)":
            only: Code = self._script.objects["k0"]
            return only
        start = [f"known = frame[{FACTS}]"] * ("known" in result.text)
        return self._script.define("frame, run", [*start, f"return {result}"])

    def statements(self, term: Term, refusal: Callable[[InputError], Exception]) -> Iterator[str]:
        """Write what sets `result` from `known` and `now`. Most evaluations spend nothing, and never start a run."""
        if term.is_constant:
            yield f"result = {term}"
            return
        run = "(run or (run := begin(now) if now else caller() or Run()))"
        yield "try:"
        yield " run = None" + f"; frame = {{{FACTS}: known}}" * ("frame" in term.text)
        yield " result = " + re.sub(r"\brun\b", run, term.text)
        if not term.likely:
            parts = "result.values() if type(result) is dict else result"
            is_flat = f"HOLDERS.isdisjoint(map(type, {parts}))"
            is_slight = f"type(result) is not Range and len(result) < {FEW_ITEMS} and {is_flat}"
            yield f" if type(result) in HOLDERS and not ({is_slight}): {run}.weigh(result)"
        yield f"except FAULTS as fault: raise {self.bind(refusal)}(explained(fault)) from None"
