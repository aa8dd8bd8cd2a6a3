"""A rule base as JSON. It loses nothing."""

from kbstore.formats.format import Format
from kbstore.formats.json.reading import read
from kbstore.formats.json.writing import write

FORMAT = Format(extensions=(".json",), lossless=True, read=read, write=write, options=("encoding",))
