"""Turns the decisions of a model into a rule base."""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from math import inf
from typing import NamedTuple

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.dmn import document
from kbstore.formats.dmn.cells import Choices
from kbstore.formats.dmn.columns import Column
from kbstore.formats.dmn.decision import Decision, Row
from kbstore.formats.dmn.model import graph
from kbstore.formats.dmn.model.functions import Functions
from kbstore.formats.dmn.model.types import Types
from kbstore.formats.dmn.names import Names
from kbstore.formats.dmn.variables import Variable
from kbstore.formats.files import decode
from kbstore.formats.format import ReadOptions
from kbstore.formats.neighbours import Located
from kbstore.formats.truths import respelt
from kbstore.formats.xml import Element
from kbstore.rules import Computed, Rule, RuleBase
from kbstore.rules.origin import parse_origin


class Placed(NamedTuple):
    """A rule, and where the model has it. The rule for a computed default has no row."""

    decision: Decision
    row: Row | None
    rule: Rule


class Reading(NamedTuple):
    """A base, and what ties it to the elements of its file."""

    base: RuleBase
    decisions: list[Decision]
    names: Names
    places: dict[str, list[Placed]]
    """Each key has its row. Only a rule that kbstore exported can have several."""


def read(data: bytes, options: ReadOptions) -> RuleBase:
    """Read a model, and the models in its folder that it imports."""
    return reading(data, options).base


def reading(data: bytes, options: ReadOptions) -> Reading:
    """Read a model, and keep track of where each rule stands."""
    if options.policy:
        raise InputError(
            "a DMN table states its own hit policy, so no other can be chosen; leave --policy out"
        )
    if options.encoding:
        data = decode(data, options.encoding).text.encode(errors="surrogatepass")
    return reading_of(document.parse(data, options.encoding and "utf-8"), options)


def reading_of(root: Element, options: ReadOptions) -> Reading:
    """Read a model that has been parsed."""
    notes: list[str] = []
    folder = options.folder if isinstance(options, Located) else None
    decisions, names = _decisions(graph.load(root, folder, notes), options, notes)
    places = _keyed(_in_order(decisions, names))
    variables = [variable for variable in names.all() if _is_worth_declaring(variable)]
    spellings = {variable.name: variable.spelling for variable in variables if variable.spelling}
    rules = [respelt(_joined(key, parts), spellings) for key, parts in places.items()]
    # A base that did not match as DMN does comes back from an export as it was.
    own = [variable.own for variable in variables if variable.own and not isinstance(variable.name, Computed)]
    exact = not own or any(attribute.exact for attribute in own)
    attributes = [variable.attribute(notes, exact) for variable in variables]
    origin = parse_origin(root.own("origin"))
    base = RuleBase.of(rules, attributes, name=root.own("name"), notes=dict.fromkeys(notes), origin=origin)
    return Reading(base, decisions, names, dict(zip(base.by_key, places.values(), strict=True)))


@contextmanager
def _within(node: graph.Node) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.cause = f"decision {node.name[:60]!r}: {error.cause}"
        error.line, error.column = error.line if not error.column and error.line else node.element.line, None
        raise


def _decisions(
    models: list[graph.Model], options: ReadOptions, notes: list[str]
) -> tuple[list[Decision], Names]:
    boxes = {node: node.box for node in graph.decisions(models, options.outputs, notes) if node.box}
    # Counting is far quicker than reading up to the limit. Rows that state a key may be parts of one rule.
    rows = sum(not row.own("key") for box in boxes.values() for row in box.all("rule"))
    limits.require(rows, limits.RULES, "rules in one base")
    types = Types()
    functions, decisions = Functions(models, types), []
    for node, box in boxes.items():
        with _within(node):
            decisions.append(Decision(node, box, functions, types, notes))
    names = Names(models, {decision.node: decision.outputs for decision in decisions}, types, notes)
    for decision in decisions:
        with _within(decision.node):
            decision.announce(names)
    names.settle()
    columns: dict[Variable, list[tuple[Decision, Column]]] = {}
    for decision in decisions:
        for column in decision.columns:
            column.bind(decision.node, names)
            if column.variable:
                columns.setdefault(column.variable, []).append((decision, column))
    for variable, users in columns.items():
        _share_limits(variable, users, names)
    for decision in decisions:
        decision.observe()
    return decisions, names


def _share_limits(variable: Variable, users: list[tuple[Decision, Column]], names: Names) -> None:
    """Input values belong to a column, and declared values to an attribute, so columns that differ go apart."""

    def members(choices: Choices | None) -> frozenset[object]:
        return frozenset(choices.members if choices else ())

    lists = list(dict.fromkeys(members(column.allowed) for _, column in users))
    if len(lists) == 1 and not variable.allowed:
        variable.allowed = users[0][1].allowed
    for decision, column in users:
        if column.allowed and not (variable.allowed and members(variable.allowed) <= members(column.allowed)):
            column.set_apart(decision.node, names, 1 + lists.index(members(column.allowed)))


def _is_worth_declaring(variable: Variable) -> bool:
    """The base finds for itself what only expressions name, unless the model says more of it."""
    if isinstance(variable.name, Computed):
        return bool(variable.own or variable.seen or variable.allowed)
    return bool(variable.own or variable.decision or variable.is_column or variable.kind)


def _in_order(decisions: list[Decision], names: Names) -> Iterator[Placed]:
    """Rows come first, as the file has them. Merging restores the order of an exported base."""

    def placed(decision: Decision) -> list[Placed]:
        with _within(decision.node):
            return [Placed(decision, *found) for found in decision.rules(names)]

    def position(found: Placed) -> float:
        written = found.row.element.own("position") if found.row else ""
        return (
            int(written) if written.isdecimal() and len(written) < 10 else 0 if found.decision.table else inf
        )

    return heapq.merge(*map(placed, decisions), key=position)


def _keyed(rules: Iterable[Placed]) -> dict[str | int, list[Placed]]:
    """Rows that were exported from one rule come together again. Any other repeat of an id gets a number."""
    found = list(rules)
    taken = {each.rule.key for each in found}
    places: dict[str | int, list[Placed]] = {}
    repeats: dict[str, Iterator[int]] = {}
    for number, each in enumerate(found):
        key = each.rule.key
        if key in places and not _continues(places[key], each):
            numbers = repeats.setdefault(key, count(2))
            key = next(free for n in numbers if (free := f"{key}-{n}") not in taken)
        places.setdefault(key or number, []).append(each)
        limits.require(len(places), limits.RULES, "rules in one base")
    return places


def _continues(parts: list[Placed], part: Placed) -> bool:
    limits.require(len(parts), limits.CONDITIONS, "conclusions in one rule")
    return bool(part.row and part.row.element.own("key")) and all(
        set(rule.conditions) == set(part.rule.conditions) and rule.conclusions != part.rule.conclusions
        for *_, rule in parts
    )


def _joined(key: str | int, parts: list[Placed]) -> Rule:
    rule = parts[0].rule
    if len(parts) == 1 and (key == rule.key or not rule.key):
        return rule
    return replace(rule, key=str(key), conclusions=tuple(c for part in parts for c in part.rule.conclusions))
