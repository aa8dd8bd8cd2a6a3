"""The grammar of what follows WITH: a rule's figures, note and labels."""

from typing import Any

from kbstore.errors import InputError
from kbstore.rules.tokens import Tokens
from kbstore.rules.values import parse_figure


def extras(tokens: Tokens) -> dict[str, Any]:
    """Read the parts, under the names of a `Rule`'s fields."""
    own: dict[str, Any] = {}
    figures: dict[str, float] = {}
    while True:
        name = str(tokens.text("support, confidence, priority, note, owner, source, tags or another figure"))
        tokens.expect("=")
        field, part = name.lower(), _own_part(tokens, name.lower())
        if name in figures if part is None else field in own:
            raise InputError(f"{name[:60]!r} is given twice")
        if part is None:
            figures[name] = tokens.number(infinite=True)
        else:
            own[field] = part
        if not tokens.take(","):
            return {**own, "figures": tuple(figures.items())}


def _own_part(tokens: Tokens, field: str) -> object:
    """Read the value of a part that has a field of its own. Any other figure gives None."""
    if field == "note":
        return str(tokens.text("a note in quotes"))
    if field in ("support", "confidence", "priority"):
        return tokens.number()
    if tokens.peek().kind == "word" and parse_figure(tokens.peek().text) is not None:
        return None
    if field in ("owner", "source"):
        return str(tokens.text(f"the {field} in quotes"))
    return _tags(tokens) if field == "tags" else None


def _tags(tokens: Tokens) -> tuple[str, ...]:
    if not tokens.take("("):
        return (str(tokens.text("tags such as (pricing, uk)")),)
    tags: list[str] = []
    while not tokens.take(")"):
        if tags:
            tokens.expect(",", "a comma or )")
        tags.append(str(tokens.text("a tag")))
    return tuple(tags)
