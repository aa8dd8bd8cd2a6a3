"""Expressions as rules hold them. The language itself is loaded only when one is read.

A tested expression is a computed attribute. No fact sets it, and it can be declared with only a kind, `VALUES` and
`RANGE`. It has one canonical spelling, so `{a/b}` and `{(a) / b}` are the same, while `"{a}"` is plain text. An
opaque expression is compared by its text and never evaluated. `{invalid ">= " for "age"}` is such a cell that tests
the input `age`.
"""

import json
import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from kbstore import limits
from kbstore.errors import InputError
from kbstore.rules.values import Distinct, Verbatim, composed, quoted

if TYPE_CHECKING:
    from kbstore.feel import Expression

_TEXT = r'"(?:[^"\\]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*+"'
_OPAQUE = rf"\s*(opaque|invalid)\s*({_TEXT})(?:\s*in\s*({_TEXT}))?(?:\s*for\s*({_TEXT}))?\s*"
_BRACED_OPAQUE = re.compile(rf"\{{{_OPAQUE}\}}", re.IGNORECASE)


class Opaque(NamedTuple):
    """This is an expression that kbstore keeps but cannot evaluate."""

    text: str
    language: str = ""
    """The source calls the language so. It is empty for FEEL."""
    subject: str = ""
    """If the text is a cell that tests an input, this is that input."""
    invalid: bool = False
    """The text was meant as FEEL, and has a syntax error."""

    @property
    def formula(self) -> "Formula":
        limits.require(len(self.text), limits.EXPRESSION_CHARACTERS, "characters in one expression")
        parts = ("in", self.language), ("for", self.subject)
        tail = "".join(f" {word} {quoted(text)}" for word, text in parts if text)
        return Formula(f"{{{'invalid' if self.invalid else 'opaque'} {quoted(self.text)}{tail}}}")


class Formula(Distinct):
    """A formula is the canonical rule text of an expression, braces included. It never equals plain text.

    It stands as the value of a computed conclusion. Make one with `formula` or `Opaque.formula`.
    """

    written = ""
    """The author wrote this, which may read otherwise once the names in the base are known."""

    @property
    def source(self) -> str:
        return self[1:-1]

    @cached_property
    def opaque(self) -> Opaque | None:
        return _opaque(self)

    @cached_property
    def expression(self) -> "Expression":
        """An opaque formula has the expression `null`, which reads nothing."""
        return _compiled("null" if self.opaque else self.source)

    @cached_property
    def attribute(self) -> "Computed":
        return Computed(self)

    def __reduce__(self) -> tuple[type["Formula"], tuple[str]]:
        return Formula, (self[:],)


class Computed(Verbatim):
    """This is the name of a computed attribute, such as `{debt / income}`. Plain text finds it in a mapping."""

    formula: Formula

    def __new__(cls, formula: Formula) -> "Computed":
        name = super().__new__(cls, formula)
        name.formula = formula
        return name

    def __reduce__(self) -> tuple[type["Computed"], tuple[Formula]]:
        return Computed, (self.formula,)


NULL = Formula("{null}")


def formula(source: str, names: Iterable[str] = ()) -> Formula:
    """Read what stands between braces. Known `names` may hold symbols and keywords without backticks."""
    return _formula(composed(source), frozenset(names))


def closing_brace(line: str, start: int) -> int | None:
    """Find the end of the expression that opens at `start` in a line of rule text."""
    if match := _BRACED_OPAQUE.match(line, start):
        return match.end() - 1
    from kbstore import feel

    return feel.closing_brace(line, start)


@lru_cache(maxsize=2**12)
def _formula(source: str, names: frozenset[str]) -> Formula:
    if opaque := _opaque(f"{{{source}}}"):
        return opaque.formula
    from kbstore import feel

    found = Formula(composed(f"{{{feel.parse(source, names).text}}}"))
    if not names:
        found.written = source
    return found


def _opaque(braced: str) -> Opaque | None:
    if not (match := _BRACED_OPAQUE.fullmatch(braced)):
        return None
    text, language, subject = (json.loads(part or '""', strict=False) for part in match.groups()[1:])
    return Opaque(text, language, subject, invalid=match[1].lower() == "invalid")


@lru_cache(maxsize=2**12)
def _compiled(source: str) -> "Expression":
    from kbstore import feel

    parsed = feel.parse(source)
    if "external" in parsed.reads.unknown_functions:
        raise InputError(
            f"{{{source[:60]}}} is code in another language, so write it as an opaque expression"
        )
    return feel.Expression(parsed.tree, parsed.reads.unknown_functions)
