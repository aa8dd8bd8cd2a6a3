"""GoRules' JSON decision models, which zen-engine runs. See docs/engines.md.

Any JSON file is shown to this format, so the reader and the writer are loaded only when they are used.
"""

import re

from kbstore.formats.engines import losses
from kbstore.formats.format import Format, ReadOptions
from kbstore.rules import RuleBase


def _read(data: bytes, options: ReadOptions) -> RuleBase:
    from kbstore.formats.gorules.document import read

    return read(data, options)


def _write(base: RuleBase) -> bytes:
    from kbstore.formats.gorules.document import write

    return write(base)


def _is_model(data: bytes) -> bool:
    """A model has nodes and edges, which are no members of kbstore's own JSON."""
    data = data.replace(b"\0", b"")
    return all(re.search(rb'[{,]\s*+"%b"\s*+:\s*+\[' % member, data) for member in (b"nodes", b"edges"))


FORMAT = Format(
    extensions=(".jdm.json", ".jdm", ".json"),
    recognises=_is_model,
    read=_read,
    write=_write,
    losses=lambda base: losses(base, "GoRules"),
    options=("encoding",),
)
"""These are the JSON decision models of GoRules, which zen-engine runs.

The engine gets what CLIPS gets, and an unchanged export reads back whole. An export refuses cycles, and an expression
that the engine has nothing like.
"""
