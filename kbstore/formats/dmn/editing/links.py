"""Tells a model that a decision needs something more, as engines that follow the standard insist."""

from kbstore.formats.dmn.editing.draft import Draft
from kbstore.formats.dmn.model.graph import Node
from kbstore.formats.dmn.names import Names
from kbstore.formats.dmn.vocabulary import TYPES
from kbstore.rules import Attribute

_BEFORE = (
    "description",
    "extensionElements",
    "question",
    "allowedAnswers",
    "variable",
    "informationRequirement",
)


def link(draft: Draft, reader: Node, names: Names, needed: Attribute) -> None:
    """Make a decision require the source of an attribute. Camunda's inputs need no element."""
    model, root, name = reader.model, draft[draft.root], needed.name.partition(".")[0]
    source = next((v.decision for v in names.all() if v.name == needed.name and v.decision), None)
    if not source and (model.is_camunda or not root.all("inputData")):
        return
    source = source or model.names.get(needed.name) or model.names.get(name)
    if name in model.imports or (source and (source.model is not model or source in reader.required)):
        return
    if source:
        identity = source.element.get("id")
    elif added := [each for each in root.all("inputData") if each.attributes.get("name") == name]:
        identity = added[0].attributes.get("id", "")
    else:
        data = draft.add(root, "inputData", "inputData")
        identity = draft.identify(data, "", name)
        variable = draft.add(data, "variable")
        data.set("name", name)
        variable.set("name", name)
        variable.set("typeRef", TYPES[needed.kind] if name == needed.name and not needed.inferred else "")
    decision = draft[reader.element]
    if identity and not any(piece.attributes.get("href") == f"#{identity}" for piece in decision.walk()):
        tag = "requiredDecision" if source and source.element.tag == "decision" else "requiredInput"
        draft.add(draft.add(decision, "informationRequirement", *_BEFORE), tag).set("href", f"#{identity}")
