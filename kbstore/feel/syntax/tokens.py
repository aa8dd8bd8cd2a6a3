"""Text to tokens, and the way in which texts and names are quoted."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kbstore.errors import InputError

_START = (
    r"?_A-Za-z\u00aa\u00b5\u00ba\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u02ff\u0370-\u037d\u037f-\u1fff\u200c\u200d"
    r"\u2070-\u218f\u2c00-\u2fef\u3001-\ud7ff\uf900-\ufdcf\ufdf0-\ufefe\uff00-\ufffd\U00010000-\U000effff"
)
_LATER = r"0-9'\u2019\u00b7\u0300-\u036f\u203f\u2040"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\ufeff]+|//[^\r\n]*|/\*.*?\*/)
    |(?P<number>(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
    |(?P<word>(?![{_LATER}])[{_START}{_LATER}]+)
    |(?P<string>"(?:[^"\\]|\\.)*+")
    |(?P<quoted>`(?:[^`\\]|\\.)*+`)
    |(?P<unclosed>(?:["`]|/\*).*)
    |(?P<symbol>\.\.|\*\*|[<>!]=|->|.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"""\\(u[0-9a-fA-F]{4}|U(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|[nrt"'`\\])""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_ESCAPED = {character: f"\\{letter}" for letter, character in _CONTROLS.items()} | {"\\": "\\\\"}


class ExpressionError(InputError):
    """An expression does not parse. `offset` is the index of the place in its text."""

    offset = 0


class Token(NamedTuple):
    kind: str
    text: str
    offset: int
    spaced: bool  # Whether a space or a comment comes before it.


def syntax_error(text: str, offset: int, problem: str) -> ExpressionError:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    place = f"line {line}, column {column}" if "\n" in text.strip() else f"character {offset + 1}"
    error = ExpressionError(f"at {place} of the expression: {problem}", column=column)
    error.offset = offset
    return error


def scan(text: str, start: int = 0) -> Iterator[Token]:
    spaced = False
    for found in _TOKEN.finditer(text, start):
        if found.lastgroup != "space":
            yield Token(found.lastgroup or "", found[0], found.start(), spaced)
        spaced = found.lastgroup == "space"


def closing_brace(text: str, start: int = 0) -> int | None:
    """The index of the `}` that closes the `{` at `start`, passing over texts and comments; None if there is none."""
    depth = 0
    for token in scan(text, start):
        depth += (token.text == "{") - (token.text == "}")
        if depth <= 0:
            return token.offset if token.text == "}" else None
    return None


def unquote(token: str) -> str:
    """What stands between the quotes. An unknown escape such as `\\d` stays, as patterns need it."""
    if "\\" not in token:
        return token[1:-1]
    text = _ESCAPE.sub(
        lambda found: chr(int(found[1][1:], 16)) if found[1][1:] else _CONTROLS.get(found[1], found[1]),
        token[1:-1],
    )
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")  # Joins surrogate pairs.


def quote(text: str, mark: str = '"') -> str:
    if text.isascii() and text.isprintable() and mark not in text and "\\" not in text:
        return mark + text + mark

    def escape(character: str) -> str:
        if character in _ESCAPED or character == mark:
            return _ESCAPED.get(character, f"\\{mark}")
        # Python's idea of "printable" moves with Unicode, and a canonical text must not.
        code = ord(character)
        hidden = (
            code < 32
            or 0x7F <= code <= 0xA0
            or 0xD800 <= code <= 0xDFFF
            or code in (0x2028, 0x2029, 0xFFFE, 0xFFFF)
        )
        return f"\\u{code:04x}" if hidden else character

    return mark + "".join(map(escape, text)) + mark
