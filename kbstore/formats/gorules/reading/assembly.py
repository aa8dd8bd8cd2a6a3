"""Makes a base of a draft whose slots have names.

As zen does, the base ignores facts that it does not use, and matches values exactly. Its answers differ from zen's
in four ways. Where an expression node fails or a schema rejects the case, zen gives no result, and kbstore answers
what it can. A field that does not reach the result still has its value, and a fact that no node reads has none. A
null fact counts as absent, and arithmetic keeps 34 digits, not 28. If three or more loose ends write into one
object, or a case reaches several output nodes, zen's result depends on its internals; join the ends in one output
node.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from kbstore import feel, limits
from kbstore.feel import tree
from kbstore.feel.syntax.tree import Node
from kbstore.formats.gorules.reading.conditions import Test, type_of
from kbstore.formats.gorules.reading.draft import Draft, Row, Slot
from kbstore.formats.gorules.reading.naming import unique
from kbstore.formats.gorules.zen.terms import TRUE, Term, fill
from kbstore.rules import (
    Attribute,
    Conclusion,
    Condition,
    Formula,
    Kind,
    Opaque,
    Rule,
    RuleBase,
    Value,
    formula,
)
from kbstore.rules.boxes import Exact, held
from kbstore.rules.conditions import equals
from kbstore.rules.values import Quoted

_KINDS = {"number": Kind.NUMERIC, "string": Kind.SYMBOLIC, "boolean": Kind.BOOLEAN}
_NUMERIC = ("-", "*", "/", "**", "<", "<=", ">", ">=")


def _types(condition: Condition) -> set[str]:
    return {"number"} if condition.intervals else set(map(type_of, condition.values))


class Assembly:
    def __init__(self, draft: Draft, names: dict[Slot, str]) -> None:
        self._draft, self._names = draft, names
        self._facts = {name for slot, name in names.items() if slot.node is None}
        self._used: dict[Slot, None] = {}
        self._numeric: set[Slot | None] = set()
        self._computed: dict[str, Attribute] = {}
        self._formulas: dict[Node, Formula] = {}
        self._tested: dict[Node, set[str]] = defaultdict(set)
        """Each subject of plain tests has the types of the values that they name."""
        for test in (test for row in draft.rows for test in row.tests):
            if test.subject:
                self._tested[test.subject.node] |= _types(test.condition)

    def base(self, notes: list[str]) -> RuleBase:
        keys: set[str] = set()
        rules = [self._rule(row, keys) for row in self._draft.rows]
        if not any(slot.node is None for slot in self._used):
            # One fact with a path is what makes a base take nested facts.
            self._names[spare := Slot(("case",))] = unique("given case", self._names.values())
            self._used[spare] = None
        return RuleBase.of(rules, [*map(self._attribute, self._used), *self._computed.values()], notes=notes)

    def _attribute(self, slot: Slot) -> Attribute:
        type_ = self._type(Term(self._draft.name(slot))) or "number" * (
            slot in self._numeric and slot.node is None
        )
        attribute = Attribute(self._names[slot], _KINDS.get(type_, Kind.ANY), exact=True)
        if slot.node is None:
            return replace(attribute, path=".".join(slot.path))
        return replace(attribute, policy=slot.policy, group=self._names[slot.group] if slot.group else "")

    def _type(self, subject: Term) -> str:
        slot = self._draft.slot_of(subject.node)
        if slot and slot.node is not None:
            return slot.type
        types = self._tested.get(subject.node, set())
        return next(iter(types)) if len(types) == 1 else ""

    def _rule(self, row: Row, keys: set[str]) -> Rule:
        conditions = tuple(dict.fromkeys(self._conditions(row)))
        self._used |= dict.fromkeys(row.values)
        conclusions = tuple(Conclusion(self._names[slot], self._value(v)) for slot, v in row.values.items())
        key = " ".join(row.key.split())
        if key in keys:  # Ids need only differ within one table.
            key = f"{key} ({next(iter(row.values)).node})"
        fits = key and len(key) < limits.NAME_CHARACTERS - 10 and key.isprintable()
        keys.add(key := unique(key, keys) if fits else "")
        keys.discard("")
        return Rule(key, conditions, conclusions, note=row.note)

    def _conditions(self, row: Row) -> Iterator[Condition]:
        for test in row.tests:
            if plain := self._plain(test):
                yield plain
            elif test.node != TRUE:
                yield equals(self._formula(test.node).attribute, True)

    def _plain(self, test: Test) -> Condition | None:
        if not test.subject:
            return None
        type_, named = self._type(test.subject), _types(test.condition)
        slot = self._draft.slot_of(test.subject.node)
        # Among values of any kind there are no ranges, and true would equal 1.
        is_mixed = test.condition.intervals or not test.condition.values.isdisjoint((0, 1))
        if (named - {type_}) if type_ in _KINDS else is_mixed:
            return None
        # A base takes `!= true` for `= false`, and zen lets any other value pass too.
        if (test.condition.negated and "boolean" in named) or None in map(_literal, test.condition.values):
            return None
        if slot:
            self._used[slot] = None
            name = self._names[slot]
        else:
            name = self._formula(test.subject.node).attribute
            if type_ not in ("number", "boolean") and named:
                self._computed[name] = Attribute(name, Kind.ANY)
        values = frozenset(
            Quoted(value) if isinstance(value, str) else value for value in test.condition.values
        )
        return replace(test.condition, attribute=name, values=values)

    def _value(self, value: Term | Opaque) -> Value:
        if isinstance(value, Opaque):
            return self._formula(value)
        match value.node:
            case tree.Literal(str() | bool() | Decimal() as given) if (
                plain := _literal(held(given))
            ) is not None:
                return plain
        return self._formula(value.node)

    def _formula(self, node: Node | Opaque) -> Formula:
        if isinstance(node, Opaque):
            return node.formula
        if node not in self._formulas:
            self._formulas[node] = formula(feel.to_text(self._named(node)))
        return self._formulas[node]

    def _named(self, node: Node) -> Node:
        if slot := self._draft.slot_of(node):
            self._used |= {} if slot in self._draft.groups else {slot: None}
            return self._reference(self._names[slot])
        if isinstance(node, tree.Binary) and node.operator in _NUMERIC:
            self._numeric |= {self._draft.slot_of(node.left), self._draft.slot_of(node.right)}
        match node := tree.rebuild(node, self._named):
            case tree.Path(target, name) if name in self._draft.slots:
                return tree.Path(target, self._names[self._draft.slots[name]])
            case tree.Context(entries) if _is_captured(entries):
                # In FEEL an entry sees those before it, and in ZEN it does not.
                return fill("context merge(a)", tree.List(tuple(tree.Context((entry,)) for entry in entries)))
        return node

    def _reference(self, name: str) -> Node:
        first, *rest = name.split(".")
        # A path into a fact that is also read whole would lead through each item of a list.
        if any(name[:at] in self._facts for at, mark in enumerate(name) if mark == "."):
            return tree.Name(name)
        node: Node = tree.Name(first)
        for step in rest:
            node = tree.Path(node, step)
        return node


def _literal(value: Value) -> Value | None:
    """Return a value as a rule names it, unless only an expression can hold it exactly."""
    if isinstance(value, str):
        return Quoted(value) if len(value) <= limits.VALUE_CHARACTERS else None
    return None if isinstance(value, Exact) else value


def _is_captured(entries: tuple[tuple[str, Node], ...]) -> bool:
    earlier: set[str] = set()
    for key, value in entries:
        if any(isinstance(node, tree.Name) and node.name in earlier for node, _ in tree.walk(value)):
            return True
        earlier.add(key)
    return False
