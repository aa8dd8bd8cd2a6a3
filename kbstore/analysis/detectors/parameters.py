"""This module says what each parameter of a detector may be. A plugin's own names pass unchecked."""

from collections.abc import Callable
from typing import Any

from kbstore.settings import exponent, fraction, linkage_name, whole

_CHECKS: dict[str, Callable[[Any, str], Any]] = {
    "share": fraction,
    "small": fraction,
    "theta": fraction,
    "neighbours": whole,
    "clusters": whole,
    "restarts": whole,
    "min_support": whole,
    "seed": lambda value, name: whole(value, name, least=0),
    "power": exponent,
    "linkage": lambda value, name: linkage_name(value),
}


def checked(name: str, value: Any) -> Any:
    return _CHECKS[name](value, name) if name in _CHECKS else value
