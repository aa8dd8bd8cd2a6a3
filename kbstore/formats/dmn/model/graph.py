"""The named elements of a model and of the models that it imports, and what each requires.

An import is found at its `locationURI`, or by its namespace among the `.dmn` files beside the model. Its decisions
are named `Import.Decision`, and what a missing import would give is an input.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from kbstore import limits
from kbstore.errors import InputError, not_found
from kbstore.formats.dmn import document
from kbstore.formats.neighbours import Folder
from kbstore.formats.xml import Element

BOXES = frozenset(
    {"decisionTable", "literalExpression", "context", "invocation", "relation", "list", "functionDefinition"}
    | {"conditional", "filter", "for", "every", "some"}
)
_NODES = ("inputData", "decision", "businessKnowledgeModel", "decisionService")
_MODEL_TYPE = re.compile(r"https?://www\.omg\.org/spec/DMN/|$")


def name_of(element: Element) -> str:
    """Give an element's name on one line, as modellers break long ones."""
    return " ".join((element.get("name") or element.get("id")).split())


def box_in(element: Element) -> Element | None:
    """Find the boxed expression directly inside an element."""
    return next((child for child in element if child.tag in BOXES), None)


@dataclass(frozen=True, eq=False)
class Node:
    """An input, a decision, a business knowledge model or a decision service."""

    model: "Model"
    element: Element

    @cached_property
    def name(self) -> str:
        """Its name in the base, which for an imported one starts with the name of the import.

        Decisions that share a name go by their ids.
        """
        name = name_of(self.element)
        is_shared = self.box and self.model.decision_names[name] > 1
        return self.model.prefix + ((is_shared and self.element.get("id")) or name)

    @property
    def type_name(self) -> str:
        return self.element.child("variable").get("typeRef")

    @property
    def is_function(self) -> bool:
        return self.element.tag in ("businessKnowledgeModel", "decisionService")

    @cached_property
    def box(self) -> Element | None:
        """The logic of a decision."""
        return box_in(self.element) if self.element.tag == "decision" else None

    def linked(self, tag: str) -> list["Node"]:
        """Follow the references of one tag, which are its children."""
        return self.model.follow(self.element.all(tag))

    @cached_property
    def required(self) -> list["Node"]:
        """The inputs, decisions and functions that it says it needs."""
        links = [link for child in self.element if child.tag.endswith("Requirement") for link in child]
        return self.model.follow(links)


class Model:
    """One file of a model."""

    def __init__(self, root: Element, prefix: str = "") -> None:
        self.root = root
        self.prefix = prefix
        self.imports: dict[str, Model] = {}
        self.nodes = [Node(self, element) for element in root if element.tag in _NODES]
        self._links = root.all("import")
        self.decision_names = Counter(map(name_of, root.all("decision")))
        self._by_id = {node.element.get("id"): node for node in reversed(self.nodes)}

    @cached_property
    def names(self) -> dict[str, Node]:
        """What each name means in this file's expressions."""
        found = {
            f"{alias}.{name_of(node.element)}" if alias else name_of(node.element): node
            for alias, other in self.imports.items()
            for node in other.nodes
        }
        return found | {name_of(node.element): node for node in self.nodes}

    @cached_property
    def users(self) -> Counter[Node]:
        """How many of its nodes require each."""
        return Counter(other for node in self.nodes for other in node.required)

    @cached_property
    def is_camunda(self) -> bool:
        """Whether Camunda's tools wrote it, whose habits differ from the standard."""
        return "camunda" in (self.root.get("exporter") + self.root.get("namespace")).lower()

    def follow(self, links: Sequence[Element]) -> list[Node]:
        """Find the nodes to which some references point. One that points nowhere is passed over."""
        found = []
        for link in links:
            namespace, _, identity = link.get("href").rpartition("#")
            other = (
                self.imports.get(i.get("name"))
                for i in self._links
                if namespace and i.get("namespace") == namespace
            )
            found.append((next(other, None) or self)._by_id.get(identity))
        return [node for node in found if node]


def load(root: Element, folder: Folder | None, notes: list[str]) -> list[Model]:
    """Read a model's imports, and theirs. The model itself comes first."""
    models = [Model(root)]
    by_namespace = {root.get("namespace"): models[0]}
    for model in models:
        for link in model.root.all("import"):
            alias, namespace = link.get("name"), link.get("namespace")
            if not (namespace and namespace in by_namespace):
                found = _imported(link, folder) if folder else None
                if found is None:
                    notes.append(
                        f"The import {(alias or namespace)[:60]!r} is no DMN model in this model's folder, "
                        "so a case must give its values."
                    )
                    continue
                models.append(Model(found, f"{model.prefix}{alias}." if alias else model.prefix))
                by_namespace[namespace] = models[-1]
                limits.require(len(models), limits.NESTING, "imported models")
            model.imports[alias] = by_namespace[namespace]
    return models


def _imported(link: Element, folder: Folder) -> Element | None:
    """Find the file at an import's location, or else the one that has its namespace."""
    if not _MODEL_TYPE.match(link.get("importType")):
        return None
    namespace = link.get("namespace")
    if (data := folder.read(link.get("locationURI"))) is not None:
        try:
            return document.parse(data)
        except InputError as error:
            cause = f"its import {link.get('locationURI')[:60]!r} cannot be read: {error.cause}"
            raise InputError(cause, line=link.line) from error
    for data in folder.read_all(".dmn") if namespace else ():
        with suppress(InputError):  # A broken neighbour is no fault of this model.
            if namespace.encode() in data and (root := document.parse(data)).get("namespace") == namespace:
                return root
    return None


def decisions(models: Sequence[Model], wanted: Sequence[str], notes: list[str]) -> Iterator[Node]:
    """Give the model's own decisions, or the wanted ones, and all those that they require."""
    every = [node for model in models for node in model.nodes if node.element.tag == "decision"]
    own = [node for node in every if node.model is models[0]]
    if not every:
        raise InputError("it holds no DMN decision")
    by_name = {node.element.get("id"): node for node in own} | {node.name: node for node in own}
    for name in wanted:
        if name not in by_name:
            raise not_found("decision", name, by_name)
    queue = [by_name[name] for name in wanted] or list(own)
    chosen = set(queue)
    for node in queue:
        queue += (new := [other for other in dict.fromkeys(node.required) if other not in chosen])
        chosen.update(new)
    if left := [repr(node.name[:60]) for node in own if node not in chosen]:
        notes.append(f"Left out, as the chosen decisions do not require them: {', '.join(left)}.")
    for node in every:
        if node in chosen and node.box:
            yield node
        elif node in chosen:
            notes.append(f"The decision {node.name[:60]!r} has no logic, so a case must give its value.")
