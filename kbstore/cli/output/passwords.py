"""This module keeps a database password out of messages, even where a location was typed in the wrong place."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from urllib.parse import unquote

from kbstore.passwords import HIDDEN, PASSWORD_KEY, could_hold_password

_PASSWORDS = (
    re.compile(r":(?![/\\])([^:]+)@"),
    re.compile(r"//[^:/]*:(.+)@", re.DOTALL),
    re.compile(rf"{PASSWORD_KEY}\s*('[^']+'|\"[^\"]+\"|[^&;\s]+)", re.IGNORECASE),
)
_RULE = re.compile(r"\bIF\s.*\sTHEN\s", re.IGNORECASE | re.DOTALL)

_locations: list[str] = []
_passwords: list[str] = []
_misplaced: list[str] = []
"""These are passwords that a message may quote apart from their location."""


def learn(arguments: Sequence[str], default_store: str) -> None:
    """Note what must not be shown of one command line."""
    words = [part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    words = [word for word in words if not _RULE.search(word)]  # A rule may well be about passwords.
    locations = [word for word in (*words, default_store) if could_hold_password(word)]
    _locations[:] = _spellings([*locations, *(str(PurePath(location)) for location in locations)])
    others = [word for before, word in zip(["", *words], words, strict=False) if before != "--db"]
    loose = _passwords_in(word for word in others if word in locations and "copy" not in words)
    # Without quotes, the shell splits `password = secret` into three arguments.
    loose += _PASSWORDS[-1].findall(" ".join(word for word in words if not _passwords_in([word])))
    _misplaced[:] = _spellings(loose)
    _passwords[:] = _spellings(_passwords_in(locations))


def hidden(text: str, *, anywhere: bool = False) -> str:
    """A password may be an everyday word, so one that was given in its place goes only from a traceback."""
    for secret in (*_locations, *_misplaced, *(_passwords if anywhere else ())):
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", HIDDEN, text, flags=re.IGNORECASE)
    return text


def _passwords_in(locations: Iterable[str]) -> list[str]:
    return [found for location in locations for form in _PASSWORDS for found in form.findall(location)]


def _spellings(texts: Iterable[str]) -> list[str]:
    bare = {text.strip("'\" ") for text in texts} - {""}
    spellings = {spelling for text in bare for spelling in (text, unquote(text), repr(text)[1:-1])}
    return sorted(spellings, key=len, reverse=True)
