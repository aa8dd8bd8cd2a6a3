"""The types of FEEL, and whether a value conforms to one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from kbstore import limits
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
    """A built-in type, or the name of one that a model defines, which is looked up in a mapping of `Types`."""

    name: str
    item: "Type | None" = None  # Of a list or range; for a function, its result.
    fields: tuple[tuple[str, "Type"], ...] = ()  # Of a context.
    parameters: tuple["Type", ...] = ()  # Of a function.
    allows: Callable[[Value], object] | None = None  # An item definition's allowed values.


Types = Mapping[str, Type]


def conforms(value: Value, wanted: Type, types: Types, *, allowed: bool = True, depth: int = 0) -> bool:
    """Whether a value is of a type, and if `allowed` counts, among its allowed values.

    Null conforms to every type, and every value to a type that is not known.
    """
    if value is None:
        return True
    limits.require(depth, 3 * limits.NESTING, "types defined by one another")

    def fits(part: Value, kind: Type) -> bool:
        return conforms(part, kind, types, allowed=allowed, depth=depth + 1)

    actual: type = type(value)
    if wanted.name not in CLASSES:
        shaped = wanted.name not in types or fits(value, types[wanted.name])
    elif actual is not CLASSES[wanted.name]:
        shaped = False
    elif actual is Function:
        shaped = (
            wanted.item is None or value.parameters is None or len(value.parameters) == len(wanted.parameters)
        )
    elif wanted.item:
        shaped = all(
            fits(item, wanted.item) for item in (value if actual is list else (value.start, value.end))
        )
    else:
        shaped = all(name in value and fits(value[name], kind) for name, kind in wanted.fields)
    return shaped and not (allowed and wanted.allows and not wanted.allows(value))


def coerce(value: Value, wanted: Type, types: Types) -> Value:
    """The value as that type, by DMN's conversions to and from a list of one and from a date; failing those, null."""
    candidates = [value]
    if type(value) is list and len(value) == 1:
        candidates.append(value[0])
    if type(value) is date:
        candidates.append(midnight(value))
    return next((one for one in [*candidates, [value]] if conforms(one, wanted, types)), None)
