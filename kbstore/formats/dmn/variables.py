"""An attribute, while the evidence on its kind and its values is gathered from a model.

The cells decide an attribute's kind, and the import points out a stated type that says otherwise. A column that mixes
types, such as `"true"` among booleans, has the kind `ANY`. Input values, output values and a type's allowed values
become the declared values or range.
"""

from dataclasses import dataclass, field, replace

from kbstore.feel import tree
from kbstore.formats.dmn.cells import Choices
from kbstore.formats.dmn.model.graph import Node
from kbstore.formats.dmn.model.types import Item
from kbstore.formats.dmn.vocabulary import KINDS
from kbstore.formats.truths import meanings_of, respelt_attribute
from kbstore.rules import Attribute, Computed, Kind, Policy, Value


@dataclass(eq=False)
class Variable:
    """An input, an output, or the expression at the head of a column."""

    name: str
    type: Item
    own: Attribute | None = None
    """In a file that kbstore wrote, it was declared so."""
    words: str = ""
    """In such a file, its booleans stand for these words."""
    decision: Node | None = None
    entry: str = ""
    """The name of its output column."""
    policy: Policy = Policy.CONFLICT
    group: str = ""
    default: Value | None = None
    allowed: Choices | None = None
    seen: set[Kind] = field(default_factory=set)
    """The kinds of the values in cells. They decide, since modellers leave `string` on every new column."""
    is_column: bool = False
    is_compared: bool = False
    is_computed: bool = False
    """Some cell gives it a value whose kind cannot be told."""

    @property
    def is_list(self) -> bool:
        return self.policy.collects or bool(self.type.lists and not self.decision)

    @property
    def reference(self) -> tree.Node:
        """This is how an expression names an output."""
        if self.group and self.name == f"{self.group}.{self.entry}":
            return tree.Path(tree.Name(self.group), self.entry)
        return tree.Name(self.name)

    @property
    def spelling(self) -> dict[Value, Value]:
        """The word for each boolean, if it was exported from words."""
        words = ["true", "false", *self.words.split()] if self.words and self.seen <= {Kind.BOOLEAN} else []
        return {truth: word for word in words for truth in meanings_of([word]).values()}

    def tallies(self, output: Value) -> bool:
        """Say whether a row's output is read as 1. An attribute has one kind, and a count is a number."""
        return self.policy is Policy.COUNT and not self.own and not Kind.of(output).is_number

    @property
    def stated(self) -> Kind | None:
        """The kind that its type gives, if that can be trusted."""
        if self.type.model.is_camunda or not (self.type.name or self.type.components or self.type.lists):
            return None
        is_single = self.type.lists <= self.policy.collects
        return KINDS.get(self.type.name, Kind.ANY) if is_single else Kind.ANY

    @property
    def kind(self) -> Kind | None:
        """Its kind, unless that is left for its expressions to suggest."""
        seen = self.seen | (self.allowed.kinds if self.allowed and not self.seen else set())
        if self.own and not self.words and (self.own.kind is Kind.ANY or seen <= {self.own.kind.undeclared}):
            return self.own.kind
        if self.policy is Policy.COUNT or (self.policy.aggregates and not seen):
            return next(iter(seen), Kind.NUMERIC) if self.own else Kind.NUMERIC
        if len(seen) > 1 or (self.stated is Kind.ANY and not self.policy.aggregates):
            return Kind.ANY
        if self.is_computed and not (self.is_compared or self.policy.aggregates):
            return self.stated if self.stated and seen <= {self.stated} else Kind.ANY
        return next(iter(seen), self.stated)

    def attribute(self, notes: list[str], exact: bool) -> Attribute:
        """Make the declaration. What the file says wins over what kbstore once wrote into it."""
        kind, stated = self.kind, KINDS.get(self.type.name)
        if stated and self.seen and stated not in self.seen and not (self.own or self.policy.aggregates):
            notes.append(f"{self.name[:60]!r} has the type {self.type.name}, but its cells make it {kind}.")
        own = self.own or Attribute(
            self.name, inferred=not kind, exact=exact and not isinstance(self.name, Computed)
        )
        found = replace(own, name=self.name, kind=kind or own.kind)
        if kind and (allowed := self.allowed):
            if not allowed.has_ranges and (kind is Kind.ANY or allowed.kinds == {kind.undeclared}):
                found = replace(found, values=allowed.values, bands=())
            elif allowed.kinds == {kind.undeclared}:
                first, *more = spans = allowed.spans(kind)
                is_banded = more or own.bands or self.policy in (Policy.PREFERENCE, Policy.OUTPUT_ORDER)
                found = replace(found, bands=tuple(spans)) if is_banded else replace(found, range=first)
        if self.decision:
            found = replace(found, policy=self.policy, default=self.default, group=own.group or self.group)
        if self.spelling:
            return replace(respelt_attribute(found, self.spelling), kind=Kind.SYMBOLIC)
        return found
