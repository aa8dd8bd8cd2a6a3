"""Functions that are written for one expression or one base, without a user's text ever becoming code.

Their source is made of fixed templates and numbered names alone. Every text, number and mask reaches them as an object
that is bound to such a name, so functions of one shape also share their compiled form.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from sys import intern
from types import CodeType, FunctionType
from typing import Any


class Script:
    """A script holds all that one function can name, which includes no built-in unless it is among the helpers."""

    def __init__(self, helpers: Mapping[str, Any]) -> None:
        self.helpers = helpers
        self.objects: dict[str, Any] = {}
        self._names: dict[int, str] = {}

    def bind(self, value: Any) -> str:
        """Return the name by which the source can use a value."""
        # Equal texts become one object, which a dict then finds without comparing them.
        value = intern(value) if type(value) is str else value
        name = self._names.setdefault(id(value), f"k{len(self._names)}")
        self.objects[name] = value
        return name

    def define(self, parameters: str, lines: Iterable[str]) -> Callable[..., Any]:
        code = _compiled("\n ".join([f"def generated({parameters}):", *lines]))
        # Python tunes code to the globals that it runs with, so each function gets a copy.
        return FunctionType(code.replace(), {**self.objects, "__builtins__": self.helpers})


@lru_cache(maxsize=2**11)
def _compiled(source: str) -> CodeType:
    module = compile(source, "<generated>", "exec")
    return next(each for each in module.co_consts if isinstance(each, CodeType))
