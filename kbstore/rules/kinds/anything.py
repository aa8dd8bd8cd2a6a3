"""Values of any type, for what expressions read and compute."""

from collections.abc import Collection

from kbstore.rules.kinds.kind import Context, Kind
from kbstore.rules.values import Ambiguous, Quoted, Value, Verbatim, is_number, parse_number


class Anything(Kind):
    """A rule can name a number, a truth or a text of this kind. Other values come in boxes."""

    def has(self, value: Value) -> bool:
        return False  # No value needs this kind, so none is evidence of it.

    def parse(self, value: Value, name: str) -> Value:
        if not isinstance(value, str) or isinstance(value, Verbatim):
            return value
        if not (is_number(value) or value in ("true", "false")):
            return str(value)
        if isinstance(value, Quoted):
            return Ambiguous(value)
        number = parse_number(value)
        return value == "true" if number is None else number

    def read(self, fact: Value, context: Context) -> Value | None:
        return fact

    def other(self, known: Collection[Value]) -> Value | None:
        return Kind.SYMBOLIC.other(known)
