"""Writes what a table declares: its hit policy, its defaults and its listed values."""

from collections.abc import Iterator

from kbstore.errors import InputError
from kbstore.formats.dmn.decision import Decision
from kbstore.formats.dmn.editing.draft import Draft
from kbstore.formats.dmn.editing.wording import relisted
from kbstore.formats.dmn.spelling import allowed_text, literal_text
from kbstore.formats.dmn.variables import Variable
from kbstore.formats.dmn.vocabulary import HIT_POLICIES
from kbstore.formats.xml import Element
from kbstore.rules import Attribute

_HEAD = ("description", "extensionElements", "inputExpression")


def declare(draft: Draft, decision: Decision, variable: Variable, old: Attribute, new: Attribute) -> None:
    """Change what one decision says of an attribute that it tests or concludes."""
    if not decision.table:
        return
    columns = [(c.element, "inputValues") for c in decision.columns if c.variable is variable]
    if variable in decision.outputs:
        output = decision.table.all("output")[decision.outputs.index(variable)]
        columns = [(output, "outputValues")]
        if new.policy is not old.policy:
            if new.policy not in HIT_POLICIES:
                raise InputError(f"DMN has no hit policy like {new.policy}; declare another, such as first")
            for name, word in zip(("hitPolicy", "aggregation"), HIT_POLICIES[new.policy], strict=True):
                draft[decision.table].set(name, word)
        if new.default != old.default:
            text = "" if new.default is None else literal_text(new.default)
            _put(draft, output, "defaultOutputEntry", text, "outputValues")
    if allowed_text(new) == allowed_text(old):
        return
    typed = [each for each in _lists(draft.root) if each.text == variable.type.allowed]
    for column, tag in columns:
        written = column.child(tag).text
        text = relisted(written or variable.type.allowed, allowed_text(new), (), ordered=True)
        if not written and len(typed) == 1 and text:
            draft.write_cell(draft[typed[0]], text)
        elif written or tag == "outputValues" or not variable.decision:
            _put(draft, column, tag, text)


def _lists(parent: Element) -> Iterator[Element]:
    """Find the allowed values of the item definitions."""
    for child in parent:
        if child.tag in ("allowedValues", "typeConstraint"):
            yield child
        elif child.tag in ("itemDefinition", "itemComponent"):
            yield from _lists(child)


def _put(draft: Draft, column: Element, tag: str, text: str, *after: str) -> None:
    piece = draft[column]
    if text:
        draft.write_cell(draft.child(piece, tag, *_HEAD, *after), text)
    else:
        for child in piece.all(tag):
            piece.remove(child)
