"""Reads a GoRules model.

`flow` follows the data through the nodes and drafts rules, `naming` names their attributes, and `assembly`
makes the base.
"""

from kbstore import limits
from kbstore.errors import LimitError
from kbstore.formats.gorules.reading.assembly import Assembly
from kbstore.formats.gorules.reading.flow import Flow
from kbstore.formats.gorules.reading.model import Item, steps_of
from kbstore.formats.gorules.reading.naming import names_of
from kbstore.formats.gorules.zen.syntax import Untranslatable
from kbstore.rules import RuleBase


def base_of(document: object, notes: list[str]) -> RuleBase:
    steps = steps_of(Item(document, "the model"))
    for step in steps:
        if (
            step.type in ("inputNode", "outputNode")
            and step.item.members.get("content")
            and step.content.text("schema")
        ):
            notes = [*notes, f"The schema of the node {step.name[:60]!r} is not applied."]
    try:
        flow = Flow(steps)
        return Assembly(flow.draft, names_of(flow.draft, flow.result)).base(notes)
    except (RecursionError, Untranslatable) as error:
        raise LimitError(
            f"its fields or branches are nested too deeply: the limit is {limits.NESTING} levels"
        ) from error
