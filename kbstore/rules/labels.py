"""Labels say who answers for a rule, where it comes from and what it is about. They change no answer.

A filter by owner, source or tag takes the exact text, and refuses one that no rule has. With several tags, a rule
must have them all. `--search` finds the words of labels too.
"""

from collections.abc import Iterable

from kbstore.rules.values import check_name, check_text

Label = tuple[str, str]
"""A label is `owner`, `source` or `tag`, with its text."""


def labels(owner: str | None, source: str | None, tags: str | Iterable[str] | None) -> tuple[Label, ...]:
    """List the labels that are given, each once."""
    each = [tags] if isinstance(tags, str) else tags or ()
    named = [("owner", owner), ("source", source), *(("tag", tag) for tag in each)]
    return tuple(dict.fromkeys((field, text) for field, text in named if text))


def checked(owner: str | None, source: str | None, tags: str | Iterable[str] | None) -> tuple[Label, ...]:
    """As `labels`, for texts from outside. A source may be a long citation, and the others are names."""
    found = labels(owner, source, tags)
    for field, text in found:
        (check_text if field == "source" else check_name)(text, field)
    return found
