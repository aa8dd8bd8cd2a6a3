"""How built-in functions are declared, and how a call finds its form and checks its arguments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import DivisionByZero, InvalidOperation
from functools import lru_cache
from typing import NamedTuple, TypeVar

from kbstore.feel.runtime.run import SIZED, Run
from kbstore.feel.runtime.temporal import midnight
from kbstore.feel.runtime.types import CLASSES
from kbstore.feel.runtime.values import Value
from kbstore.generating import Script

Body = TypeVar("Body", bound=Callable[..., Value])
MISMATCH = object()
_UNDEFINED = ValueError, DivisionByZero, InvalidOperation
_HELPERS = {"type": type, "SIZED": SIZED, "UNDEFINED": _UNDEFINED}


class Parameter(NamedTuple):
    name: str
    type_name: str
    kind: type | None  # None takes any value.
    optional: bool
    nullable: bool

    def convert(self, value: Value) -> Value:
        """What stands in for a value of another type, by DMN's conversions."""
        if value is None:
            return None if self.nullable else MISMATCH
        if self.kind is list:
            return [value]
        if type(value) is list and len(value) == 1:
            value = value[0]
        if type(value) is date and self.kind is datetime:
            return midnight(value)
        return value if type(value) is self.kind else MISMATCH


@dataclass(frozen=True, slots=True)
class Form:
    """One signature of a built-in function."""

    parameters: tuple[Parameter, ...]
    result: str
    body: Callable[..., Value]
    gathers: bool  # The last parameter, a list, may also be given as its items.
    takes_run: bool
    steps: int | None
    is_total: bool

    def bind(self, count: int, names: Sequence[str]) -> Callable[[Run, list[Value]], Value] | None:
        """What to call with so many arguments, named or not; None if this form cannot take them."""
        parameters, last = self.parameters, len(self.parameters) - 1
        if names:
            places = {name: place for place, name in enumerate(names)}
            given = [place for place, one in enumerate(parameters) if one.name in places]
            needed = all(one.optional or one.nullable or one.name in places for one in parameters)
            if len(given) != count or not needed:
                return None
            size = max(given[-1] + 1, sum(not one.optional for one in parameters))
            order = [places.get(one.name) for one in parameters[:size]]
            return lambda run, values: self.call(run, [None if at is None else values[at] for at in order])
        if self.gathers and count > last + (last == 0 and parameters[0].name == "list"):
            return lambda run, values: self.call(run, [*values[:last], values[last:]])
        return self.call if sum(not one.optional for one in parameters) <= count <= last + 1 else None

    def call(self, run: Run, values: list[Value]) -> Value:
        """The result, or MISMATCH if an argument is of the wrong type."""
        for place, value in enumerate(values):
            kind = self.parameters[place].kind
            if kind is not type(value) and kind is not None:
                values = [*values[:place], self.parameters[place].convert(value), *values[place + 1 :]]
                if values[place] is MISMATCH:
                    return MISMATCH
            if type(value) in SIZED and self.steps is not None:
                run.weigh(value)
        if self.steps:
            run.spend(self.steps)
        try:
            return self.body(run, *values) if self.takes_run else self.body(*values)
        except _UNDEFINED:
            if self.takes_run:  # It may have called the user's own Python, whose errors are not ours to hide.
                raise
            return None

    def unconverted(self, count: int, general: Callable[..., Value]) -> Callable[..., Value]:
        """Write `call` out for so many arguments of just the right types. It leaves any others to `general`."""
        script, names = Script(_HELPERS), [f"a{place}" for place in range(count)]
        everything = ", ".join(["run", *names])
        lines = [
            f"if type({name}) is not {script.bind(one.kind)}: return {script.bind(general)}({everything})"
            for name, one in zip(names, self.parameters, strict=False)
            if one.kind
        ]
        if self.steps is not None:
            lines += [f"if type({name}) in SIZED: run.weigh({name})" for name in names]
            lines += [f"run.spend({self.steps})"] * bool(self.steps)
        if self.takes_run:
            return script.define(everything, [*lines, f"return {script.bind(self.body)}({everything})"])
        ending = [
            f"try: return {script.bind(self.body)}({', '.join(names)})",
            "except UNDEFINED: return None",
        ]
        return script.define(everything, lines + ending)


BUILT_IN: dict[str, list[Form]] = {}


def builtin(
    signature: str, *, run: bool = False, steps: int | None = 0, total: bool = False
) -> Callable[[Body], Body]:
    """Declare a function by a signature such as `round up|other name(n: number, scale?: number) -> number`.

    A `?` after a name makes the parameter optional, and after a type lets it be null. `*` before the last name
    gathers the arguments into a list. A wrong argument, or a ValueError in a body without `run`, gives null.
    A call costs its `steps` and the size of its arguments; with None, their size is free.
    A `total` body raises no ValueError and costs nothing but the size of its texts, so it is called directly.
    """
    head, result = signature.split(") -> ")
    names, listed = head.split("(")
    parameters = []
    for part in filter(None, listed.split(", ")):
        name, _, kind = part.partition(": ")
        bare = kind.rstrip("?") or "Any"
        parameters.append(Parameter(name.strip("*?"), bare, CLASSES.get(bare), "?" in name, bare != kind))

    def declare(body: Body) -> Body:
        for name in names.split("|"):
            BUILT_IN.setdefault(name, []).append(
                Form(tuple(parameters), result, body, "*" in listed, run, steps, total)
            )
        return body

    return declare


def declare(
    table: dict[str, Callable[..., Value]], *, run: bool = False, steps: int | None = 0, total: bool = False
) -> None:
    for signature, body in table.items():
        builtin(signature, run=run, steps=steps, total=total)(body)


@lru_cache(maxsize=2**10)
def resolve(name: str, count: int, names: tuple[str, ...] = ()) -> tuple[Callable[..., Value], Form | None]:
    """Return what a call of a built-in function runs on the run and the arguments: the first form that takes them.

    Also return the form that is tried first, if it takes the arguments in their places.
    """
    forms = [(form, bound) for form in BUILT_IN[name] if (bound := form.bind(count, names))]

    def call(run: Run, *values: Value) -> Value:
        for _, bound in forms:
            if (result := bound(run, list(values))) is not MISMATCH:
                return result
        return None

    if forms and forms[0][1] == (first := forms[0][0]).call:
        return first.unconverted(count, call), first
    return call, None
