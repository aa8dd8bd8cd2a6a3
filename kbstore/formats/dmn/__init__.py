"""DMN 1.1 to 1.5 decision tables. docs/dmn.md says what is read, written and refused."""

from kbstore.formats.dmn.document import is_model
from kbstore.formats.dmn.reading import read
from kbstore.formats.dmn.writing import losses, write
from kbstore.formats.format import Format

FORMAT = Format(
    extensions=(".dmn", ".dmn.xml", ".dmn11.xml", ".xml"),
    recognises=is_model,
    read=read,
    write=write,
    losses=losses,
    options=("encoding", "outputs"),
)
