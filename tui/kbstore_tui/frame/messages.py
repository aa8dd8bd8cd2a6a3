"""The library's messages name commands and their options. This module names the app's own instead."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from kbstore import InputError, ReleaseError
from kbstore_tui.wording import sentence

_WORDS = [
    (
        r"name it in:.+? to test it|begin its name with in: to test (?:it|for equal values)",
        "make it an input (r)",
    ),
    (r"name (?:others|the outputs|the output columns) with --outputs", "choose the outputs with r"),
    (r"name it with --notes or --outputs", "make it a note or an output"),
    (r"name it with --(note|output)s", r"give it the role \1 (r)"),
    (r"name (?:its|the) column with --text", "give its column the kind “as written” (k)"),
    (r"; `kbstore test` says why", "; page 7 says why"),
    (r" by `kbstore review [^`]*`", " with x"),
    (r"runs `kbstore approve [^`]*`", "approves it"),
    (r" with `kbstore live`", ""),
]
_FLAG = re.compile(r"(?<![\w'\"-])--([a-z]+(?:-[a-z]+)?)\b")


def reworded(message: object) -> str:
    text = sentence(message)
    for pattern, words in _WORDS:
        text = re.sub(pattern, words, text)
    return _FLAG.sub(lambda flag: f"the option {flag[1].replace('-', ' ').capitalize()}", text)


@contextmanager
def in_our_words() -> Iterator[None]:
    try:
        yield
    except (InputError, ReleaseError) as error:
        raise InputError(reworded(error)) from error
