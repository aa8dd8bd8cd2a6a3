"""Where a name ends, which in FEEL depends on the names that are known."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from kbstore.feel.syntax.tokens import Token, scan

# These end a name that is not known. The other keywords only cannot start one.
ENDINGS = frozenset({"and", "or", "in", "between", "then", "else", "return", "satisfies"})
KEYWORDS = ENDINGS | {"if", "for", "some", "every", "function", "true", "false", "null"}


def spell(tokens: Sequence[Token]) -> str:
    return "".join(" " * (token.spaced and place > 0) + token.text for place, token in enumerate(tokens))


class Names:
    """Known names, as a tree of their tokens."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._root: dict[Any, Any] = {}
        for name in sorted(names):
            self.add(name)

    def add(self, name: str) -> None:
        tokens = list(scan(name))
        # A name such as `true` or `1` would hide a literal, so it needs backticks.
        if name in KEYWORDS or not tokens or tokens[0].kind != "word":
            return
        branch = self._root
        for place, token in enumerate(tokens):
            branch = branch.setdefault((token.text, token.spaced and place > 0), {})
        branch.setdefault(None, name)

    def longest(self, tokens: Sequence[Token], start: int) -> tuple[int, str]:
        """The end and the spelling of the longest name at `start`; the end is `start` if there is none."""
        found, branch, place = (start, ""), self._root, start
        while branch := branch.get((tokens[place].text, tokens[place].spaced and place > start), {}):
            place += 1
            if None in branch:
                found = place, branch[None]
        return found


known_names = lru_cache(maxsize=32)(Names)  # The cells of a table share their names.


def words_end(tokens: Sequence[Token], start: int) -> int:
    """The end of a name that is not known: a word, then words and whole numbers up to a keyword."""
    place = start + 1
    while (tokens[place].kind == "word" or tokens[place].text.isdecimal()) and tokens[
        place
    ].text not in ENDINGS:
        if tokens[place].text == "?" or (tokens[place].text == "instance" and tokens[place + 1].text == "of"):
            break
        place += 1
    return place


@lru_cache(maxsize=4096)
def is_plain(name: str) -> bool:
    """Whether a name reads as itself when no names are known."""
    tokens = [*scan(name), Token("end", "", len(name), False)]
    if tokens[0].kind != "word" or tokens[0].text in KEYWORDS or (tokens[0].text == "?" and name != "?"):
        return False
    return spell(tokens[: words_end(tokens, 0)]) == name
