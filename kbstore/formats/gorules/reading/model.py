"""The nodes and edges of a model, checked, and the order in which zen runs them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from kbstore import limits
from kbstore.errors import InputError

NODES = 10_000
"""A GoRules model has at most this many nodes, and ten times as many edges."""


class Item:
    """This is a JSON object, whose members are checked as they are read."""

    def __init__(self, members: object, what: str) -> None:
        if not isinstance(members, dict):
            raise InputError(f"{what} must be an object")
        self.members: dict[str, Any] = members
        self.what = what

    def _get(self, name: str, kind: type, noun: str) -> Any:
        value = self.members.get(name)
        if not isinstance(value, kind | None):
            raise InputError(f"in {self.what}, {name[:60]!r} must be {noun}")
        return kind() if value is None else value

    def text(self, name: str) -> str:
        text: str = self._get(name, str, "text")
        limits.require(len(text), limits.EXPRESSION_CHARACTERS, "characters in one expression")
        return text.strip()

    def flag(self, name: str) -> bool:
        return bool(self._get(name, bool, "true or false"))

    def choice(self, name: str, *choices: str) -> str:
        """The first choice is the default."""
        if (chosen := self.text(name) or choices[0]) not in choices:
            raise InputError(f"in {self.what}, {name} must be {' or '.join(choices)}, not {chosen[:60]!r}")
        return chosen

    def items(self, name: str) -> list["Item"]:
        listed = enumerate(self._get(name, list, "a list"), start=1)
        return [Item(each, f"item {number} of the {name} of {self.what}") for number, each in listed]


class Edge(NamedTuple):
    source: "Step"
    handle: str
    """This is the statement that it leaves from, if its source is a switch."""


@dataclass(eq=False)
class Step:
    """This is a node of the graph."""

    type: str
    name: str
    item: Item
    incoming: list[Edge] = field(default_factory=list)
    following: list["Step"] = field(default_factory=list)

    @property
    def content(self) -> Item:
        return Item(self.item.members.get("content"), f"the content of the node {self.name[:60]!r}")


def steps_of(model: Item) -> list[Step]:
    limits.require(len(items := model.items("nodes")), NODES, "nodes in one model")
    limits.require(len(edges := model.items("edges")), 10 * NODES, "edges in one model")
    steps: dict[str, Step] = {}
    for item in items:
        if item.text("id") in steps:
            raise InputError(f"two nodes have the id {item.text('id')[:60]!r}")
        steps[item.text("id")] = Step(item.text("type"), item.text("name"), item)
    for edge in edges:
        for end in map(edge.text, ("sourceId", "targetId")):
            if end not in steps:
                raise InputError(f"{edge.what} names the node {end[:60]!r}, which is not there")
        source, target = steps[edge.text("sourceId")], steps[edge.text("targetId")]
        target.incoming.append(Edge(source, edge.text("sourceHandle")))
        source.following.append(target)
    try:
        TopologicalSorter({step: step.following for step in steps.values()}).prepare()
    except CycleError as error:
        raise InputError(
            f"its edges run in a circle, through the node {error.args[1][0].name[:60]!r}"
        ) from error
    return list(steps.values())


def walk(starts: list[Step], done: set[Step]) -> Iterator[Step]:
    """Go depth first along the earliest edge, but to no node before all that lead to it."""
    pending = list(starts)
    while pending:
        if (step := pending.pop()) in done:
            continue
        if waiting := [edge.source for edge in reversed(step.incoming) if edge.source not in done]:
            pending += [step, *waiting]
            continue
        done.add(step)
        yield step
        pending += reversed(step.following)
