"""Functions of text.

Positions count from 1, and a negative one counts from the end. Letter case matters.
"""

from base64 import b64decode, b64encode
from collections.abc import Callable
from decimal import Decimal
from functools import partial

from kbstore.feel.functions.registry import builtin, declare
from kbstore.feel.runtime import temporal
from kbstore.feel.runtime.members import clamped, offset
from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.values import Function, Range, Value, number_text
from kbstore.feel.syntax.names import is_plain
from kbstore.feel.syntax.tokens import quote


def _shown(value: Value) -> str:
    """A value as it looks inside a list or context."""
    match value:
        case None | bool():
            return "null" if value is None else str(value).lower()
        case str():
            return quote(value)
        case Decimal():
            return number_text(value)
        case list():
            return f"[{', '.join(map(_shown, value))}]"
        case dict():
            entries = (
                f"{key if is_plain(key) else quote(key)}: {_shown(part)}" for key, part in value.items()
            )
            return "{" + ", ".join(entries) + "}"
        case Range(start, end, start_included, end_included, None):
            return f"{'(['[start_included]}{_shown(start)}..{_shown(end)}{')]'[end_included]}"
        case Range():
            return f"{value.operator} {_shown(value.operand)}"
        case Function(parameters):
            return f"function({', '.join(parameters or ())})"
    return temporal.write(value)


@builtin("string(from) -> string", run=True, steps=3)
def _string(run: Run, value: Value) -> str | None:
    if value is None or type(value) is str:
        return value
    text = number_text(value) if type(value) is Decimal else _shown(value)
    run.make_text(len(text))
    run.spend(len(text) // 2)  # Spelling is far slower than copying.
    return text


@builtin("substring(string: string, start position: number, length?: number?) -> string")
def _substring(text: str, position: Decimal, length: Decimal | None = None) -> str | None:
    start = offset(position, len(text))
    if start is None:
        return "" if position >= 1 else None
    return text[start:] if length is None else text[start : start + clamped(length)] if length >= 0 else None


@builtin("string join(list: list, delimiter: string?, prefix: string, suffix: string) -> string", run=True)
@builtin("string join(list: list, delimiter?: string?) -> string", run=True)
def _join(
    run: Run, items: list[Value], delimiter: str | None = None, prefix: str = "", suffix: str = ""
) -> str | None:
    texts = [item for item in items if item is not None]
    if any(type(text) is not str for text in texts):
        return None
    run.make_text(sum(map(len, texts)) + len(delimiter or "") * (len(texts) - 1) + len(prefix + suffix))
    return prefix + (delimiter or "").join(texts) + suffix


def _growing(change: Callable[[str], str], run: Run, text: str) -> str:
    run.make_text(len(changed := change(text)))
    return changed


declare(
    {
        "substring before(string: string, match: string) -> string": lambda text, part: text[
            : max(text.find(part), 0)
        ],
        "substring after(string: string, match: string) -> string": lambda text, part: (
            text.partition(part)[2] if part else text
        ),
        "contains(string: string, match: string) -> boolean": str.__contains__,
        "starts with(string: string, match: string) -> boolean": str.startswith,
        "ends with(string: string, match: string) -> boolean": str.endswith,
        "trim(string: string) -> string": str.strip,
        "is blank(string: string) -> boolean": lambda text: not text.strip(),
    },
    total=True,
)
declare({"from base64(value: string) -> string": lambda text: b64decode(text, validate=True).decode()})
declare({"string length(string: string) -> number": lambda text: Decimal(len(text))}, steps=None, total=True)
declare(
    {
        "upper case(string: string) -> string": partial(_growing, str.upper),
        "lower case(string: string) -> string": partial(_growing, str.lower),
        "to base64(value: string) -> string": partial(
            _growing, lambda text: b64encode(text.encode(errors="replace")).decode()
        ),
    },
    run=True,
)
