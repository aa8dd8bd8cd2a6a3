"""The data that flows between nodes, known by its shape before there is a case."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kbstore.feel import tree
from kbstore.feel.syntax.tree import Node
from kbstore.formats.gorules.zen.syntax import Untranslatable
from kbstore.formats.gorules.zen.terms import (
    NOTHING,
    NULL,
    Term,
    all_of,
    bounded,
    common_type,
    fill,
    known,
    least_digits,
    lenient,
    patched,
)

Path = tuple[str, ...]


class Data:
    """This is a value of which nothing is known but its term. Subclasses know some of its fields."""

    is_spelt_out = False
    """It is an object that has just its keys, all of them always."""

    def __init__(self, term: Term = NOTHING, under: Sequence[Node] = ()) -> None:
        self._term, self._children = term, dict[str, Data]()
        self.under = under
        """The value is null unless these tests hold."""

    def term(self) -> Term:
        return self._term

    def written_keys(self) -> Sequence[str]:
        """Return the fields that nodes have written."""
        return ()

    @property
    def is_computed(self) -> bool:
        """Whether it may hold more than its keys and the given facts."""
        return self is not ABSENT

    def child(self, key: str) -> "Data":
        """Return a field. It is the same object each time, which shows that two branches agree on it."""
        if key not in self._children:
            self._children[key] = self._child(key)
        return self._children[key]

    def _child(self, key: str) -> "Data":
        term = self.term()
        if term.type not in ("", "context") and not term.needs:
            return ABSENT
        return Data(lenient(fill("get value(a, b)", term.node, tree.Literal(key)), "", term), self.under)

    def at(self, path: Path) -> "Data":
        data = self
        for key in path:
            data = data.child(key)
        return data

    def leaves(self, path: Path = ()) -> Iterator[tuple[Path, "Data"]]:
        """Yield each computed value with its path."""
        if self.is_computed:
            yield path, self
        for key in self.written_keys():
            yield from self.child(key).leaves((*path, key))


ABSENT = Data()


class Given(Data):
    """This is the case, or a part of it."""

    is_computed = False

    def __init__(self, fact: Callable[[Path], Term], path: Path = ()) -> None:
        super().__init__()
        self._fact, self._path = fact, path

    def term(self) -> Term:
        if not self._path:
            raise Untranslatable
        return self._fact(self._path)

    def _child(self, key: str) -> Data:
        if "." in key or not key:
            raise Untranslatable
        return Given(self._fact, (*self._path, key))


class Fields(Data):
    """These fields are written over a base. An optional one is absent, and not null, when it has no value."""

    def __init__(
        self, base: Data, fields: Mapping[str, Data], optional: frozenset[str] = frozenset()
    ) -> None:
        super().__init__()
        self._base, self._fields, self.optional = base, fields, optional
        self.is_spelt_out = base is ABSENT and not optional

    def written_keys(self) -> Sequence[str]:
        return list(dict.fromkeys([*self._base.written_keys(), *self._fields]))

    @property
    def is_computed(self) -> bool:
        return self._base.is_computed or (self._base is ABSENT and not self._fields)

    def sets(self, key: str) -> bool:
        """Say whether a field is there even when it is null. Written over other data, null deletes it."""
        return self._base is ABSENT and key in self._fields and key not in self.optional

    def _child(self, key: str) -> Data:
        return self._fields.get(key) or self._base.child(key)

    def term(self) -> Term:
        terms = {key: data.term() for key, data in self._fields.items()}
        always = tuple((key, term.node) for key, term in terms.items() if key not in self.optional)
        perhaps = tuple((key, term.node) for key, term in terms.items() if key in self.optional)
        whole = base = self._base.term()
        if always or not perhaps:
            whole = patched(base, Term(tree.Context(always), "context"))
        node = whole.node
        if perhaps and always:
            node = fill("context patch(a, b)", node, tree.Context(perhaps))
        elif perhaps:
            start = (
                tree.Context(()) if node == NULL else fill("if a instance of context then a else {}", node)
            )
            some = all_of((known(value) for _, value in perhaps), "or")
            node = tree.If(some, fill("context patch(a, b)", start, tree.Context(perhaps)), node)
        is_object = always or not perhaps or base.type in ("context", "null")
        return lenient(node, "context" if is_object else "", base, *terms.values())


def written(data: Data, path: Path, value: Data, *, optional: bool = False) -> Data:
    """Return data with a value put at a path."""
    if not path:
        return value
    key, old = path[0], data if isinstance(data, Fields) else Fields(data, {})
    child = written(data.child(key), path[1:], value, optional=optional) if path[1:] else value
    is_optional = optional and (not path[1:] or key in old.optional or key not in old._fields)
    keys = old.optional | {key} if is_optional else old.optional - {key}
    return Fields(old._base, {**old._fields, key: child}, keys)


class Layer(NamedTuple):
    data: Data
    when: Sequence[Node] = ()
    optional: bool = True
    """If so, null leaves what lies below. Otherwise it deletes that."""


class Merged(Data):
    """These layers lie one over another, the last on top. One that is `whole` is all the data of a node."""

    def __init__(self, layers: Sequence[Layer], *, whole: bool, one_applies: bool) -> None:
        super().__init__()
        self._layers, self._whole, self._one_applies = layers, whole, one_applies

    def written_keys(self) -> Sequence[str]:
        return list(dict.fromkeys(key for layer in self._layers for key in layer.data.written_keys()))

    @property
    def is_computed(self) -> bool:
        return any(layer.data.is_computed for layer in self._layers)

    def _child(self, key: str) -> Data:
        if not self._whole and any(type(layer.data) is Data for layer in self._layers[1:]):
            return super()._child(key)  # It may be no object, and so hide all below it.
        children = [
            Layer(data.child(key), when, not (isinstance(data, Fields) and data.sets(key)))
            for data, when, _ in self._layers
        ]
        return merged(children, whole=False, one_applies=self._one_applies)

    def term(self) -> Term:
        result = NOTHING
        for data, when, optional in self._layers:
            upper = data.term()
            tests = [test for test in when if test not in data.under]
            if result.node != NULL:
                tests = [*tests, known(upper.node)] if optional and not upper.is_sure else list(when)
            node = patched(result, upper).node
            if tests == [known(node)]:
                node = fill("get or else(a, b)", node, result.node)
            elif tests:
                node = bounded(tree.If(all_of(tests), node, result.node))
            both = (result, upper)
            result = Term(node, common_type(both), result.guards + upper.needs, digits=least_digits(both))
        return result


def received(data: Data) -> Data:
    """Return data as the next node gets it, which is without its null fields."""
    return Fields(data, {}) if isinstance(data, Fields) and any(map(data.sets, data.written_keys())) else data


def merged(layers: Sequence[Layer], *, whole: bool = True, one_applies: bool = False) -> Data:
    """Lay data over data. Where `one_applies`, the tests of at least one layer are known to hold."""
    if one_applies and all(layer.data is layers[0].data for layer in layers):
        return layers[0].data
    present = [layer for layer in layers if layer.data is not ABSENT]
    one_applies, layers = one_applies and len(present) == len(layers), present
    if len(layers) == 1 and all(test in layers[0].data.under for test in layers[0].when):
        return layers[0].data
    return Merged(layers, whole=whole, one_applies=one_applies) if layers else ABSENT
