"""Values written as the expressions that give them."""

from decimal import Decimal

from kbstore.feel.expression import parse
from kbstore.feel.runtime.values import Function, Range, Value, number_text
from kbstore.feel.syntax.tokens import quote

_STRING = parse("string(x)")


def literal(value: Value) -> str:
    """Write a FEEL value. All but a function can be read back from the text."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case Decimal():
            return number_text(value)
        case str():
            return quote(value)
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case dict():
            entries = (f"{quote(key)}: {literal(part)}" for key, part in sorted(value.items()))
            return f"{{{', '.join(entries)}}}"
        case Range(operator=None):
            ends = f"{literal(value.start)}..{literal(value.end)}"
            return f"{'[' if value.start_included else '('}{ends}{']' if value.end_included else ')'}"
        case Range():
            return f"({value.operator} {literal(value.operand)})"
        case Function():
            return f"function({', '.join(value.parameters or ())})"
    return f"@{quote(as_text(value))}"


def as_text(value: Value) -> str:
    """Write a value as FEEL's `string` does, which is ISO 8601 for times and durations."""
    return literal(value) if isinstance(value, Function) else str(_STRING.evaluate({"x": value}))
