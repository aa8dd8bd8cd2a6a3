"""The pieces of Markdown that the reference is made of."""

import re
from textwrap import dedent

_INDENTED = re.compile(r"(?<=:\n)\n?((?:    .*\n?|\n(?=    ))+)")


def block(text, language="text"):
    return f"```{language}\n{dedent(text).strip()}\n```"


def prose(docstring):
    """A docstring as Markdown. Lines that are indented under a colon are an example."""
    return _INDENTED.sub(lambda found: f"\n{block(found[1])}\n", docstring or "").strip()


def table(header, rows):
    lines = [[" ".join(str(cell).split()).replace("|", r"\|") for cell in row] for row in rows]
    if not lines:
        return ""
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *lines])
