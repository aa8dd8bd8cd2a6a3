import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from kbstore.findings import BaseContext, Finding, Reason, Severity
from kbstore.findings.fixes import value_fix
from kbstore.findings.text.expressions import contents, rewording_fix, rules_with
from kbstore.findings.text.words import is_slip, near_pairs, words_in
from kbstore.findings.wording import said_once, shown
from kbstore.rules import Formula, Rule

_VOCABULARY = 3000
"""A column with more words than this holds names or prose, where a rare word is no surprise."""
_RARE = 2


class MisspeltWord(Finding):
    """The rule has a value or an expression with a word in it that is one slip from a word that the base uses more.

    Words are parted by spaces, punctuation and the humps of camelCase. The fix takes the other spelling.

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
        counts = Counter(word for text in inside for word in _words(text))
        for _, words in columns:
            counts.update({word: len(values) for word, values in words.items()})
        order = context.comparison.index.order
        for word, right in _slips(frozenset(counts)):
            if counts[word] > max(_RARE, counts[right] // 3) or counts[word] > counts[right]:
                continue
            # Where both are as rare, the shorter has more likely lost a letter.
            if (is_even := counts[word] == counts[right]) and len(word) > len(right):
                continue
            strength = 0.45 if is_even else 0.7
            for column, words in columns:
                for value in words.get(word, ()):
                    meant = _respelt(value, word, right)
                    if meant not in column.uses or column.suspected.isdisjoint(column.keys(value)):
                        reason = self._reason(value, word, right, strength, column.name)
                        for rule, said in said_once(column.rules(value), reason, order):
                            yield rule, replace(said, fix=value_fix(rule, column.name, value, meant))
            for text in (text for text in inside if word in _words(text)):
                reason = self._reason(text, word, right, strength)
                for rule, said in said_once(rules_with(context.comparison, inside[text]), reason, order):
                    yield rule, replace(said, fix=rewording_fix(rule, text, _respelt(text, word, right)))

    def _reason(self, text: str, word: str, right: str, strength: float, *names: str) -> Reason:
        message = f'{shown(text)} has "{word}", where the base otherwise writes "{right}".'
        return self.reason(message, strength=strength, attributes=names)


def _words(text: str) -> set[str]:
    return {word.lower() for word in words_in(text) if 3 < len(word) < 30}


@lru_cache(maxsize=2**12)
def _texts(formula: Formula) -> frozenset[str]:
    found = contents(formula)
    return frozenset({*found.texts, *(name for _, name in found.members)})


@lru_cache(maxsize=4)
def _slips(words: frozenset[str]) -> list[tuple[str, str]]:
    return sorted(pair for pair in near_pairs(words) if is_slip(*pair))


def _respelt(text: str, word: str, right: str) -> str:
    for typed in {each for each in words_in(text) if each.lower() == word}:
        meant = right.upper() if typed.isupper() else right.title() if typed.istitle() else right
        text = re.sub(f"{typed}(?![{'A-Z' if typed.isupper() else 'a-z'}])", meant, text)
    return text
