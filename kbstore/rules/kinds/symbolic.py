"""Text, whose values are either the same or different."""

from collections.abc import Collection
from itertools import count

from kbstore.rules.kinds.kind import Context, Kind
from kbstore.rules.values import UNKNOWN, Value, check_text, spell


class Symbolic(Kind):
    is_text = True

    def has(self, value: Value) -> bool:
        return isinstance(value, str)

    def parse(self, value: Value, name: str) -> Value:
        return spell(value)

    def read(self, fact: Value, context: Context) -> Value | None:
        text = spell(fact)
        if (match := context.match(text)) is not None:
            return match
        return None if text.strip() in ("", UNKNOWN, "#N/A") else check_text(text.strip())

    def other(self, known: Collection[Value]) -> Value:
        taken = {str(value).strip().casefold() for value in known}
        return next(name for n in count(1) if (name := "other" if n == 1 else f"other-{n}") not in taken)
