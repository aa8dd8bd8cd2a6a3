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

Body = TypeVar("Body", bound=Callable[..., Value])
MISMATCH = object()
_UNDEFINED = ValueError, DivisionByZero, InvalidOperation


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
        """Return a call that takes one or two arguments of just the right types, and leaves others to `general`."""
        body, steps, weighs = self.body, self.steps, self.steps is not None
        kinds = [parameter.kind for parameter in self.parameters[:count]]

        def one(run: Run, a: Value) -> Value:
            if first and type(a) is not first:
                return general(run, a)
            if weighs and type(a) in SIZED:
                run.weigh(a)
            if steps:
                run.spend(steps)
            try:
                return body(a)
            except _UNDEFINED:
                return None

        def two(run: Run, a: Value, b: Value) -> Value:
            if (first and type(a) is not first) or (last and type(b) is not last):
                return general(run, a, b)
            if weighs and type(a) in SIZED:
                run.weigh(a)
            if weighs and type(b) in SIZED:
                run.weigh(b)
            if steps:
                run.spend(steps)
            try:
                return body(a, b)
            except _UNDEFINED:
                return None

        if count not in (1, 2):
            return general
        first, last = kinds[0], kinds[-1]
        return one if count == 1 else two


BUILT_IN: dict[str, list[Form]] = {}


def builtin(signature: str, *, run: bool = False, steps: int | None = 0) -> Callable[[Body], Body]:
    """Declare a function by a signature such as `round up|other name(n: number, scale?: number) -> number`.

    A `?` after a name makes the parameter optional, and after a type lets it be null. `*` before the last name
    gathers the arguments into a list. A wrong argument, or a ValueError in a body without `run`, gives null.
    A call costs its `steps` and the size of its arguments; with None, their size is free.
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
                Form(tuple(parameters), result, body, "*" in listed, run, steps)
            )
        return body

    return declare


def declare(table: dict[str, Callable[..., Value]], *, run: bool = False, steps: int | None = 0) -> None:
    for signature, body in table.items():
        builtin(signature, run=run, steps=steps)(body)


@lru_cache(maxsize=2**10)
def resolve(name: str, count: int, names: tuple[str, ...] = ()) -> Callable[..., Value]:
    """Return what a call of a built-in function runs on the run and the arguments: the first form that takes them."""
    forms = [(form, bound) for form in BUILT_IN[name] if (bound := form.bind(count, names))]

    def call(run: Run, *values: Value) -> Value:
        for _, bound in forms:
            if (result := bound(run, list(values))) is not MISMATCH:
                return result
        return None

    first, bound = forms[0] if forms else (None, None)
    return first.unconverted(count, call) if first and bound == first.call and not first.takes_run else call
