"""The source that gives an attribute the `result` of an expression."""

from collections.abc import Iterator
from decimal import Decimal
from functools import partial
from typing import Any

from kbstore.errors import InputError
from kbstore.generating import Script
from kbstore.inference.computing.program.ports import SMALL, Port, Unforeseen, spelt
from kbstore.inference.expressions.plan import Plan
from kbstore.inference.facts import Values
from kbstore.rules import Kind
from kbstore.rules.boxes import NOTHING, held, opened, plain

_WHOLE = {str(number): number for number in SMALL}


def tested(script: Script, plan: Plan, port: Port) -> Iterator[str]:
    """Write what drops the rules that a computed attribute fails."""
    yield f"if result is None: {port.missing(script)}"
    yield from _plain(port, port.testing(script, "result"))
    if port.takes(Kind.NUMERIC):
        testing = port.testing(script, "float(spelt(result))")
        yield f"elif type(result) is Decimal and result.adjusted() < 15: {testing}"
    yield f"else: alive &= {script.bind(partial(_boxed, plan, port))}(result, {{}}, {{}})"


def concluded(script: Script, plan: Plan, port: Port) -> Iterator[str]:
    """Write what keeps an output, and drops the rules that it fails."""
    name = script.bind(port.name)

    def keeping(value: str) -> str:
        # The chain also needs the result where the caller's value has lost something of it.
        known = f"known[{name}] = result; " * (port.is_read or value != "result")
        return f"values[{name}] = ({value},); {known}{port.testing(script, value)}"

    yield f"if result is None: {port.missing(script)}"
    if port.takes(Kind.NUMERIC):
        # Text is the quickest way out of a decimal, and a short one is whole if its float is.
        yield "elif type(result) is Decimal:"
        slowly = f"{script.bind(_shown)}(result)"
        yield " if (value := NUMBERS.get(text := spelt(result))) is not None: pass"
        yield f" elif 'E' in text: value = {slowly}"
        yield f" elif (value := float(text)).is_integer(): value = value.__trunc__() if len(text) < 16 else {slowly}"
        yield f" {keeping('value')}"
    yield from _plain(port, keeping("result"))
    if port.takes_holders:
        yield "elif type(result) is list or type(result) is dict:"
        yield f" try: value = {script.bind(plan.to_python)}(result)"
        yield " except InputError: raise Unforeseen from None"
        yield f" {keeping('value')}"
    yield f"else: alive &= {script.bind(partial(_boxed, plan, port))}(result, values, known)"


def _plain(port: Port, statement: str) -> Iterator[str]:
    if kinds := ["str"] * port.takes(Kind.SYMBOLIC) + ["bool"] * port.takes(Kind.BOOLEAN):
        yield f"elif {' or '.join(f'type(result) is {kind}' for kind in kinds)}: {statement}"


def numbers_of(script: Script) -> dict[str, Any]:
    """Return what a caller gets for the small whole numbers and for those that a script holds, by their text."""
    numbers = (each for each in script.objects.values() if type(each) is Decimal and each.adjusted() < 15)
    return _WHOLE | {spelt(number): _shown(number) for number in numbers}


def _shown(number: Decimal) -> Any:
    try:
        return plain(held(number))
    except InputError:
        raise Unforeseen from None  # The chain says which expression is at fault.


def _boxed(plan: Plan, port: Port, result: Any, values: dict[str, Values], known: dict[str, Any]) -> int:
    """Take a result that does not fit the attribute as it is, and return the rules that it allows."""
    try:
        value = port.held(result)
        shown = plain(value)
    except InputError:
        raise Unforeseen from None
    if value is NOTHING:
        values.pop(port.name, None)
        return port.allowed(())
    values[port.name], known[port.name] = (shown,), plan.from_python(opened(value))
    return port.allowed((value,))
