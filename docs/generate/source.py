"""What the source of the package says of itself."""

from functools import cache
from pathlib import Path

import griffe

from docs.generate.markdown import prose


@cache
def package():
    # Griffe reads the source, so it has the docstrings of constants, and signatures as they were written.
    return griffe.load("kbstore", search_paths=[Path(__file__).resolve().parents[2]], allow_inspection=False)


def docstring(path):
    """The docstring of the module, constant or other object at a dotted path, as Markdown."""
    return prose(package()[path.removeprefix("kbstore.")].docstring.value)


def details(module):
    """A module's docstring without its first line, which is about the code."""
    return docstring(module).split("\n\n", 1)[1]
