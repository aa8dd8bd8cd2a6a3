"""Rule text in a file."""

import re
from dataclasses import replace

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.files import decode, lines_of
from kbstore.formats.format import Format, ReadOptions
from kbstore.rules import RuleBase, base_text, parse_base


def _check_size(text: str) -> None:
    """Counting is far quicker than parsing up to the limit."""
    starts = [line[:10].upper().rstrip() for line in lines_of(text) if line and line[0] != "#"]
    declarations = starts.count("ATTRIBUTE")
    names = sum(start.startswith("BASE ") for start in starts)
    limits.require(declarations, limits.RULES, "attributes")
    limits.require(len(starts) - declarations - names, limits.RULES, "rules in one base")


def _read(data: bytes, options: ReadOptions) -> RuleBase:
    text, note = decode(data, options.encoding)
    _check_size(text)
    try:
        return replace(parse_base(text), notes=(note,))
    except InputError as error:
        # Excel gives tab-separated tables the extension .txt.
        if "\t" in text and not re.search(r"\sTHEN\s", text, re.IGNORECASE):
            error.cause += "; if this is a decision table, give --format csv"
        raise


FORMAT = Format(
    extensions=(".rules", ".txt"),
    lossless=True,
    read=_read,
    options=("encoding",),
    write=lambda base: base_text(base).encode(),
)
"""Rule text is kbstore's own notation. An export keeps everything."""
