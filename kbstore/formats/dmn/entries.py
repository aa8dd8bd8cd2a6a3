"""The cells of a decision, from their text to conditions and conclusions."""

from dataclasses import dataclass
from functools import cached_property

from kbstore import feel, limits
from kbstore.feel import tree
from kbstore.formats.dmn.cells import Choices, choices_of, value_of
from kbstore.formats.dmn.model.trees import NULL
from kbstore.formats.xml import Element
from kbstore.rules import Formula, Opaque, Value, formula

Parsed = tree.Node | Opaque
"""This is an expression, or text that cannot be evaluated."""

_SHOUTED = frozenset({"AND", "OR", "NOT"})


def evaluable(expression: tree.Node, text: str) -> Parsed:
    """Keep an expression as its text if it calls what kbstore lacks, or only seems to be FEEL."""
    reads = feel.Expression(expression).reads
    for name in (".".join(path) for path in reads.paths):
        # FEEL's operators are in lower case, so `a AND b` reads as one name.
        if not _SHOUTED.isdisjoint(name.split()) or len(name) > limits.NAME_CHARACTERS:
            return Opaque(text, invalid=True)
    return Opaque(text or feel.to_text(expression)) if reads.opaque else expression


def as_formula(parsed: Parsed) -> Formula:
    return parsed.formula if isinstance(parsed, Opaque) else formula(feel.to_text(parsed))


def original(element: Element) -> Formula | None:
    """Give the expression that an export had to respell, unless the cell has been edited since."""
    is_intact = element.own("formula") and element.own("written") == element.text
    return formula(element.own("formula")) if is_intact else None


@dataclass(eq=False)
class Test:
    """An input entry. Cells of a column that have the same text share one."""

    element: Element
    tests: tree.UnaryTests | Opaque

    @cached_property
    def choices(self) -> Choices | None:
        return None if isinstance(self.tests, Opaque) else choices_of(self.tests)


@dataclass(eq=False)
class Result:
    """An output entry, a default, or the logic of a decision that is no table."""

    element: Element
    parsed: Parsed

    @cached_property
    def value(self) -> Value | None:
        """Its value, if it is a plain one."""
        return None if isinstance(self.parsed, Opaque) else value_of(self.parsed)

    @property
    def is_null(self) -> bool:
        return self.parsed == NULL
