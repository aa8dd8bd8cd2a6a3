"""The decisions of a DMN model: which are tables, and what their columns declare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from kbstore import limits
from kbstore.errors import InputError, not_found
from kbstore.formats.dmn.vocabulary import HIT_POLICIES
from kbstore.formats.xml import Element
from kbstore.rules import Policy

_POLICIES = {words: policy for policy, words in HIT_POLICIES.items()}
_LOGIC = frozenset(
    {"decisionTable", "literalExpression", "context", "invocation", "relation", "list", "functionDefinition"}
    | {"conditional", "filter", "for", "every", "some"}
)
_WAY_OUT = "; to read only some decisions and those that they require, name them with --outputs"


@dataclass(frozen=True, eq=False)
class Decision:
    element: Element
    table: Element

    @property
    def name(self) -> str:
        return name_of(self.element)

    @property
    def policy(self) -> Policy:
        hit = self.table.get("hitPolicy").replace("_", " ") or "UNIQUE"
        aggregation = self.table.get("aggregation") if hit == "COLLECT" else ""
        policy = _POLICIES.get((hit, aggregation))
        if policy is None:
            self.refuse(f"DMN has no hit policy {f'{hit} {aggregation}'.strip()[:60]!r}")
        if policy.aggregates and len(self.table.all("output")) > 1:
            self.refuse(f"DMN allows {aggregation} only in a table with one output")
        return policy

    def refuse(self, cause: str, at: Element | None = None, where: str = "") -> NoReturn:
        raise InputError(f"decision {self.name[:60]!r}{where}: {cause}", line=(at or self.table).line)


def name_of(element: Element) -> str:
    """Modellers break long names across lines."""
    return " ".join((element.get("name") or element.get("id")).split())


def required_ids(decision: Element) -> list[str]:
    requirements = decision.all("informationRequirement")
    return [r.child("requiredDecision").get("href").rpartition("#")[2] for r in requirements]


def decisions(root: Element, wanted: Sequence[str], notes: list[str]) -> Iterator[Decision]:
    """All decisions, or the wanted ones and those that they require. Each must be a table."""
    for other in root.all("import"):
        notes.append(
            f"The imported model {name_of(other)[:60]!r} is not read, so a case must give its values."
        )
    for element in _chosen(root, wanted, notes):
        logic = next((child for child in element if child.tag in _LOGIC), None)
        if logic is None:
            notes.append(
                f"The decision {name_of(element)[:60]!r} has no logic, so a case must give its value."
            )
            continue
        decision = Decision(element, logic)
        if logic.tag != "decisionTable":
            shown = f" ({logic.text[:80]!r})" if logic.text else ""
            decision.refuse(f"it is a {logic.tag}{shown}, and only decision tables hold rules{_WAY_OUT}")
        if not logic.all("output"):
            decision.refuse("its table has no output")
        for columns in ("input", "output"):
            limits.require(len(logic.all(columns)), limits.CONDITIONS, f"{columns}s in one table")
        yield decision
    for model in [] if wanted else root.all("businessKnowledgeModel"):
        if model.child("encapsulatedLogic").tag:
            cause = (
                f"the business knowledge model {name_of(model)[:60]!r} is a function, which rules cannot hold"
            )
            raise InputError(cause + _WAY_OUT, line=model.line)
    if not root.child("decision").tag:
        raise InputError("it holds no DMN decision")


def _chosen(root: Element, wanted: Sequence[str], notes: list[str]) -> list[Element]:
    every = root.all("decision")
    if not wanted:
        return every
    by_id = {decision.get("id"): decision for decision in every if decision.get("id")}
    by_name = by_id | {name_of(decision): decision for decision in every}
    for name in wanted:
        if name not in by_name:
            raise not_found("decision", name, by_name)
    queue = [by_name[name] for name in wanted]
    chosen = set(queue)
    for decision in queue:
        for required in (by_id[each] for each in required_ids(decision) if each in by_id):
            if required not in chosen:
                chosen.add(required)
                queue.append(required)
    if left := [repr(name_of(decision)[:60]) for decision in every if decision not in chosen]:
        notes.append(f"Left out, as the chosen decisions do not require them: {', '.join(left)}.")
    return [decision for decision in every if decision in chosen]


@dataclass
class Type:
    name: str = ""
    """The built-in type that it comes down to."""
    allowed: str = ""
    collection: bool = False
    components: dict[str, Element] = field(default_factory=dict)


class Types:
    def __init__(self, root: Element) -> None:
        self._items = {item.get("name"): item for item in root.all("itemDefinition")}
        self._components: dict[Element, dict[str, Element]] = {}

    def resolve(self, reference: str, path: Sequence[str] = ()) -> Type:
        """A named type, or that of a component inside it."""
        found = self._followed(self._items.get(_local(reference)), _local(reference))
        for step in path:
            found = self._followed(found.components.get(step), "")
        return found

    def _followed(self, item: Element | None, name: str) -> Type:
        found = Type(name)
        for _ in range(limits.NESTING):
            if item is None:
                return found
            if item not in self._components:
                self._components[item] = {part.get("name"): part for part in item.all("itemComponent")}
            found.name = _local(item.child("typeRef").text)
            found.allowed = (
                found.allowed or item.child("typeConstraint").text or item.child("allowedValues").text
            )
            found.collection |= item.get("isCollection") == "true"
            found.components = self._components[item]
            following = self._items.get(found.name) if found.name else None
            item = None if following is item else following
        raise InputError(f"the type {found.name[:60]!r} is defined by way of itself, or of too many others")


def _local(reference: str) -> str:
    """DMN 1.1 writes types with a prefix, as in feel:number."""
    return reference.rpartition(":")[2].rpartition("}")[2]
