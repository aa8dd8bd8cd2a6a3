"""Messages and explanations share these phrases."""

from collections.abc import Iterable

from kbstore.rules import Value, quote
from kbstore.wording import listed


def stated(name: str, values: Iterable[Value]) -> str:
    return f"{quote(name)} = {listed([quote(value) for value in values])}"
