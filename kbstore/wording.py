"""This module puts counts and lists in words, for the messages of every floor."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """Return a phrase such as "1 rule" or "1,200 rules"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str], most: int = 6) -> str:
    """Return the first few words with commas between them, and a count of the rest."""
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")
