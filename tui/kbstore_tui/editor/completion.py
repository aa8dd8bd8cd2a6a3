"""This module works out which words may come next in a rule, or in a list of facts."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kbstore import InputError, Policy, RuleBase
from kbstore.findings.shortening import braced
from kbstore.rules import Formula, Value, attribute_text, quote
from kbstore.rules.tokens import Token, Tokens
from kbstore_tui.editor.braces import matching, words_of
from kbstore_tui.editor.drafts import DECLARATION

MOST_CHOICES = 200
_PIECES = re.compile(r'"(?:[^"\\]|\\.)*+"?|[^\s=<>!(),:"}]+|.', re.DOTALL)
_CLOSED = re.compile(r'"(?:[^"\\]|\\.)*+"|[\s=<>!(),:}]', re.DOTALL)
_OPERATORS = ["=", "!=", "IN (", "NOT IN (", "IS MISSING", "IS KNOWN"]
_COMPARISONS = ["<", "<=", ">", ">="]
_AFTER_KEYWORD = {"IS": ["MISSING", "KNOWN"], "NOT": ["IN ("], "IN": ["("], "OR": ["MISSING"]}
LABELS = ("owner", "source", "tags", "note", "priority", "support", "confidence")
_KINDS = ("NUMERIC", "INTEGER", "DATE", "SYMBOLIC", "BOOLEAN", "ANY")
_CLAUSES = ("VALUES", "RANGE", "DEFAULT", "POLICY", "GROUP", "ASK")
DECLARING = (*_KINDS, "REQUIRED", "MANY", "EXACT", *_CLAUSES)


class Completions(NamedTuple):
    typed: str
    """This is the beginning of a word, which a choice replaces."""
    choices: list[str]


@dataclass(frozen=True)
class Vocabulary:
    base: RuleBase
    values: dict[str, list[str]]
    """Each attribute has its declared values first, and then the others from the commonest down."""
    labels: dict[str, list[str]]
    """These are the owners, sources and tags in use."""

    @classmethod
    def of(cls, base: RuleBase) -> "Vocabulary":
        used: dict[str, Counter[Value]] = defaultdict(Counter)
        for rule in base:
            for condition in rule.conditions:
                used[condition.attribute].update(condition.values)
            for conclusion in rule.conclusions:
                if not isinstance(conclusion.value, Formula):
                    used[conclusion.attribute][conclusion.value] += 1
        values = {}
        for name, attribute in base.attributes.items():
            commonest = sorted((-count, quote(value)) for value, count in used[name].items())
            declared = attribute.kind.all_values or attribute.values
            values[name] = [*dict.fromkeys([*map(quote, declared), *(text for _, text in commonest)])]
        labels = {
            "owner": {rule.owner for rule in base},
            "source": {rule.source for rule in base},
            "tags": {tag for rule in base for tag in rule.tags},
        }
        return cls(base, values, {name: sorted(map(quote, texts - {""})) for name, texts in labels.items()})

    @cached_property
    def _expression_words(self) -> list[str]:
        return words_of(self.base)

    def complete(self, before: str, *, facts: bool = False, rewriting: bool = False) -> Completions:
        """Returns the choices for a cursor that stands after this text."""
        above, _, line = before.rpartition("\n")
        declaring = not facts and DECLARATION.match(line)
        before = line if declaring else f"{DECLARATION.sub('', above)}\n{line}"
        for start, end in () if facts else braced(before):
            if end is None:
                return Completions(*matching(before[start:], self._expression_words))
        last = ["", *_PIECES.findall(before)][-1]
        typed = "" if _CLOSED.fullmatch(last) else last
        try:
            tokens = tokens_of(before[: len(before) - len(typed)])
        except InputError:
            return Completions(typed, [])
        if facts:
            choices = self._in_facts(tokens)
        elif declaring:
            choices = self._in_declaration(tokens)
        else:
            choices = self._in_rule(tokens, rewriting)
            choices = [*choices, "ATTRIBUTE"] if line == typed and (typed or not tokens) else choices
        wanted = typed.lstrip('"').casefold()
        found = [choice for choice in choices if wanted in choice.casefold()]
        found.sort(key=lambda choice: not choice.lstrip('"').casefold().startswith(wanted))
        return Completions(typed, [] if typed in found else found[:MOST_CHOICES])

    def _names(self, *, outputs_first: bool) -> list[str]:
        inputs, outputs = self.base.inputs, self.base.outputs
        return [quote(name) for name in (outputs + inputs if outputs_first else inputs + outputs)]

    def _in_declaration(self, tokens: list[Token]) -> list[str]:
        """An attribute comes with all that is declared about it, since the line replaces that."""
        if len(tokens) == 1:
            attributes = self.base.attributes.items()
            return [
                attribute_text(each).removeprefix("ATTRIBUTE ") if each.is_declared else quote(name)
                for name, each in attributes
            ]
        words = [_keyword(token) for token in tokens[2:]]
        if words and words[-1] in _CLAUSES:
            return {"POLICY": list(map(str, Policy)), "VALUES": ["("]}.get(words[-1], [])
        used = {*words, *(() if set(words).isdisjoint(_KINDS) else _KINDS)}
        return [] if words.count("(") > words.count(")") else [word for word in DECLARING if word not in used]

    def _in_labels(self, tokens: list[Token]) -> list[str]:
        """The tokens are those from WITH on."""
        words = [_keyword(token) for token in tokens]
        if words.count("(") > words.count(")"):
            listed = {quote(token.text) for token in tokens[words.index("(") :]}
            return (
                [tag for tag in self.labels["tags"] if tag not in listed]
                if words[-1] in ("(", ",")
                else [",", ")"]
            )
        if words[-1] in ("WITH", ","):
            return [f"{name} =" + " (" * (name == "tags") for name in LABELS if name.upper() not in words]
        if words[-1] == "=":
            return self.labels.get(words[-2].lower(), [])
        return ["="] if words[-2] in ("WITH", ",") else [","]

    def _in_facts(self, tokens: list[Token]) -> list[str]:
        if len(tokens) > 1 and _keyword(tokens[-1]) == "=":
            return self.values.get(tokens[-2].text, [])
        return [f"{name} =" for name in self._names(outputs_first=False)]

    def _in_rule(self, tokens: list[Token], rewriting: bool) -> list[str]:
        words = [_keyword(token) for token in tokens]
        if "IF" not in words:
            return ["IF"]
        if "WITHOUT" in words:
            return [n for n in LABELS if n.upper() not in words] if words[-1] in ("WITHOUT", ",") else [","]
        if "WITH" in words:
            return self._in_labels(tokens[words.index("WITH") :])
        concluding = "THEN" in words
        start = max(index for index, word in enumerate(words) if word in ("IF", "AND", "THEN")) + 1
        if start == len(tokens):
            computed = () if concluding else self.base.computed
            return [*self._names(outputs_first=concluding), *map(quote, computed)]
        name, last = tokens[start].text, words[-1]
        is_expression = isinstance(name, Formula)
        name = name[:]  # A formula equals no text, not even the name of its computed attribute.
        if start == len(tokens) - 1:
            attribute = self.base.attributes.get(name)
            ordered = attribute is not None and attribute.kind.is_ordered
            if is_expression and not (attribute and ordered):
                return ["AND", "THEN", *_COMPARISONS, *_OPERATORS]
            return ["="] if concluding else _COMPARISONS * ordered + _OPERATORS
        if last in ("=", "!=", "(", ","):
            listed = {quote(token.text) for token in tokens[start + 1 :]}
            return [value for value in self.values.get(name, []) if value not in listed]
        if "(" in words[start:] and last != ")":
            return [",", ")"]
        if last in _COMPARISONS:
            return []
        if concluding:
            return ["AND", "WITH", *["WITHOUT"] * rewriting]
        return _AFTER_KEYWORD.get(last, ["AND", "THEN", *["OR MISSING"] * (last not in ("MISSING", "KNOWN"))])


def tokens_of(text: str) -> list[Token]:
    stream, tokens = Tokens(text.replace("\n", " ")), []
    while not stream.done:
        tokens.append(stream.next())
    return tokens


def _keyword(token: Token) -> str:
    return "" if token.kind == "quoted" else token.text.upper()
