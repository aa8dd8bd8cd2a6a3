"""A rule base as JSON. It loses nothing."""

import re

from kbstore.formats.format import Format
from kbstore.formats.json.reading import read
from kbstore.formats.json.writing import write


def _has_rules(data: bytes) -> bool:
    """A JSON Schema has the members `if` and `then` too, but theirs are no lists."""
    return bool(re.search(rb'"(?:if|then)"\s*+:\s*+\[', data.replace(b"\0", b"")))


FORMAT = Format(
    extensions=(".json",), recognises=_has_rules, lossless=True, read=read, write=write, options=("encoding",)
)
"""This is kbstore's own JSON. An export keeps everything, and has one rule on a line, so that a diff reads well."""
