"""Messages and explanations share these phrases."""

from collections.abc import Iterable

from kbstore.rules import Value, quote


def listed(words: list[str], most: int = 6) -> str:
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def stated(name: str, values: Iterable[Value]) -> str:
    return f"{quote(name)} = {listed([quote(value) for value in values])}"
