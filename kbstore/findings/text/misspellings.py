"""Which of some whole values or names are probably slips for another."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import NamedTuple

from kbstore.findings.text.words import parting, squeezed, stems, words_in

RARE = 2
"""A word used more often than this is taken as meant."""
_SHORTEST = 4
_LONGEST = 80
_WORDS_COMPARED = 2000
_DIGITS = re.compile(r"\d+")


class Misspelling(NamedTuple):
    """The word that was probably meant in place of another."""

    right: str
    strength: float
    is_variant: bool = False
    """It differs only in letter case, or in what parts its words."""


def variants(words: Iterable[str], folded: Callable[[str], str]) -> list[list[str]]:
    groups = defaultdict(list)
    for word in words:
        groups[folded(word)].append(word)
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)


def misspellings(
    uses: Mapping[str, int], declared: Collection[str] = (), alike: Iterable[str] | None = None
) -> dict[str, Misspelling]:
    """The doubtful words among one attribute's values, or among attribute names.

    Where it is known which words are `alike` once squeezed, the others need not be compared in that way.
    """
    counts = dict.fromkeys(declared, 0) | dict(uses)
    found = _near_misses(counts, frozenset(declared))
    for group in variants(counts if alike is None else alike, squeezed):
        best, second, *_ = ranked = sorted(group, key=lambda word: (word not in declared, -counts[word]))
        for word in ranked[1:]:
            if word not in declared:
                found[word] = Misspelling(best, 0.9, is_variant=True)
        if counts[best] <= RARE and best not in declared:
            # Little or nothing says which of the two is meant.
            is_even = counts[best] == counts[second]
            found[best] = Misspelling(second, 0.7 if is_even else 0.5, True)
            found[second] = Misspelling(best, 0.7 if is_even else 0.9, True)
    return found


def _near_misses(counts: Mapping[str, int], declared: frozenset[str]) -> dict[str, Misspelling]:
    doubtful = [w for w, count in counts.items() if w not in declared and (declared or count <= RARE)]
    if not doubtful:
        return {}
    # In a long list of names, only those that recur are worth comparing with.
    known = [
        w for w, count in counts.items() if len(counts) <= _WORDS_COMPARED or count > RARE or w in declared
    ]
    alike = defaultdict(list)
    for word in sorted(known):
        for stem in _stems(word):
            alike[stem].append(word)
    numbered = Counter(_DIGITS.sub("", word) for word in known)
    found = {}
    for word in doubtful if alike else ():
        near = {other for stem in _stems(word) for other in alike.get(stem, ())[:50] if other != word}
        weighed = []
        for other in near:
            skeleton = _DIGITS.sub("", word)
            in_series = skeleton == _DIGITS.sub("", other) and numbered[skeleton] > 2
            support = 100 if other in declared else counts[other] / counts[word]
            if strength := _strength(word, other, support, in_series):
                weighed.append((strength, counts[other], other))
        if weighed:
            strength, _, right = max(weighed)
            # A word with several look-alikes belongs to a family, such as type_a, type_b and type_c.
            if len(near) <= 2 or len(word) < len(right):
                found[word] = Misspelling(right, strength)
    return found


def _stems(word: str) -> frozenset[str]:
    return stems(word.casefold()) if _SHORTEST - 1 <= len(word) <= _LONGEST else frozenset()


def _differ_in_acronym(word: str, right: str) -> bool:
    differing = set(words_in(word)) ^ set(words_in(right))
    return bool(differing) and all(each.isupper() for each in differing)


def _strength(word: str, right: str, support: float, in_series: bool) -> float:
    """How likely a slip is, where the right word is used `support` times as often."""
    if support < 3 and not word.isupper() and _differ_in_acronym(word, right):
        return 0
    word, right = word.casefold(), right.casefold()
    start = parting(word, right)
    typed, meant = word[start:], right[start:]
    if len(right) < _SHORTEST or word == right:
        return 0
    if typed == meant[1:]:
        if meant[0] == " " and word[start - 1 : start] in (",", ";"):  # Lists are written either way.
            return 0.9 if support >= 3 else 0
        if meant[0].isdigit() and in_series:
            return 0.2 if support >= 4 and not word[-1].isdigit() else 0
        return 0.95 if support >= 3 else 0.85 if support > 1 else 0.6 if support == 1 else 0
    if support < 2 or (typed[:1] + meant[:1]).isdigit() or in_series:
        return 0
    if typed[1:] == meant:
        # A letter added at either end often makes another word: completed, atypical.
        return 0.85 if start and meant else 0.2 if support >= 4 else 0
    if typed[:2] == meant[1::-1] and typed[2:] == meant[2:]:
        return 0.9
    if typed[1:] == meant[1:]:
        ends_a_word = not meant[1:2].isalpha() or not start
        return 0 if ends_a_word and support < 4 else 0.2 if ends_a_word or len(right) < 6 else 0.8
    return 0
