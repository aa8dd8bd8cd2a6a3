"""The Python source of one function, made of fixed templates and numbered names alone.

Whatever an expression holds, be it a text, a number or a name, reaches the function as an object that is bound to
such a name. So a user's text never becomes code, and expressions of one shape share their compiled form.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from kbstore.feel.compiler.lookups import FACTS, Code, constant
from kbstore.feel.runtime.arithmetic import calculate, minus
from kbstore.feel.runtime.comparing import compare, satisfies
from kbstore.feel.runtime.members import has_member, member
from kbstore.feel.runtime.run import SIZED
from kbstore.feel.runtime.values import Range, Value

VARIES = object()
_HELPERS = {each.__name__: each for each in (calculate, compare, has_member, member, minus, satisfies)}
_GLOBALS = {"__builtins__": {"type": type, "len": len, "str": str, "dict": dict}, **_HELPERS}
_GLOBALS |= {"Decimal": Decimal, "Range": Range, "SIZED": SIZED}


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


class Source:
    """A source gives out the names of one function, which takes a `frame` and a `run`."""

    def __init__(self) -> None:
        self._objects: list[Any] = []
        self._variables = 0
        self._reads_facts = False

    def constant(self, value: Any) -> Term:
        self._objects.append(value)
        return Term(f"k{len(self._objects) - 1}", value)

    def running(self, code: Code) -> Term:
        return Term(f"{self.constant(code)}(frame, run)")

    def fact(self, name: str) -> Term:
        """Read a fact that is a FEEL value already."""
        self._reads_facts = True
        return Term(f"facts.get({self.constant(name)})")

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
            only: Code = self._objects[0]
            return only
        start = f"facts = frame[{FACTS}]; " * self._reads_facts
        return _maker(len(self._objects), f"{start}return {result}")(*self._objects)


@lru_cache(maxsize=2**12)
def _maker(count: int, body: str) -> Callable[..., Code]:
    names = ", ".join(f"k{number}" for number in range(count))
    made: dict[str, Callable[..., Code]] = {}
    text = f"def make({names}):\n def expression(frame, run): {body}\n return expression"
    exec(compile(text, "<expression>", "exec"), _GLOBALS, made)
    return made["make"]
