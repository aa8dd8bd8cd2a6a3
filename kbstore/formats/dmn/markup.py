"""Writes XML elements as text."""

import re
from xml.sax.saxutils import escape, quoteattr

from kbstore.errors import InputError

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def tag(name: str, attributes: dict[str, str] | None = None, inside: str | None = "") -> str:
    """Put an element around XML that is already escaped. With None inside, it is left open."""
    given = "".join(
        f" {key}={quoteattr(_checked(value))}" for key, value in (attributes or {}).items() if value
    )
    if inside is None:
        return f"<{name}{given}>"
    return f"<{name}{given}>{inside}</{name}>" if inside else f"<{name}{given}/>"


def escaped(text: str) -> str:
    """Write text so that a parser gives it back."""
    return escape(_checked(text), {"\r": "&#13;"})


def cell(name: str, expression: str, attributes: dict[str, str] | None = None) -> str:
    """Write an element that holds an expression, unless there is none."""
    return tag(name, attributes, f"<text>{escaped(expression)}</text>") if expression else ""


def _checked(text: str) -> str:
    if found := _NOT_IN_XML.search(text):
        raise InputError(f"XML cannot hold the character {found[0]!r} in {text[:60]!r}")
    return text
