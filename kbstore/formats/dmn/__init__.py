"""DMN 1.1 to 1.5. docs/dmn.md says what is read and written.

`model/` knows the file, and turns its boxed expressions into FEEL. `reading` takes each `decision` through its
`columns` and `names` to rules. `writing` follows a `layout`, with the names of `references`. `editing/` writes
into a file that is there already.
"""

from kbstore.formats.dmn.document import is_model
from kbstore.formats.dmn.editing.into import write_into
from kbstore.formats.dmn.reading import read
from kbstore.formats.dmn.writing import losses, write
from kbstore.formats.format import Format

FORMAT = Format(
    extensions=(".dmn", ".dmn.xml", ".dmn11.xml", ".xml"),
    recognises=is_model,
    read=read,
    write=write,
    write_into=write_into,
    losses=losses,
    options=("encoding", "outputs"),
)
