"""Values that only expressions make or read, in a form that the engine can hash, sort and show."""

import re
from decimal import Decimal
from typing import Any

from kbstore.errors import InputError
from kbstore.rules.values import Distinct, Spelt, Value, is_number, parse_number

_TEXTS = re.compile(r'"(?:[^"\\]|\\.)*+"')
_TEMPORAL = re.compile(r"\d{4}-\d\d-\d\d(T\S+)?|\d\d:\d\d:\d\d\S*|-?PT?\d[\dYMDTHS.]+")


class Boxed(Distinct):
    """A box holds any FEEL value, such as a list or a duration, under the text that spells it."""

    content: Any = None

    def __eq__(self, other: object) -> bool:
        # Two functions are spelt alike.
        return super().__eq__(other) and self.content == opened(other)

    __hash__ = Distinct.__hash__

    @property
    def holds_function(self) -> bool:
        return "function(" in _TEXTS.sub("", self)

    def plain(self) -> Any:
        from kbstore import feel

        return feel.to_python(self.content)


class Exact(float):
    """A computed number keeps the digits that a float lacks, for the next expression."""

    digits: Decimal


class Typed(str):
    """This text comes from a keyboard or a cell, where a number, a truth or a gap has no type of its own."""

    def meant(self, *, is_text: bool) -> Any:
        """Read it for an attribute that tells types apart. A blank is missing, and quotes mark text."""
        if len(self) > 1 and self[0] == self[-1] == '"':
            return self[1:-1]
        return None if not self else self[:] if is_text else understood(self[:])


NOTHING = Boxed("null")
"""Null takes part in a policy as this value, and is then left out of the answer."""


def boxed(value: Any) -> Boxed:
    """Box a Python or FEEL value."""
    from kbstore import feel

    content = feel.from_python(value)
    box = Boxed(feel.literal(content))
    box.content = content
    return box


def unspelt(text: str) -> Boxed:
    """Make a box again from its text."""
    from kbstore import feel

    return boxed(feel.parse(text).evaluate(exact=True))


def held(value: Any) -> Value:
    """Turn a FEEL value into one that the engine can hold. Only what is not a plain value is boxed."""
    if value is None:
        return NOTHING
    if isinstance(value, str | bool):
        return value
    if not isinstance(value, Decimal):
        return boxed(value)
    if value.adjusted() >= 308 and value:
        raise InputError("a number is too large for a result: it must stay below 1e308")
    if value == (whole := int(value)):
        return whole
    if Decimal(repr(near := float(value))) == value:
        return near
    number = Exact(near)
    number.digits = value
    return number


def opened(value: Any) -> Any:
    """Undo `held`, for an expression to read."""
    if isinstance(value, Boxed):
        return value.content
    if isinstance(value, Exact):
        return value.digits
    return Decimal(value.text) if isinstance(value, Spelt) else value


def plain(value: Any) -> Any:
    """Undo `held` for a caller, who gets a copy with numbers as int or float."""
    if isinstance(value, Boxed):
        return value.plain()
    return float(value) if isinstance(value, Exact) else value


def understood(text: str) -> Any:
    """Read text as the number, truth, date, time, duration, list or context that it spells, if it does."""
    bare = text.strip()
    if is_number(bare):
        return opened(parse_number(bare))
    if bare.lower() in ("true", "false"):
        return bare.lower() == "true"
    if not (temporal := _TEMPORAL.fullmatch(bare)) and bare[:1] + bare[-1:] not in ("[]", "{}"):
        return text
    from kbstore import feel

    try:
        expression = feel.parse(f'@"{bare}"' if temporal else bare)
    except feel.ExpressionError:
        return text
    # A fact is data, so it is never run as a program.
    tree = feel.tree
    data = tree.Literal, tree.Temporal, tree.List, tree.Context, tree.Negation
    is_data = all(isinstance(node, data) for node, _ in tree.walk(expression.tree))
    value = expression.evaluate(exact=True) if is_data else None
    return text if value is None else value
