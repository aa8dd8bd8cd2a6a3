"""A rule base as JSON. It loses nothing."""

from kbstore.formats.format import Format
from kbstore.formats.json.reading import read
from kbstore.formats.json.writing import write


def _has_rules(data: bytes) -> bool:
    return b'"if"' in data and b'"then"' in data


FORMAT = Format(
    extensions=(".json",), recognises=_has_rules, lossless=True, read=read, write=write, options=("encoding",)
)
