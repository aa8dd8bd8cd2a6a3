"""The words inside a value or a name, and the slips of typing that turn one word into another."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import zip_longest

LONGEST = 400
"""A longer text is prose or data, and is not searched for words."""

_LETTERS = re.compile(r"[^\W\d_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SEPARATOR = re.compile(r"(?<=[^\W\d_])[\s_-]+(?=[^\W_])|(?<=\d)[\s_-]+(?=[^\W\d_])")
_ENDINGS = "sdrnyeaiotlx"
"""One of these at the end of a word often makes another form of it."""
_CONFUSED = [set(pair) for pair in ["ae", "ei", "ia", "ou", "oi", "iy", "cs", "ck", "sz", "mn"]]
"""Any other changed letter more likely makes another word."""


@lru_cache(maxsize=2**13)
def words_in(text: str) -> tuple[str, ...]:
    """Split text at whatever is no letter, and at the humps of camelCase."""
    runs = _LETTERS.findall(text) if len(text) <= LONGEST else ()
    return tuple([word for run in runs for word in _HUMP.split(run)])


def squeezed(text: str) -> str:
    """Drop letter case, and the spaces, hyphens and underscores between words."""
    return _SEPARATOR.sub("", text).casefold()


@lru_cache(maxsize=2**13)
def stems(word: str) -> frozenset[str]:
    """Two words that are one slip apart share one of these."""
    return frozenset({word, *(word[:n] + word[n + 1 :] for n in range(len(word)))})


def near_pairs(words: Collection[str]) -> Iterator[tuple[str, str]]:
    """Yield the words that share a stem, both ways round, unless they are a whole family such as a1, a2, a3."""
    alike = defaultdict(list)
    for word in words:
        for stem in stems(word):
            alike[stem].append(word)
    yield from {
        (a, b) for group in alike.values() if 1 < len(group) <= 3 for a in group for b in group if a != b
    }


def parting(word: str, other: str) -> int:
    """Find the first place at which two words differ."""
    return next((n for n, (a, b) in enumerate(zip_longest(word, other)) if a != b), 0)


def is_slip(word: str, meant: str) -> bool:
    """Say whether a word looks like a mistyping of another, more than like a word in its own right."""
    start = parting(word, meant)
    typed, right = word[start:], meant[start:]
    if not start or len(meant) < 5 or any(c.isdigit() for c in typed[:1] + right[:1]):
        return False
    if typed == right[1:]:  # A letter was dropped.
        return len(meant) > 5 and bool(typed or right not in _ENDINGS)
    if typed[1:] == right:  # One was added.
        return typed[0] == word[start - 1] or (
            len(meant) > 5 and (len(right) > 1 or (not right and typed not in _ENDINGS))
        )
    if typed[:2] == right[1::-1] and typed[2:] == right[2:]:  # Two changed places.
        return True
    if typed[1:] == right[1:]:
        return len(meant) > 6 and len(right) > 2 and {typed[0], right[0]} in _CONFUSED
    return len(meant) > 5 and _undoubled(word) == _undoubled(meant)


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)
