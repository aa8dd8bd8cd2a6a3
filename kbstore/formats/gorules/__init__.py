"""Export to GoRules' JSON decision model, which zen-engine runs. See docs/engines.md."""

import json
import re
from functools import partial

from kbstore.formats.engines.rows import losses
from kbstore.formats.format import Format
from kbstore.formats.gorules.graph import Graph
from kbstore.formats.truths import truths, with_booleans
from kbstore.rules import RuleBase


def _write(base: RuleBase) -> bytes:
    graph = Graph(with_booleans(base, truths(base)))
    return json.dumps(graph.model(), ensure_ascii=False, indent=1).encode() + b"\n"


def _is_model(data: bytes) -> bool:
    """A model has nodes and edges, which are no members of kbstore's own JSON."""
    return all(re.search(rb'[{,]\s*+"%b"\s*+:\s*+\[' % member, data) for member in (b"nodes", b"edges"))


FORMAT = Format(
    extensions=(".jdm.json", ".jdm", ".json"),
    recognises=_is_model,
    write=_write,
    losses=partial(losses, engine="GoRules"),
)
