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
"""DMN 1.1 to 1.5 is read, and DMN 1.3 is written. An export keeps all rules and declarations.

It refuses the policies `priority` and `vote`, a cycle, and a control character in a note or a key. It refuses a test
on a many-valued or collected attribute, or on an input with a default. It also refuses a rule that leaves one output
of a group to its default, that gives one output several values under a policy that picks one, or that gives a value
with no rank under a policy that ranks.
"""
