"""Closures that make functions and call them."""

from collections.abc import Sequence
from typing import NoReturn

from kbstore.errors import InputError, not_found
from kbstore.feel.compiler.lookups import ABSENT, FACTS, Code, Frame
from kbstore.feel.functions import BUILT_IN
from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.types import Type, coerce
from kbstore.feel.runtime.values import Function, Value
from kbstore.feel.syntax.tree import Lambda


def literal(node: Lambda, body: Code, slot: int, steps: int, own_slot: int | None) -> Code:
    """Make a function that keeps the frame as it is now. One in a context finds itself at `own_slot`."""
    names = tuple(name for name, _ in node.parameters)
    typed: list[tuple[int, Type]] = [(at, kind) for at, (_, kind) in enumerate(node.parameters, slot) if kind]

    def make(frame: Frame, run: Run) -> Value:
        run.spend(len(frame) // 4)
        kept = frame.copy()

        def call(run: Run, arguments: list[Value]) -> Value:
            run.spend(steps + slot // 8)
            inner = kept.copy()
            inner.update(enumerate(arguments, slot))
            for at, kind in typed:
                run.weigh(given := inner[at])
                inner[at] = coerce(given, kind)
                if inner[at] is None and given is not None:
                    return None
            return body(inner, run)

        function = Function(names, call)
        if own_slot is not None:
            kept[own_slot] = function
        return function

    return make


def external(frame: Frame, run: Run) -> NoReturn:
    raise InputError("an external function is code in another language, which kbstore does not run")


def unknown(name: str, known: frozenset[str]) -> Code:
    def refuse(frame: Frame, run: Run) -> NoReturn:
        raise not_found("function", name, [*BUILT_IN, *known, *map(str, frame[FACTS])])

    return refuse


def call(callee: Code, arguments: Sequence[Code], names: Sequence[str], absent: Code, other: Code) -> Code:
    """Call a function value. If the callee is absent, or is some other value, the code of that name runs."""

    def invoke(frame: Frame, run: Run) -> Value:
        function = callee(frame, run)
        if type(function) is not Function:
            return (absent if function is ABSENT else other)(frame, run)
        values = [argument(frame, run) for argument in arguments]
        if names:
            named = dict(zip(names, values, strict=True))
            if len(named) < len(names) or not named.keys() <= set(function.parameters or ()):
                return None
            values = [named.get(name) for name in function.parameters or ()]
        return run.call(function, values)

    return invoke
