"""A goal is something that a case must bring about."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

from kbstore.feel.syntax.tree import Literal, Node

Sum: TypeAlias = dict[Node | None, Fraction]
"""Each term has its factor, and None has the constant."""


@dataclass(frozen=True, eq=False, slots=True)
class Bound:
    """A sum is below, at most or equal to 0. None of its terms is null."""

    sum: Sum
    operator: str
    like: Any = None
    """This constant shows what type the terms have, unless they are numbers."""


@dataclass(frozen=True, slots=True)
class Is:
    """A term equals a literal, or does not."""

    term: Node
    value: Literal
    holds: bool = True


@dataclass(frozen=True, eq=False, slots=True)
class Either:
    """All the goals of one option hold. The likeliest comes first."""

    options: "tuple[Goals, ...]"


Atom: TypeAlias = Bound | Is
Goals: TypeAlias = tuple[Bound | Is | Either, ...]

NULL, TRUE, FALSE = Literal(None), Literal(True), Literal(False)
ALWAYS: Goals = ()
NEVER: Goals = (Either(()),)


def either(options: Iterable[Goals]) -> Goals:
    left = tuple(option for option in options if NEVER[0] not in option)
    if ALWAYS in left:
        return ALWAYS
    return (Either(left),) if left[1:] else left[0] if left else NEVER


def every(parts: Iterable[Goals]) -> Goals:
    goals = tuple(goal for part in parts for goal in part)
    return NEVER if NEVER[0] in goals else goals


def terms_of(atom: Atom) -> list[Node]:
    return [atom.term] if isinstance(atom, Is) else [term for term in atom.sum if term is not None]


def added(first: Sum, second: Sum, factor: Fraction | int = 1) -> Sum:
    """Add a multiple of the second sum. A term that cancels out stays, since it must still be known."""
    return first | {term: first.get(term, 0) + factor * each for term, each in second.items()}
