"""This module makes the names in expressions and the attributes of conditions the same variables."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from typing import Any

from kbstore import feel
from kbstore.errors import KBStoreError
from kbstore.feel import tree
from kbstore.feel.reads import path_of
from kbstore.feel.syntax.tree import Node
from kbstore.regions.computed import definitions
from kbstore.rules import Computed, Formula, Kind, RuleBase, Value
from kbstore.rules.boxes import opened
from kbstore.rules.sources import Sources, prefixes

Facts = Mapping[str, Any]
"""These are FEEL values, by the dotted names of variables."""

_LARGEST_INLINED = 80


@lru_cache(2**12)
def expression(node: Node) -> feel.Expression:
    return feel.Expression(node)


def variables(node: Node) -> tuple[str, ...]:
    return (node.name,) if isinstance(node, tree.Name) else expression(node).reads.names


def evaluated(node: Node, facts: Facts) -> Any:
    """Return a term's value at the start of today, or null if that passes a limit."""
    if isinstance(node, tree.Name):
        return facts.get(node.name)
    with suppress(KBStoreError):
        return expression(node).evaluate(facts, now=datetime.combine(date.today(), time()), exact=True)
    return None


def constant(node: Node) -> tuple[Any, ...]:
    """Return the value of a term that reads nothing, alone in a tuple. Any other term gives an empty one."""
    if isinstance(node, tree.Literal | tree.Name):
        return (node.value,) if isinstance(node, tree.Literal) else ()
    reads = expression(node).reads
    return () if reads.names or reads.filter_names or reads.clock or reads.opaque else (evaluated(node, {}),)


def literal(value: Any) -> Node:
    """Write a rule's value, or a FEEL one, as a term."""
    content = feel.from_python(opened(value))
    if content is None or isinstance(content, str | bool | Decimal):
        return tree.Literal(content)
    return feel.parse(feel.literal(content)).tree


def nested(facts: Facts) -> dict[str, Any]:
    """Add a context for each dotted name, so that `a.b` is found whichever way it is asked for."""
    whole = dict(facts)
    for name in sorted((name for name in facts if "." in name and facts[name] is not None), key=len):
        for prefix in prefixes(name)[1:]:
            outer = whole.get(prefix)
            whole[prefix] = {
                **(outer if isinstance(outer, dict) else {}),
                name[len(prefix) + 1 :]: whole[name],
            }
            name = prefix
    return whole


class Names:
    """An attribute that has one formula for all cases is replaced by that formula, unless that is long."""

    def __init__(self, base: RuleBase) -> None:
        self.base, self._sources = base, Sources(base.attributes)
        self._terms: dict[Formula, Node] = {}
        self._inlined: dict[str, Node] = {}
        self._constants: dict[str, Any] = {}
        for name, value in definitions(base).items():
            node = self.offered(value)
            if sum(1 for _ in islice(tree.walk(node), _LARGEST_INLINED)) < _LARGEST_INLINED:
                self._inlined[name] = node
            if isinstance(node, tree.Context) and (fixed := constant(node)):
                self._constants[name] = fixed[0]

    def tested(self, name: str) -> Node:
        if isinstance(name, Computed):
            return self.offered(name.formula)
        return self._inlined.get(name) or tree.Name(name)

    def offered(self, value: Value) -> Node:
        """Return the term for a conclusion. An opaque one is a variable of its own."""
        if not isinstance(value, Formula):
            return literal(value)
        if value not in self._terms:
            root = value.expression.tree
            local = {name for _, scope in tree.walk(root) for name in scope} | {"item"}
            self._terms[value] = tree.Name(value[:]) if value.opaque else self._renamed(root, local)
        return self._terms[value]

    def is_several(self, name: str) -> bool:
        attribute = self.base.attributes.get(name)
        return bool(attribute and (attribute.many or attribute.policy.collects))

    def kind(self, term: Node) -> Kind:
        if (
            isinstance(term, tree.Name)
            and term.name in self.base.attributes
            and not self.is_several(term.name)
        ):
            return self.base.attributes[term.name].kind
        return Kind.ANY

    def owner(self, name: str) -> str | None:
        """Return the attribute that holds a variable."""
        return next((prefix for prefix in prefixes(name) if prefix in self.base.attributes), None)

    def _renamed(self, node: Node, local: set[str | None]) -> Node:
        if (path := path_of(node)) and path[0] not in local:
            name, source = ".".join(path), self._sources.source([path])
            if source.is_group and len(source.attributes) == 1 and len(path) <= 2:
                return self.tested(source.attributes[0])
            if path[1:] and path[0] in self._constants:
                return literal(evaluated(node, self._constants))
            owner = self.owner(name)
            if owner in (None, name) or (owner not in self.base.usage.concluded and self._is_context(owner)):
                return self.tested(name)
        return tree.rebuild(node, lambda part: self._renamed(part, local))

    def _is_context(self, name: str | None) -> bool:
        return name is not None and self.kind(tree.Name(name)) is Kind.ANY
