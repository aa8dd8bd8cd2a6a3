"""Functions of truth and of null.

`is defined` tells an absent fact from one that is null. `get or else` gives its default for null, and `assert` raises
an error unless its condition is true.
"""

from datetime import datetime, time

from kbstore.errors import InputError
from kbstore.feel.functions.registry import builtin, declare
from kbstore.feel.runtime.comparing import all_of, any_of, equal
from kbstore.feel.runtime.values import Value


@builtin("is(value1, value2) -> boolean")
def _is(a: Value, b: Value) -> bool:
    if type(a) is not type(b):
        return False
    return equal(a, b) is True and (type(a) not in (time, datetime) or a.tzinfo == b.tzinfo)


@builtin("assert(value, condition, cause?: string) -> Any")
def _assert(value: Value, condition: Value, cause: str = "its condition is not true") -> Value:
    if condition is not True:
        raise InputError(f"an assertion failed: {cause}")
    return value


declare({"all|and(*list: list) -> boolean": all_of, "any|or(*list: list) -> boolean": any_of})
declare(
    {
        "not(negand: boolean) -> boolean": lambda value: not value,
        "get or else(value, default) -> Any": lambda value, default: default if value is None else value,
        # The compiler answers for names and paths, which can be absent.
        "is defined(value) -> boolean": lambda value: value is not None,
    },
    steps=None,
    total=True,
)
