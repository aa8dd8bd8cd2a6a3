"""Edits a file until it has a base's rules, and checks that it does."""

from collections.abc import Iterable
from dataclasses import replace

from kbstore.errors import InputError
from kbstore.formats.decisions import exporting
from kbstore.formats.dmn.decision import Decision
from kbstore.formats.dmn.editing.draft import Draft
from kbstore.formats.dmn.editing.headings import declare
from kbstore.formats.dmn.editing.history import File, some, stated
from kbstore.formats.dmn.editing.rows import Rows
from kbstore.formats.dmn.reading import Reading, reading, reading_of
from kbstore.formats.format import ReadOptions
from kbstore.formats.xml import Element
from kbstore.rules import Rule, RuleBase, quote


def write_into(
    base: RuleBase, original: bytes, options: ReadOptions, history: Iterable[RuleBase]
) -> tuple[bytes, list[str]]:
    """Give the bytes of a file with a base's edits, and notes. Refuse what would not be read back the same."""
    draft = Draft(original)
    read = reading_of(draft.root, options)
    file = File(read)
    own, target, notes = file.target(base, history)
    target = _with_other_tables(target, own, read)
    rules = _by_decision(target, read)
    rows: dict[Decision, dict[str, tuple[Element, Rule]]] = {decision: {} for decision in read.decisions}
    for rule, places in zip(own, read.places.values(), strict=True):
        if places[0].row and not places[1:]:
            rows[places[0].decision][rule.key] = places[0].row.element, rule
        else:  # No one row holds it, so it stays as it is.
            for place in places:
                rules[place.decision].pop(rule.key, None)
    for decision in (each for each in read.decisions if each.node.model.root is draft.root):
        for variable in dict.fromkeys(
            [*decision.outputs, *(c.variable for c in decision.columns if c.variable)]
        ):
            old, new = (side.attributes.get(variable.name) for side in (own, target))
            if old and new and stated(old) != stated(new):
                with exporting(new):
                    declare(draft, decision, variable, old, new)
        Rows(draft, decision, read.names, target).become(list(rules[decision].values()), rows[decision])
    data = bytes(draft)
    result = file if data == original else File(reading(data, options))
    if wrong := result.differences(target):
        raise InputError(
            f"it cannot hold {some(wrong)} as the base has it, so nothing was written; make that change in a "
            "modeller, or export without --into"
        )
    if data != original:
        notes.insert(0, f"Changed in the file: {some(file.differences(target))}.")
    return data, [*notes, *_losses(base, result.base)]


def _with_other_tables(target: RuleBase, own: RuleBase, read: Reading) -> RuleBase:
    """A base may have been read from some of a model's decisions only."""
    others = [d.outputs for d in read.decisions if not any(o.name in target.attributes for o in d.outputs)]
    names = {output.name for outputs in others for output in outputs}
    rules = [r for r in own if r.conclusions[0].attribute in names and r.key not in target.by_key]
    attributes = {**own.attributes, **target.attributes}.values()
    return RuleBase.of_canonical([*target, *rules], attributes) if rules else target


def _by_decision(base: RuleBase, read: Reading) -> dict[Decision, dict[str, Rule]]:
    decisions = {output.name: decision for decision in read.decisions for output in decision.outputs}
    found: dict[Decision, dict[str, Rule]] = {decision: {} for decision in read.decisions}
    for rule in base:
        with exporting(rule):
            for name in (c.attribute for c in rule.conclusions if c.attribute not in decisions):
                raise InputError(
                    f"no table of this file has the output {quote(name)}; add it in a modeller, or export "
                    "without --into"
                )
            tables = {decisions[conclusion.attribute] for conclusion in rule.conclusions}
            if len(tables) > 1 and len(read.places.get(rule.key, ())) < len(tables):
                raise InputError("it concludes outputs of several tables; make it one rule for each")
        for table in tables:
            found[table][rule.key] = rule
    return found


def _losses(base: RuleBase, written: RuleBase) -> list[str]:
    lost = [
        quote(name)
        for name, attribute in base.attributes.items()
        if (kept := written.attributes.get(name))
        and kept
        != replace(kept, question=attribute.question, required=attribute.required, many=attribute.many)
    ]
    return [f"DMN has no place for the question, REQUIRED or MANY of {some(lost)}."] * bool(lost)
