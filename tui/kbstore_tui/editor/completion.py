"""This module works out which words may come next in a rule, or in a list of facts."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from kbstore import InputError, RuleBase
from kbstore.rules import Value, quote
from kbstore.rules.tokens import Token, Tokens

MOST_CHOICES = 200
_PIECES = re.compile(r'"(?:[^"\\]|\\.)*+"?|[^\s=<>!(),:"]+|.', re.DOTALL)
_CLOSED = re.compile(r'"(?:[^"\\]|\\.)*+"|[\s=<>!(),:]', re.DOTALL)
_OPERATORS = ["=", "!=", "IN (", "NOT IN (", "IS MISSING", "IS KNOWN"]
_COMPARISONS = ["<", "<=", ">", ">="]
_AFTER_KEYWORD = {"IS": ["MISSING", "KNOWN"], "NOT": ["IN ("], "IN": ["("]}


class Completions(NamedTuple):
    typed: str
    """This is the beginning of a word, which a choice replaces."""
    choices: list[str]


@dataclass(frozen=True)
class Vocabulary:
    base: RuleBase
    values: dict[str, list[str]]
    """Each attribute has its declared values first, and then the others from the commonest down."""

    @classmethod
    def of(cls, base: RuleBase) -> "Vocabulary":
        used: dict[str, Counter[Value]] = defaultdict(Counter)
        for rule in base:
            for condition in rule.conditions:
                used[condition.attribute].update(condition.values)
            for conclusion in rule.conclusions:
                used[conclusion.attribute][conclusion.value] += 1
        values = {}
        for name, attribute in base.attributes.items():
            commonest = sorted((-count, quote(value)) for value, count in used[name].items())
            declared = attribute.kind.all_values or attribute.values
            values[name] = [*dict.fromkeys([*map(quote, declared), *(text for _, text in commonest)])]
        return cls(base, values)

    def complete(self, before: str, *, facts: bool = False) -> Completions:
        """Returns the choices for a cursor that stands after this text."""
        last = ["", *_PIECES.findall(before)][-1]
        typed = "" if _CLOSED.fullmatch(last) else last
        try:
            tokens = tokens_of(before[: len(before) - len(typed)])
        except InputError:
            return Completions(typed, [])
        choices = self._in_facts(tokens) if facts else self._in_rule(tokens)
        wanted = typed.lstrip('"').casefold()
        matching = [choice for choice in choices if wanted in choice.casefold()]
        matching.sort(key=lambda choice: not choice.lstrip('"').casefold().startswith(wanted))
        return Completions(typed, [] if typed in matching else matching[:MOST_CHOICES])

    def _names(self, *, outputs_first: bool) -> list[str]:
        inputs, outputs = self.base.inputs, self.base.outputs
        return [quote(name) for name in (outputs + inputs if outputs_first else inputs + outputs)]

    def _in_facts(self, tokens: list[Token]) -> list[str]:
        if len(tokens) > 1 and _keyword(tokens[-1]) == "=":
            return self.values.get(tokens[-2].text, [])
        return [f"{name} =" for name in self._names(outputs_first=False)]

    def _in_rule(self, tokens: list[Token]) -> list[str]:
        words = [_keyword(token) for token in tokens]
        if "IF" not in words:
            return ["IF"]
        if "WITH" in words:
            return []
        concluding = "THEN" in words
        start = max(index for index, word in enumerate(words) if word in ("IF", "AND", "THEN")) + 1
        if start == len(tokens):
            return self._names(outputs_first=concluding)
        name, last = tokens[start].text, words[-1]
        if start == len(tokens) - 1:
            attribute = self.base.attributes.get(name)
            ordered = attribute is not None and attribute.kind.is_ordered
            return ["="] if concluding else _COMPARISONS * ordered + _OPERATORS
        if last in ("=", "!=", "(", ","):
            listed = {quote(token.text) for token in tokens[start + 1 :]}
            return [value for value in self.values.get(name, []) if value not in listed]
        if "(" in words[start:] and last != ")":
            return [",", ")"]
        if last in _COMPARISONS:
            return []
        return _AFTER_KEYWORD.get(last, ["AND"] if concluding else ["AND", "THEN"])


def tokens_of(text: str) -> list[Token]:
    stream, tokens = Tokens(text.replace("\n", " ")), []
    while not stream.done:
        tokens.append(stream.next())
    return tokens


def _keyword(token: Token) -> str:
    return "" if token.kind == "quoted" else token.text.upper()
