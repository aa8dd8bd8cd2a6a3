"""The built-in functions of DMN 1.5, and those that Camunda adds. Each module declares its own on import."""

from kbstore.feel.functions import contexts, dates, lists, logic, numbers, patterns, ranges, strings
from kbstore.feel.functions.registry import BUILT_IN, resolve

__all__ = [
    "BUILT_IN",
    "contexts",
    "dates",
    "lists",
    "logic",
    "numbers",
    "patterns",
    "ranges",
    "resolve",
    "strings",
]
