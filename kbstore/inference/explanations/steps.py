"""An explanation is a tree, kept as an outline so that a chain of any length needs no recursion."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from typing import Any, NamedTuple

from kbstore.inference.facts import Values
from kbstore.rules.values import jsonable

_DEEPEST_INDENT = 40


class StepKind(StrEnum):
    CONCLUSION = "conclusion"
    GIVEN = "given"
    DEFAULT = "default"
    COMPUTED = "computed"
    RULE = "rule"
    HOLDS = "holds"
    FAILED = "failed"
    UNKNOWN = "unknown"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class Step:
    """A step is one line of an explanation."""

    kind: StepKind
    """This is `conclusion`, `given`, `default`, `computed`, `rule` or `note`, or for a condition `holds`, `failed`
    or `unknown`. A condition is unknown if further facts may still satisfy it.
    """
    text: str
    """This is the line as it is printed."""
    attribute: str | None = None
    """This is the attribute that the step is about."""
    values: Values = ()
    """These are that attribute's values."""
    rule: str | None = None
    """This is the key of the rule that the step shows, or whose condition it shows."""
    condition: str | None = None
    """This is the text of the condition that it shows."""
    depth: int = 0
    """This says how far it is indented."""
    parent: int | None = None
    """This is the position of the step that this one supports."""


@dataclass(frozen=True)
class Explanation:
    """An explanation is an outline of steps, which `result.how` and `result.why_not` give.

    It prints as indented text.
    """

    steps: tuple[Step, ...]
    """The steps are in reading order: each step comes before those that support it."""

    @property
    def rules(self) -> tuple[str, ...]:
        """These are the keys of the rules that it shows."""
        return tuple(dict.fromkeys(step.rule for step in self.steps if step.rule))

    def to_json(self) -> dict[str, Any]:
        steps = [{**asdict(s), "kind": str(s.kind), "values": jsonable(list(s.values))} for s in self.steps]
        return {"steps": steps}

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __str__(self) -> str:
        return "\n".join("  " * min(step.depth, _DEEPEST_INDENT) + step.text for step in self.steps)


class Branch(NamedTuple):
    step: Step
    below: Callable[[], Iterable["Branch"]] = tuple


def outline(roots: Iterable[Branch]) -> Explanation:
    """Grow each branch when the reader gets to it, so that "above" in a step is true."""
    steps: list[Step] = []
    stack: list[tuple[int | None, Iterator[Branch]]] = [(None, iter(roots))]
    while stack:
        parent, branches = stack[-1]
        if (branch := next(branches, None)) is None:
            stack.pop()
        else:
            steps.append(replace(branch.step, depth=len(stack) - 1, parent=parent))
            stack.append((len(steps) - 1, iter(branch.below())))
    return Explanation(tuple(steps))


def note(text: str) -> Branch:
    return Branch(Step(StepKind.NOTE, text))


def more(count: int) -> Branch:
    return note(f"and {count:,} more rule{'s' * (count > 1)}")
