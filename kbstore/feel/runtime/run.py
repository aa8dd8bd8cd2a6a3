"""One evaluation: its clock, and how much it may still do."""

from datetime import datetime, time

from kbstore import limits
from kbstore.errors import LimitError
from kbstore.feel.runtime.values import Function, Range, Value

CHARACTERS_A_STEP = 32
HOLDERS = frozenset({list, dict, Range})
SIZED = HOLDERS | {str}
_ZONED = frozenset({time, datetime})  # These are slow to compare.


class Run:
    """The state of one evaluation. Whatever repeats, or takes time by the size of a value, spends steps here."""

    # Defaults on the class make a run nearly free to start.
    steps = limits.EXPRESSION_STEPS
    depth = 0
    pattern_seconds: float = limits.PATTERN_SECONDS
    clock: datetime | None = None
    converted: dict[int, tuple[object, Value]] | None = None

    def now(self) -> datetime:
        if self.clock is None:
            self.clock = datetime.now().astimezone()
        return self.clock

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise LimitError(
                f"too many steps in one expression: the limit is {limits.EXPRESSION_STEPS:,}; "
                "make its loops or lists shorter"
            )

    def make_text(self, length: int) -> None:
        """Pay for a text before it is built."""
        limits.require(length, limits.COMPUTED_CHARACTERS, "characters in a computed text")
        self.spend(length // CHARACTERS_A_STEP)

    def weigh(self, value: Value, depth: int = 0) -> None:
        """Pay for going through a whole value. A part that it holds twice counts twice."""
        kind = type(value)
        if kind is str:
            if len(value) >= CHARACTERS_A_STEP:
                self.spend(len(value) // CHARACTERS_A_STEP)
        elif kind in HOLDERS:
            if depth > limits.NESTING:
                limits.require(depth, limits.NESTING, "levels in a value")
            parts = (
                value
                if kind is list
                else [*value, *value.values()]
                if kind is dict
                else (value.start, value.end)
            )
            steps = len(parts) + 1
            for part in parts:
                kind = type(part)
                if kind is str:
                    steps += len(part) // CHARACTERS_A_STEP
                elif kind in HOLDERS:
                    self.weigh(part, depth + 1)
                elif kind in _ZONED:
                    steps += 10
            self.spend(steps)

    def call(self, function: Function, arguments: list[Value]) -> Value:
        if function.parameters is not None and len(arguments) != len(function.parameters):
            return None
        self.spend(3)
        self.depth += 1
        try:
            limits.require(self.depth, limits.CALL_DEPTH, "calls inside one another")
            return function.body(self, arguments)
        finally:
            self.depth -= 1
