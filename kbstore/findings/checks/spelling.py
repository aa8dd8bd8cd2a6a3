import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from kbstore.findings import BaseContext, Column, Finding, Reason, Severity, Suspect
from kbstore.findings.context.columns import users_of
from kbstore.findings.fixes import name_fix
from kbstore.findings.wording import rule_count, said_once, shown
from kbstore.rules import Computed, Rule, RuleBase

RARE = 2
"""A word used more often than this is taken as meant."""
_SHORTEST = 4
_LONGEST = 80
_WORDS_COMPARED = 2000
_DIGITS = re.compile(r"\d+")


class Spelling(Finding):
    """The rule has a value or an attribute's name that is rare and one character from a commoner one, or
    differs from it only in letter case.

    The fix takes the other spelling.

    Bad, with one rule for each choice in braces:
        IF region = north AND size = {small|medium|large} THEN zone = near
        IF region = nort AND size = huge THEN zone = far

    Good, with one rule for each choice in braces:
        IF region = north AND size = {small|medium|large} THEN zone = near
        IF region = north AND size = huge THEN zone = far
    """

    name = "spelling"
    severity = Severity.WARNING
    replaces = ("undeclared", "lone-value")

    def check_values(self, column: Column) -> Iterator[Suspect]:
        if words := column.words:
            for word, slip in misspellings(words, [*map(str, column.attribute.values)]).items():
                yield Suspect(word, slip.reason(word, words, f"{shown(column.name)} = "), slip.right)

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        base, index = context.base, context.comparison.index
        uses = base.usage.tested + base.usage.concluded
        for computed in base.computed:
            del uses[computed]
        for name, slip in sorted(misspellings(uses).items()):
            users, others = (index.testing(each) | index.concluding(each) for each in (name, slip.right))
            # A name that is declared, or stands beside the other in one rule, is meant.
            is_meant = not slip.only_case and (base.attributes[name].is_declared or users & others)
            # The fix could not rename it inside an expression.
            if not is_meant and name not in base.read:
                reason = replace(slip.reason(name, uses, "The attribute "), attributes=(name,))
                for rule, said in said_once(index.rules(users), reason, index.order):
                    yield rule, replace(said, fix=name_fix(base.by_key[rule.key], name, slip.right))


class Misspelling(NamedTuple):
    """The word that was probably meant in place of another."""

    right: str
    strength: float
    only_case: bool = False

    def reason(self, word: str, uses: Mapping[str, int], subject: str) -> Reason:
        likeness = "differs only in letter case from" if self.only_case else "is one character away from"
        count = uses.get(self.right)
        standing = f"which is used by {rule_count(count)}" if count else "which is declared"
        message = f"{subject}{shown(word)} {likeness} {shown(self.right)}, {standing}."
        severity = Severity.WARNING if self.strength > 0.5 else Severity.INFO
        return Reason(Spelling.name, message, severity, self.strength)


def case_variants(base: RuleBase) -> list[tuple[str | None, tuple[str, ...]]]:
    """Groups that differ only in letter case: of an attribute's values, or with None of attribute names."""
    names = (name for name in base.attributes if not isinstance(name, Computed))
    found: list[tuple[str | None, tuple[str, ...]]] = [(None, tuple(g)) for g in case_groups(names)]
    for name, users in sorted(users_of(base.rules).items()):
        found += [(name, tuple(group)) for group in case_groups(v for v in users if isinstance(v, str))]
    return found


def case_groups(words: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for word in words:
        groups[word.casefold()].append(word)
    return sorted(sorted(group) for group in groups.values() if len(group) > 1)


def misspellings(uses: Mapping[str, int], declared: Collection[str] = ()) -> dict[str, Misspelling]:
    """The doubtful words among one attribute's values, or among attribute names."""
    counts = dict.fromkeys(declared, 0) | dict(uses)
    found = _near_misses(counts, frozenset(declared))
    for group in case_groups(counts):
        best, second, *_ = ranked = sorted(group, key=lambda word: (word not in declared, -counts[word]))
        for word in ranked[1:]:
            if word not in declared:
                found[word] = Misspelling(best, 0.9, only_case=True)
        if counts[best] == counts[second] <= RARE and best not in declared:
            # Nothing says which of the two is meant.
            found[best], found[second] = Misspelling(second, 0.7, True), Misspelling(best, 0.7, True)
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


@lru_cache(maxsize=2**13)
def _stems(word: str) -> frozenset[str]:
    """Two words that are one slip apart share one of these."""
    folded = word.casefold()
    if not _SHORTEST - 1 <= len(folded) <= _LONGEST:
        return frozenset()
    return frozenset({folded, *(folded[:n] + folded[n + 1 :] for n in range(len(folded)))})


def _strength(word: str, right: str, support: float, in_series: bool) -> float:
    """How likely a slip is, where the right word is used `support` times as often."""
    word, right = word.casefold(), right.casefold()
    start = next((n for n, (a, b) in enumerate(zip_longest(word, right)) if a != b), 0)
    typed, meant = word[start:], right[start:]
    if len(right) < _SHORTEST or word == right:
        return 0
    if typed == meant[1:]:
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
