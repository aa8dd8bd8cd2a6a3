"""The values of FEEL that Python lacks.

The others are None, bool, Decimal, str, date, time, datetime, timedelta, list and dict: exactly those classes, so
that `type(value) is Decimal` is a whole test. No value is changed once it is made.
"""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_HALF_EVEN, Context, Decimal, DivisionByZero, InvalidOperation, Overflow
from typing import Any, TypeAlias

from kbstore.errors import InputError, LimitError

Value: TypeAlias = Any

# All arithmetic names this context, so the thread's own never counts. Its flags are written but never read.
DECIMAL = Context(34, ROUND_HALF_EVEN, -6143, 6144, 1, 0, [], [DivisionByZero, InvalidOperation, Overflow])


@dataclass(frozen=True, slots=True, order=True)
class Months:
    """A duration of years and months."""

    months: int
    """Its whole length in months, so a year is 12."""

    def __post_init__(self) -> None:
        if abs(self.months) > 12 * 999_999_999:
            raise OverflowError

    def __str__(self) -> str:
        years, months = divmod(abs(self.months), 12)
        parts = f"{years}Y" * bool(years) + f"{months}M" * bool(months or not years)
        return f"{'-' * (self.months < 0)}P{parts}"


@dataclass(frozen=True, slots=True)
class Range:
    """An interval, or with an `operator` a comparison such as `< 10`, whose open side is None."""

    start: Value
    end: Value
    start_included: bool = True
    end_included: bool = True
    operator: str | None = None

    @classmethod
    def of(cls, operator: str, value: Value) -> "Range":
        start, end = None if "<" in operator else value, None if ">" in operator else value
        return cls(start, end, operator in (">=", "="), operator in ("<=", "="), operator)

    @property
    def operand(self) -> Value:
        return self.end if self.start is None else self.start


@dataclass(frozen=True, slots=True, eq=False)
class Function:
    """A function as a value. `body` takes the running evaluation and a list of arguments."""

    parameters: tuple[str, ...] | None  # None takes any number of arguments, by position alone.
    body: Callable[[Any, list[Value]], Value]


class OutOfRangeError(LimitError):
    """A result is a number or a date that FEEL has, but that kbstore cannot hold."""


def too_large(purpose: str = "to compute with", limit: str = "1e6145") -> LimitError:
    return OutOfRangeError(f"a number is too large {purpose}: it must stay below {limit}")


def out_of_time() -> LimitError:
    return OutOfRangeError(
        "a date or duration is out of range: years run from 1 to 9999, and days to 999,999,999"
    )


FAULTS = Overflow, OverflowError, RecursionError
"""Python raises these where an evaluation goes past a limit."""


def explained(fault: Exception) -> InputError:
    """Return the error that tells a user what went wrong in an evaluation."""
    if isinstance(fault, InputError):
        return fault
    if isinstance(fault, RecursionError):
        return LimitError("too many calls inside one another: a function may call itself without end")
    return too_large() if isinstance(fault, Overflow) else out_of_time()


def number_text(number: Decimal) -> str:
    """A number without trailing zeros, and without an exponent unless it would need very many."""
    if not number:
        return "0"
    number = DECIMAL.normalize(number)
    text = DECIMAL.to_sci_string(number)
    return format(number, "f" if abs(number.adjusted()) < 40 else "e") if "E" in text else text
