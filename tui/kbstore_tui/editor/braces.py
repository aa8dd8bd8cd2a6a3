"""This module finds the words that may stand in a half-written expression."""

import re
from collections.abc import Sequence

from kbstore import RuleBase

_WORDS = re.compile(r"(?:`[^`]*|(?<![\w.])[^\W\d][\w. ]*)$")
_LONGEST_NAME = 200


def words_of(base: RuleBase) -> list[str]:
    """Returns the attributes as an expression spells them, and then the functions."""
    from kbstore import feel

    names = [feel.to_text(feel.tree.Name(name)) for name in (*base.inputs, *base.outputs)]
    return [*names, *(f"{name}(" for name in feel.FUNCTION_NAMES)]


def matching(expression: str, words: Sequence[str]) -> tuple[str, list[str]]:
    """Returns the longest end of an open expression that begins some words, and those. A name may hold spaces."""
    if re.sub(r"\\.", "", expression).count('"') % 2:
        return "", []
    if expression.rstrip()[-1] in "{(,+-*/<>=":
        return "", list(words)
    found = _WORDS.search(expression[-_LONGEST_NAME:])
    typed = found[0] if found else ""
    while typed and typed not in words:
        wanted = typed.lstrip("`").casefold()
        if choices := [word for word in words if word.lstrip("`").casefold().startswith(wanted)]:
            return typed, choices
        typed = typed.partition(" ")[2]
    return typed, []
