"""Rules whose attributes have no names yet. Which value a path means is known only at the end of the graph."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from kbstore import limits
from kbstore.feel import tree
from kbstore.feel.syntax.tree import Node
from kbstore.formats.gorules.reading.conditions import Test, tests_of
from kbstore.formats.gorules.zen.data import Data, Path
from kbstore.formats.gorules.zen.syntax import Untranslatable, parse
from kbstore.formats.gorules.zen.terms import Digits, Term, common_type, least_digits
from kbstore.formats.gorules.zen.translation import Scope
from kbstore.rules import Opaque, Policy

Tests = tuple[Test, ...]
Value = Term | Opaque
_T = TypeVar("_T")


@dataclass(eq=False)
class Slot:
    """This is an attribute to be: a fact, or one node's value for a path."""

    path: Path
    node: str | None = None
    """It is None for a fact."""
    type: str = ""
    policy: Policy = Policy.FIRST
    group: "Slot | None" = None
    is_field: bool = True
    """If not, it is part of the working, and its path is only a name for it."""


class Row(NamedTuple):
    key: str
    tests: Tests
    values: dict[Slot, Value]
    note: str = ""


class Draft:
    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.slots: dict[str, Slot] = {}
        """Each slot is under the name that stands for it in expressions."""
        self.groups: set[Slot] = set()
        self._facts: dict[Path, Term] = {}

    def name(self, slot: Slot) -> tree.Name:
        self.slots[name := f"\0{id(slot)}"] = slot
        return tree.Name(name)

    def slot_of(self, node: Node) -> Slot | None:
        return self.slots.get(node.name) if isinstance(node, tree.Name) else None

    def fact(self, path: Path) -> Term:
        if path not in self._facts:
            self._facts[path] = Term(self.name(Slot(path)), digits=Digits.SHORTEST)
        return self._facts[path]

    def add(self, row: Row) -> None:
        self.rows.append(row)
        limits.require(len(self.rows), limits.RULES, "rules in one base")

    def data(self, slot: Slot, values: Iterable[Value], active: Tests = ()) -> Data:
        """Give a slot the type of its values, and return it as data for later nodes."""
        terms = [value if isinstance(value, Term) else Term(tree.INPUT) for value in values]
        slot.type = common_type(terms).replace("null", "")
        return Data(Term(self.name(slot), slot.type, digits=least_digits(terms)), nodes_of(active))

    def store(self, slot: Slot, value: Value, active: Tests, key: str = "") -> Data:
        """Add the one rule that gives a slot its value."""
        self.add(Row(key, active, {slot: value}))
        return self.data(slot, [value], active)


def nodes_of(tests: Sequence[Test]) -> list[Node]:
    nodes = [test.node for test in tests if not isinstance(test.node, Opaque)]
    if len(nodes) < len(tests):
        raise Untranslatable
    return nodes


def attempt(translate: Callable[[], _T], text: str, subject: str = "") -> _T | Opaque:
    """Return a translation, or else the text as an opaque expression."""
    try:
        return translate()
    except (Untranslatable, RecursionError):
        return Opaque(text, "zen", subject)


def tests_in(text: str, scope: Scope, subject: str = "") -> Tests:
    """Translate a condition, or a unary cell if it has a subject."""

    def translate() -> Tests:
        inner = scope.seeing("$", scope.data(parse(subject))) if subject else scope
        return tuple(tests_of(parse(text, bool(subject)), inner))

    found = attempt(translate, text, subject) if text else ()
    return (Test(found),) if isinstance(found, Opaque) else found
