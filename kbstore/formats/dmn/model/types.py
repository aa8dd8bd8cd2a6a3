"""Item definitions, spelt out as FEEL's own types so that an expression needs nothing beside it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from kbstore import feel, limits
from kbstore.errors import InputError
from kbstore.feel.runtime.types import CLASSES, NAMES
from kbstore.formats.dmn.model.graph import Model
from kbstore.formats.xml import Element

ANY = feel.Type("Any")
_MOST_PARTS = 200
"""Only this many parts of a DMN type are checked, as types that share their parts can grow without end."""


@dataclass
class Item:
    """What a type comes down to."""

    model: Model
    name: str = ""
    """The built-in type, if it is one."""
    allowed: str = ""
    lists: int = 0
    """How many lists lie around it."""
    components: dict[str, Element] = field(default_factory=dict)
    is_function: bool = False


class Types:
    """The item definitions of some models."""

    def __init__(self) -> None:
        self.defined = cache(_defined)

    def resolve(self, model: Model, reference: str, path: Sequence[str] = ()) -> Item:
        """Find a named type, or that of a component inside it."""
        found = self._followed(model, None, reference)
        for step in path:
            if found.lists:
                return Item(model, lists=1)
            found = self.member(found, step)
        return found

    def member(self, whole: Item, name: str) -> Item:
        """Find the type of a component."""
        return self._followed(whole.model, whole.components.get(name), "")

    def _followed(self, model: Model, element: Element | None, reference: str) -> Item:
        found = Item(model)
        for _ in range(limits.NESTING):
            if element:
                allowed = element.child("allowedValues").text or element.child("typeConstraint").text
                found.allowed = found.allowed or allowed
                found.lists += element.get("isCollection") == "true"
                found.components = {part.get("name"): part for part in element.all("itemComponent")}
                found.is_function = bool(element.child("functionItem").tag)
                reference = element.child("typeRef").text
            # DMN 1.1 writes types with a prefix, as in feel:number.
            reference = reference.rpartition(":")[2].rpartition("}")[2]
            model, following = self.defined(model).get(reference, (model, None))
            found.model = model
            if following is None or following is element:
                found.name = NAMES[CLASSES[reference]] if reference in CLASSES else ""
                return found
            element = following
        raise InputError(f"the type {reference[:60]!r} is defined by way of itself, or of too many others")

    def spelt(self, model: Model, kind: feel.Type) -> feel.Type:
        """Replace the names of item definitions in a type. What is not known becomes Any."""
        if kind.item or kind.fields:
            item = kind.item and self.spelt(model, kind.item)
            fields = tuple((name, self.spelt(model, part)) for name, part in kind.fields)
            return feel.Type(kind.name, item, fields, tuple(self.spelt(model, p) for p in kind.parameters))
        return self._spelt(self.resolve(model, kind.name), (), iter(range(_MOST_PARTS)))

    def _spelt(self, item: Item, above: tuple[Element, ...], budget: Iterator[int]) -> feel.Type:
        fields = []
        for name, part in item.components.items():
            if part not in above and len(above) < 10 and next(budget, None) is not None:
                inner = self._followed(item.model, part, "")
                fields.append((name, self._spelt(inner, (*above, part), budget)))
        plain = "context" if item.components else "function" if item.is_function else item.name or "Any"
        kind = feel.Type(plain, fields=tuple(fields))
        for _ in range(item.lists):
            kind = feel.Type("list", kind)
        return kind


def _defined(model: Model) -> dict[str, tuple[Model, Element | None]]:
    return {
        f"{alias}.{item.get('name')}" if alias else item.get("name"): (owner, item)
        for alias, owner in (*model.imports.items(), ("", model))
        for item in owner.root.all("itemDefinition")
        if item.get("name")
    }


def component_names(element: Element) -> Iterator[str]:
    """Give the names of all components below a model's root, which a parser needs to tell where they end."""
    for child in element:
        if child.tag == "itemComponent":
            yield child.get("name")
        if child.tag in ("itemDefinition", "itemComponent"):
            yield from component_names(child)
