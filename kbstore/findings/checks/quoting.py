from collections.abc import Iterator

from kbstore.findings import BaseContext, Column, Finding, Reason, Severity, Suspect
from kbstore.findings.text.expressions import contents, rules_with
from kbstore.findings.text.shapes import unpaired
from kbstore.findings.wording import said_once, shown
from kbstore.rules import Rule

QUOTES = "\"'“”‘’"
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_QUOTED = "is in quotation marks, which are part of the value"


class Quoting(Finding):
    """The rule has a value with a bracket or a quotation mark that lacks its partner, or with quotes around it
    that became part of it.

    The fix drops the quotes, or closes the bracket at the end. Quotes that break a whole cell make it `invalid`.

    Bad:
        IF size = large THEN label = "Heavy (two people"

    Good:
        IF size = large THEN label = "Heavy (two people)"
    """

    name = "quoting"
    title = "Stray quote or bracket"
    severity = Severity.WARNING
    replaces = ("spelling", "lone-value", "undeclared", "odd-shape", "letter-case")

    def check_values(self, column: Column) -> Iterator[Suspect]:
        for flaw, words in column.grouped(_flaws).items():
            for word in () if column.is_habit(words) else words.difference(column.attribute.values):
                reason = self.reason(f"{shown(word)} {flaw}.", strength=0.8)
                yield Suspect(word, reason, _mended(word))

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        """An expression may join texts that each hold half of a pair."""
        for name, formula in context.base.usage.formulas:
            texts = contents(formula).texts if name in context.base.usage.concluded else ()
            if (
                (mark := unpaired("".join(texts)))
                and sum(mark in text for text in texts)
                and " + " not in formula
            ):
                reason = self.reason(
                    f"A text in its expression has a {mark} that lacks its partner.", attributes=name
                )
                yield from said_once(
                    rules_with(context.comparison, {formula}), reason, context.comparison.index.order
                )


def _flaws(word: str) -> Iterator[str]:
    if len(word) < 3:
        return
    if mark := unpaired(word):
        yield f"has a {mark} that lacks its partner"
    elif word[0] in QUOTES and word[-1] in QUOTES and not set(word[1:-1]) & set(QUOTES):
        yield _QUOTED


def _mended(word: str) -> str | None:
    mark = unpaired(word)
    meant = word + _CLOSERS[mark] if mark in _CLOSERS else word.strip(QUOTES)
    return meant if meant and not unpaired(meant) else None
