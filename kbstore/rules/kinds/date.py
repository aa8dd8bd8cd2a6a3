"""Days of the calendar, without a time.

A date is a day. Answers give it as a `datetime.date`, and as ISO text in JSON and CSV. The policies `min` and `max`
pick the earliest and the latest.
"""

import re
from contextlib import suppress
from datetime import date, datetime, time
from math import ceil

from kbstore.errors import InputError
from kbstore.rules.intervals import Interval
from kbstore.rules.kinds.discrete import Discrete
from kbstore.rules.kinds.kind import Context
from kbstore.rules.values import Value, quote

_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_DATE = re.compile(_DAY)
_TIMESTAMP = re.compile(f"{_DAY}[T ]")
_FIRST, _LAST = date.min.toordinal(), date.max.toordinal()


class Date(Discrete):
    noun = "a date such as 2026-01-31"
    literal = _DAY
    origin = date(2000, 1, 1).toordinal()

    def has(self, value: Value) -> bool:
        return isinstance(value, date)

    def parse(self, value: Value, name: str) -> Value:
        if isinstance(value, datetime):
            if value.time() == time():
                return value.date()
        elif isinstance(value, date):
            return value
        elif isinstance(value, str) and _DATE.fullmatch(value):
            try:
                return date.fromisoformat(value)
            except ValueError:
                raise InputError(f"{quote(name)} is a date, and the calendar has no {value}") from None
        raise InputError(f"{quote(name)} is a date, and {quote(value)} is not one; write it as 2026-01-31")

    def _read(self, fact: Value, context: Context) -> Value:
        """A timestamp stands for the day that it shows, in its own time zone."""
        if isinstance(fact, str) and _TIMESTAMP.match(fact):
            with suppress(ValueError):
                return datetime.fromisoformat(fact).date()
        return self.parse(fact, context.name)

    def place(self, value: Value) -> float | None:
        return value.toordinal() if isinstance(value, date) else None

    def value_at(self, place: float) -> Value:
        return date.fromordinal(ceil(min(max(place, _FIRST), _LAST)))

    def ends(self, span: Interval) -> tuple[float, float]:
        first, last = super().ends(span)
        return max(first, _FIRST), min(last, _LAST)
