"""DMN 1.1 to 1.5. docs/dmn.md says what is read and written.

`model/` knows the file, and turns its boxed expressions into FEEL. `reading` takes each `decision` through its
`columns` and `names` to rules. `writing` follows a `layout`, with the names of `references`. `editing/` writes
into a file that is there already. What writes is loaded only when it is used, so that checking a file is quick.
"""

from collections.abc import Iterable, Iterator

from kbstore.formats.dmn.document import is_model
from kbstore.formats.dmn.reading import read
from kbstore.formats.format import Format, ReadOptions
from kbstore.rules import RuleBase


def _write(base: RuleBase) -> bytes:
    from kbstore.formats.dmn.writing import write

    return write(base)


def _write_into(
    base: RuleBase, original: bytes, options: ReadOptions, history: Iterable[RuleBase]
) -> tuple[bytes, list[str]]:
    from kbstore.formats.dmn.editing.into import write_into

    return write_into(base, original, options, history)


def _losses(base: RuleBase) -> Iterator[str]:
    from kbstore.formats.dmn.writing import losses

    return losses(base)


FORMAT = Format(
    extensions=(".dmn", ".dmn.xml", ".dmn11.xml", ".xml"),
    recognises=is_model,
    read=read,
    write=_write,
    write_into=_write_into,
    losses=_losses,
    options=("encoding", "outputs"),
)
"""DMN 1.1 to 1.5 is read, and DMN 1.3 is written. An export keeps all rules and declarations.

It refuses the policies `priority` and `vote`, a cycle, and a control character in a note or a key. It refuses a test
on a many-valued or collected attribute, or on an input with a default. It also refuses a rule that leaves one output
of a group to its default, that gives one output several values under a policy that picks one, or that gives a value
with no rank under a policy that ranks.
"""
