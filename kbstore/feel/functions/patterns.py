"""Functions of regular expressions, which FEEL takes from XPath.

A pattern is a regular expression as XPath has it. In a replacement, `$1` stands for the first group.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from time import thread_time
from typing import TYPE_CHECKING, TypeAlias

from kbstore import limits
from kbstore.errors import LimitError
from kbstore.feel.functions.registry import declare
from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.values import Value

if TYPE_CHECKING:
    import regex  # It is slow to load, and few expressions have a pattern.

Pattern: TypeAlias = "regex.Pattern[str]"
_PIECE = re.compile(r"\\[pP]\{[^{}]*\}|\\.|\{\d+(?:,\d*)?\}|-\[|\(\?[-\w^]*[:)]|.", re.DOTALL)


def _without_spaces(pattern: str) -> str:
    return re.sub(r"(\[(?:\\.|[^\]\\])*+\]?|\\[\[\\])|[ \t\r\n]", lambda found: found[1] or "", pattern)


def _translate(pattern: str, flags: str) -> Iterator[str]:
    """The pieces of a pattern as the library spells them. It writes out counted repeats, so their size is bounded."""
    classes, sizes, last = 0, [0], 0
    pieces = _PIECE.findall(pattern)
    for place, piece in enumerate(pieces):
        if piece[:3] in (r"\p{", r"\P{"):
            if " " in piece:
                raise ValueError
            piece = piece.replace("{Is", "{In") if _is_block(piece[5:-1]) else piece
        if classes:
            empty = piece == "]" and pieces[place - 1 - (pieces[place - 1] == "^")] in ("[", "-[")
            if empty or (piece[0] == "\\" and piece[1:].isdigit()):
                raise ValueError
            classes += (piece in ("[", "-[")) - (piece == "]")
            yield {"-[": "--[", "|": r"\|", "~": r"\~"}.get(piece, piece)
            continue
        if piece[0] == "{" and piece[1:]:
            sizes[-1] += last * (count := int(piece[1:-1].split(",")[0][:12]) or 1) - last
            last *= count
        elif piece == "(" or (piece[0] == "(" and piece[-1] == ":"):
            sizes.append(0)
        elif piece not in "?*+":
            last = sizes.pop() + 1 if piece == ")" and sizes[1:] else 1
            sizes[-1] += last
        # The library's own verbose mode and comments could hide a repeat from this count.
        if (piece[:2] == "(?" and "x" in piece) or pieces[place : place + 3] == ["(", "?", "#"]:
            raise ValueError
        limits.require(
            sizes[-1], limits.PATTERN_CHARACTERS, "characters in a pattern, with its repeats written out"
        )
        classes += piece in ("[", "-[")
        if piece == "." and "s" not in flags:
            piece = r"[^\n\r]"
        yield r"\Z" if piece == "$" and "m" not in flags else piece


def _is_block(name: str) -> bool:
    import regex

    try:
        return bool(regex.compile(rf"\p{{Block={name}}}"))
    except regex.error:
        return False


@lru_cache(maxsize=256)
def _compile(pattern: str, flags: str) -> "Pattern | None":
    import regex

    known = {"i": regex.IGNORECASE, "s": regex.DOTALL, "m": regex.MULTILINE, "x": 0, "q": 0}
    limits.require(len(pattern), limits.PATTERN_CHARACTERS, "characters in a pattern")
    try:
        options = sum(known[flag] for flag in set(flags))
        if "q" in flags:
            pattern = regex.escape(pattern)
        else:
            pattern = "".join(_translate(_without_spaces(pattern) if "x" in flags else pattern, flags))
        return regex.compile(f"(?-f){pattern}", options | regex.VERSION1, cache_pattern=False)
    except (regex.error, ValueError, KeyError):
        return None


def _timed(
    use: Callable[..., Value], flags_at: int, run: Run, text: str, pattern: str, *more: Value
) -> Value:
    """Run a function of a pattern within the time that the evaluation has left for all its patterns."""
    started = thread_time()
    try:
        if run.pattern_seconds <= 0:
            raise TimeoutError
        flags = "".join(filter(None, more[flags_at:]))
        compiled = _compile(pattern, flags)
        return compiled and use(run, text, compiled, *more[:flags_at])
    except TimeoutError:
        raise LimitError(
            f"patterns take too long: the limit is {limits.PATTERN_SECONDS} second; "
            "avoid a repeat inside a repeat"
        ) from None
    finally:
        run.pattern_seconds -= thread_time() - started


def _matches(run: Run, text: str, pattern: Pattern) -> bool:
    return pattern.search(text, timeout=run.pattern_seconds) is not None


def _found(run: Run, text: str, pattern: Pattern) -> Iterator["regex.Match[str]"]:
    for found in pattern.finditer(text, timeout=run.pattern_seconds):
        run.spend(2)
        yield found


def _replace(run: Run, text: str, pattern: Pattern, replacement: str) -> str:
    pieces = re.findall(r"\\([\\$])|\$([0-9])|([^\\$]+|.)", replacement, re.DOTALL)
    parts, length, done = [], 0, 0
    for found in _found(run, text, pattern):
        run.spend(len(pieces))
        parts.append(text[done : found.start()])
        for escaped, group, plain in pieces:
            parts.append(escaped or plain or (int(group) <= pattern.groups and found[int(group)]) or "")
            length += len(parts[-1])
            limits.require(length, limits.COMPUTED_CHARACTERS, "characters in a computed text")
        done = found.end()
    parts.append(text[done:])
    run.make_text(sum(map(len, parts)))
    return "".join(parts)


def _split(run: Run, text: str, pattern: Pattern) -> list[str]:
    parts, done = [], 0
    for found in _found(run, text, pattern):
        if found[0] or 0 < found.start() < len(text):
            parts.append(text[done : found.start()])
            done = found.end()
    return [*parts, text[done:]]


def _extract(run: Run, text: str, pattern: Pattern) -> list[str]:
    return [found[0] for found in _found(run, text, pattern)]


declare(
    {
        "matches(input: string, pattern: string, flags?: string?) -> boolean": partial(_timed, _matches, 0),
        "replace(input: string, pattern: string, replacement: string, flags?: string?) -> string": partial(
            _timed, _replace, 1
        ),
        "split(string: string, delimiter: string) -> list": partial(_timed, _split, 0),
        "extract(string: string, pattern: string) -> list": partial(_timed, _extract, 0),
    },
    run=True,
    steps=5,
)
