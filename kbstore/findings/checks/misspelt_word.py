import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

from kbstore.findings import BaseContext, Column, Finding, Reason, Severity
from kbstore.findings.fixes import value_fix
from kbstore.findings.text.expressions import contents, rewording_fix, rules_with
from kbstore.findings.text.words import is_slip, near_pairs, words_in
from kbstore.findings.wording import said_once, shown
from kbstore.rules import Formula, Rule

_VOCABULARY = 3000
"""A column with more words than this holds names or prose, where a rare word is no surprise."""
_RARE = 2
_SETTLED = 4
"""A spelling that more rules have is probably how the thing is called."""


class MisspeltWord(Finding):
    """The rule has a value or an expression with a word in it that is one slip from a word that the base uses more.

    Words are parted by spaces, punctuation and the humps of camelCase. The fix takes the other spelling. The words
    of a column that has over 3,000 are not compared.

    Bad:
        IF event = DISMISS_CLAIM THEN task = close
        IF event = DISMISS_APPEAL THEN task = close
        IF event = DIMISS_CASE THEN task = close

    Good:
        IF event = DISMISS_CLAIM THEN task = close
        IF event = DISMISS_APPEAL THEN task = close
        IF event = DISMISS_CASE THEN task = close
    """

    name = "misspelt-word"
    severity = Severity.WARNING

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        columns = [(column, column.grouped(_words)) for column in context.columns.values()]
        columns = [(column, words) for column, words in columns if len(words) <= _VOCABULARY]
        inside: dict[str, set[Formula]] = {}
        for formula in context.base.reads:
            for text in _texts(formula):
                inside.setdefault(text, set()).add(formula)
        members = {name for formula in context.base.reads for name in _names(formula)}
        names = {word for name in members for word in _words(name)}
        counts = Counter[str]()
        for text, formulas in inside.items():
            counts.update(dict.fromkeys(_words(text), len(formulas)))
        for _, words in columns:
            counts.update({word: len(values) for word, values in words.items()})
        for word, right in _slips(frozenset(counts)):
            # Where both are as rare, the shorter has more likely lost a letter.
            if counts[word] > _RARE or (counts[word], len(word)) > (counts[right], len(right)):
                continue
            found = [
                (value, column.name, column.rules(value))
                for column, words in columns
                for value in words.get(word, ())
                if value not in column.attribute.values and not _is_known(column, value, word, right)
            ]
            found += [(t, "", rules_with(context.comparison, inside[t])) for t in inside if word in _words(t)]
            if word in names and right not in names:  # Facts are named by other hands than texts.
                continue
            is_common = sum(len(rules) for _, _, rules in found) > _SETTLED
            for text, name, rules in found:
                meant = _respelt(text, word, right)
                is_settled = is_common or (" " in right and not _lost_a_hump(context, text, meant))
                strength = 0.7 if counts[word] < counts[right] else 0.45
                strength = (0.02 if " " in right else 0.2) if is_settled else strength
                message = f'{shown(text)} has "{word}", where the base otherwise writes "{right.lower()}".'
                severity = Severity.INFO if is_settled else Severity.WARNING
                reason = self.reason(
                    message, severity=severity, strength=strength, attributes=[name] * bool(name)
                )
                for rule, said in said_once(rules, reason, context.comparison.index.order):
                    fix = value_fix(rule, name, text, meant) if name else rewording_fix(rule, text, meant)
                    yield rule, replace(said, fix=None if is_settled else fix)


def _lost_a_hump(context: BaseContext, text: str, meant: str) -> bool:
    """Many a word may be written joined or apart, so it takes a name in camelCase whose words another value has."""
    if " " in text or len(words_in(text)) < 2:
        return False
    (key,) = _wording(meant)
    return any(
        key in column.grouped(_wording)
        for column in context.columns.values()
        if len(column.words) <= _VOCABULARY
    )


def _wording(text: str) -> list[tuple[str, ...]]:
    return [tuple([word.lower() for word in words_in(text)])]


def _is_known(column: Column, value: str, word: str, right: str) -> bool:
    """Say whether the whole value is a slip for another, which `spelling` has already said."""
    return _respelt(value, word, right) in column.uses and not column.suspected.isdisjoint(column.keys(value))


@lru_cache(maxsize=2**13)
def _words(text: str) -> set[str]:
    """Two words that a hump parts also count as one, such as "with An", to match a lost hump."""
    words = words_in(text)
    pairs = (f"{a.lower()} {b}" for a, b in pairwise(words) if b.istitle() and a + b in text.replace(" ", ""))
    return {*(word.lower() for word in words if 3 < len(word) < 30), *pairs}


@lru_cache(maxsize=2**12)
def _texts(formula: Formula) -> frozenset[str]:
    return frozenset({*contents(formula).texts, *_names(formula)})


def _names(formula: Formula) -> set[str]:
    return {*contents(formula).entries, *(name for _, name in contents(formula).members)}


@lru_cache(maxsize=4)
def _slips(words: frozenset[str]) -> list[tuple[str, str]]:
    joined = ((each.replace(" ", "").lower(), each) for each in words if " " in each)
    near = near_pairs([word for word in words if " " not in word])
    return sorted(
        [
            *(pair for pair in near if is_slip(*pair)),
            *(pair for pair in joined if pair[0] in words and len(pair[0]) > 5),
        ]
    )


def _respelt(text: str, word: str, right: str) -> str:
    for typed in {each for each in words_in(text) if each.lower() == word}:
        if (
            word[:-1] == right and word[-1] != word[-2]
        ):  # A letter before a number starts a code, as in formA4.
            text = re.sub(rf"{typed}(?=\d)", typed[:-1] + typed[-1].upper(), text)
        meant = (
            right.upper() if typed.isupper() else right[0].upper() + right[1:] if typed.istitle() else right
        )
        meant = meant if " " in text else meant.replace(" ", "_" * ("_" in text))
        text = re.sub(f"{typed}(?![{'A-Z' if typed.isupper() else 'a-z'}])", meant, text)
    return text
