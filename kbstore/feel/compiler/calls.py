"""The code that makes functions and calls them."""

from collections.abc import Sequence
from typing import NoReturn

from kbstore.errors import InputError, not_found
from kbstore.feel.compiler.lookups import ABSENT, FACTS, Code, Frame
from kbstore.feel.compiler.operators import SHORT, is_simple
from kbstore.feel.compiler.source import FEW_ITEMS, Source, Term
from kbstore.feel.functions import BUILT_IN, resolve
from kbstore.feel.runtime.run import HOLDERS, Run
from kbstore.feel.runtime.types import CLASSES, Type, Types, coerce
from kbstore.feel.runtime.values import Function, Value
from kbstore.feel.syntax.tree import Lambda


def literal(node: Lambda, body: Code, slot: int, steps: int, types: Types, own_slot: int | None) -> Code:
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
                inner[at] = coerce(given, kind, types)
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


def built_in(source: Source, name: str, arguments: Sequence[Term], names: Sequence[str]) -> Term:
    """Write the call of a built-in function. The commonest uses, which cost no steps, need no run."""
    pairs = [source.twice(argument) for argument in arguments]
    firsts, values = [first for first, _ in pairs], [again for _, again in pairs]
    function, form = resolve(name, len(arguments), tuple(names))
    call = source.bind(function)
    general = f"{call}({', '.join(['run', *map(str, values)])})"
    match name, () if names else firsts:
        case "is", [value, other] if is_simple(other):
            return Term(
                f"(type({value}) is {source.bind(type(other.value))} and {values[0]} == {other})", likely=bool
            )
        case "get or else", [value, default] if "run" not in default.text:  # It can neither fail nor cost.
            return Term(
                f"({default} if {value} is None else {values[0]})", likely=value.likely and default.likely
            )
        case "not", [value]:
            return Term(f"(not {values[0]} if type({value}) is bool else {general})", likely=bool)
        case "string", [value]:
            return Term(f"({values[0]} if type({value}) is str else {general})", likely=str)
        case "list contains", [items, value] if type(items.value) is list and {*map(type, items.value)} == {
            str
        }:
            among = f"{values[1]} in {source.bind(frozenset(items.value))}"
            return Term(
                f"({among} if type({value}) is str and len({values[1]}) < {SHORT} else {general})",
                likely=bool,
            )
        case "list contains", [items, value] if type(value.value) is str and is_simple(value):
            is_short = f"type({items}) is list and len({values[0]}) < {FEW_ITEMS}"
            return Term(f"({value} in {values[0]} if {is_short} else {general})", likely=bool)
    if not (form and form.is_total):
        return Term(f"{call}({', '.join(['run', *map(str, firsts)])})")
    tests = [f"({', '.join(map(str, firsts))},)"] * (
        len(firsts) > 1
    )  # All are worked out before any is tested.
    for parameter, first, value in zip(form.parameters, firsts, values, strict=False):
        if parameter.kind and type(value.value) is not parameter.kind:
            tests.append(f"type({value if tests else first}) is {source.bind(parameter.kind)}")
        if parameter.kind is str and form.steps is not None:
            tests.append(f"len({value}) < {SHORT}")
    direct = f"{source.bind(form.body)}({', '.join(map(str, values if tests else firsts))})"
    likely = CLASSES.get(form.result)
    return Term(
        f"({direct} if {' and '.join(tests) or True} else {general})",
        likely=None if likely in HOLDERS else likely,
    )


def extreme(source: Source, name: str, items: Sequence[Term]) -> Term:
    """Write `min` or `max` of some items, which Python's own finds if they are numbers."""
    pairs = [source.twice(item) for item in items]
    firsts, values = (", ".join(map(str, each)) for each in zip(*pairs, strict=True))
    numbers = " is ".join(f"type({value})" for _, value in pairs)
    general = f"{source.bind(resolve(name, 1)[0])}(run, [{values}])"
    return Term(
        f"({'min' if name == 'min' else 'max'}({values}) if ({firsts}) and {numbers} is Decimal else {general})"
    )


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
