"""The types of FEEL, and whether a value conforms to one."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from kbstore.feel.runtime.temporal import midnight
from kbstore.feel.runtime.values import Function, Months, Range, Value

CLASSES: dict[str, type] = {
    "number": Decimal,
    "string": str,
    "boolean": bool,
    "date": date,
    "time": time,
    "date and time": datetime,
    "days and time duration": timedelta,
    "years and months duration": Months,
    "list": list,
    "context": dict,
    "range": Range,
    "function": Function,
    "Null": type(None),
}
NAMES = {kind: name for name, kind in CLASSES.items()}
# Models also use the names of XML Schema.
CLASSES |= {"integer": Decimal, "long": Decimal, "double": Decimal, "dateTime": datetime}
CLASSES |= {"dayTimeDuration": timedelta, "yearMonthDuration": Months}


@dataclass(frozen=True, slots=True)
class Type:
    """A type is a built-in one with its parts, or else just a name, such as one that a model defines."""

    name: str
    item: "Type | None" = None  # Of a list or range; for a function, its result.
    fields: tuple[tuple[str, "Type"], ...] = ()  # Of a context.
    parameters: tuple["Type", ...] = ()  # Of a function.


def conforms(value: Value, wanted: Type) -> bool:
    """Say whether a value is of a type. Null conforms to every type, and every value to one that is not known."""
    if value is None or wanted.name not in CLASSES:
        return True
    actual: type = type(value)
    if actual is not CLASSES[wanted.name]:
        return False
    if actual is Function:
        return (
            wanted.item is None or value.parameters is None or len(value.parameters) == len(wanted.parameters)
        )
    if wanted.item:
        return all(
            conforms(item, wanted.item) for item in (value if actual is list else (value.start, value.end))
        )
    return all(name in value and conforms(value[name], kind) for name, kind in wanted.fields)


def coerce(value: Value, wanted: Type) -> Value:
    """The value as that type, by DMN's conversions to and from a list of one and from a date; failing those, null."""
    candidates = [value]
    if type(value) is list and len(value) == 1:
        candidates.append(value[0])
    if type(value) is date:
        candidates.append(midnight(value))
    return next((one for one in [*candidates, [value]] if conforms(one, wanted)), None)
