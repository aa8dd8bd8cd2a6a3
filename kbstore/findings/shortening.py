"""This module finds the expressions in a text, and shortens those that would swamp it."""

import re
from collections.abc import Iterator

from kbstore.findings.wording import LONGEST, column_name
from kbstore.rules import Computed, Formula

_BRACE_OR_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"?|`[^`\n]*`|[{}]', re.DOTALL)


def braced(text: str) -> Iterator[tuple[int, int | None]]:
    """Yields where each expression starts and ends. One that is still open has no end."""
    depth = start = 0
    for match in _BRACE_OR_QUOTED.finditer(text):
        if match[0] == "{":
            start, depth = start if depth else match.start(), depth + 1
        elif match[0] == "}" and depth and not (depth := depth - 1):
            yield start, match.end()
    if depth:
        yield start, None


def shortened(text: object) -> str:
    """Names each long expression as the findings do, by the longest name that it reads."""
    short = str(text)
    for start, end in reversed([*braced(short)]):
        if end and end - start > LONGEST:
            short = short[:start] + column_name(Computed(Formula(short[start:end]))) + short[end:]
    return short
