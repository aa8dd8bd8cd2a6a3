"""A stored tree is a few arrays, from which branches are made only as an edit or a reader comes to them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from kbstore.clusters.branch import Branch
from kbstore.clusters.nodes import Node
from kbstore.errors import StoreError
from kbstore.rules.postings import Numbers, Postings

K = TypeVar("K")


class NodeTable(NamedTuple):
    """Each array has a row for each node, and -1 where a node has no parent or no rule."""

    ids: Numbers
    parents: Numbers
    heights: NDArray[np.float64]
    sizes: Numbers
    rules: Numbers
    """A rule goes by its number in the base."""
    clusters: NDArray[np.bool_]
    starts: Numbers
    ends: Numbers
    text: str
    """Each representative lies in this, from its start to its end."""

    @classmethod
    def of(cls, nodes: Iterable[Node], numbers: Mapping[Any, int]) -> "NodeTable":
        listed = list(nodes)
        lengths = np.array([len(node.representative) for node in listed], np.intp)
        return cls(
            np.array([node.id for node in listed], np.intp),
            np.array([-1 if node.parent is None else node.parent for node in listed], np.intp),
            np.array([node.height for node in listed], np.float64),
            np.array([node.size for node in listed], np.intp),
            np.array([numbers.get(node.rule, -1) for node in listed], np.intp),
            np.array([node.is_cluster for node in listed], np.bool_),
            lengths.cumsum() - lengths,
            lengths.cumsum(),
            "".join([node.representative for node in listed]),
        )

    def rows(self) -> set[tuple[object, ...]]:
        *columns, starts, ends = (np.asarray(array).tolist() for array in self[:-1])
        return set(zip(*columns, map(self.text.__getitem__, map(slice, starts, ends)), strict=True))

    def replaced(self, ids: Collection[int], new: "NodeTable") -> "NodeTable":
        """Return the table without some nodes, and with new ones."""
        kept = ~np.isin(self.ids, list(ids), kind="table") if ids else slice(None)
        new = new._replace(starts=new.starts + len(self.text), ends=new.ends + len(self.text))
        arrays: list[Any] = [
            np.concatenate([own[kept], more]) for own, more in zip(self[:-1], new[:-1], strict=True)
        ]
        return NodeTable._make([*arrays, self.text + new.text])


class Revealing(dict[K, Branch]):
    """This holds the branches that have been made. Asking for another makes it, if it is stored."""

    def __init__(self, reveal: Callable[[K], object]) -> None:
        self._reveal = reveal

    def __contains__(self, key: Any) -> bool:
        if not super().__contains__(key):
            self._reveal(key)
        return super().__contains__(key)

    def __missing__(self, key: K) -> Branch:
        if key not in self:
            raise KeyError(key)
        return self[key]


class StoredTree:
    """An edit unfolds every branch that it changes, so a folded one is still as it was stored."""

    def __init__(self, table: NodeTable, postings: Postings) -> None:
        self._table, self._postings, count = table, postings, len(table.ids)
        self._made: dict[int, Branch] = {}
        self.by_id: dict[int, Branch] = Revealing(self._reveal_id)
        self.leaves: dict[str, Branch] = Revealing(self._reveal_key)
        self.last_id = int(table.ids.max(initial=0))
        # The root gets a parent in the row after the last, and so does a node whose own is missing.
        self._rows = np.full(self.last_id + 2, count)
        self._rows[table.ids.clip(0)] = np.arange(count)
        self._parents = self._rows[table.parents.clip(-1, self.last_id + 1)]
        self._children = self._parents.argsort()
        self._bounds = np.append(0, np.bincount(self._parents, minlength=count + 1).cumsum())
        leaves = np.flatnonzero(table.rules >= 0)
        self._require_sound(leaves)
        self._leaf_rows = np.empty_like(leaves)
        self._leaf_rows[table.rules[leaves]] = leaves
        self._offsets = self._laid_out()
        self._members = np.empty_like(leaves)
        self._members[self._offsets[leaves]] = table.rules[leaves]
        self.root = next(iter(self.children(count, None)), None)
        self.clusters = {self._reveal(row) for row in np.flatnonzero(table.clusters).tolist()}

    def children(self, row: int, parent: Branch | None) -> tuple[Branch, ...]:
        below = self._children[self._bounds[row] : self._bounds[row + 1]].tolist()
        return tuple([self._make(child, parent) for child in sorted(below, key=self._table.ids.item)])

    def members(self, row: int) -> tuple[Postings, Numbers]:
        start = self._offsets[row]
        return self._postings, self._members[start : start + self._table.sizes[row]]

    def _require_sound(self, leaves: Numbers) -> None:
        """Sizes that add up, and rise towards a single root, leave no room for a circle."""
        table, count = self._table, len(self._table.ids)
        sizes = np.append(table.sizes, len(self._postings.rules))
        held = np.bincount(self._parents, table.sizes, count + 1)
        held[leaves] += 1
        is_sound = (
            (held == sizes).all()
            and (table.sizes > 0).all()
            and (table.sizes[leaves] == 1).all()
            and np.count_nonzero(table.sizes >= sizes[self._parents]) == min(count, 1)
            and np.count_nonzero(self._parents == count) == min(count, 1)
            and (np.bincount(table.rules[leaves], minlength=sizes[-1]) == 1).all()
        )
        if not is_sound:
            raise StoreError(
                "the stored cluster tree is broken or does not fit the rules; run `kbstore doctor --repair`"
            )

    def _laid_out(self) -> Numbers:
        """Return where each node's rules start, in an order that keeps those of every node together."""
        count, sizes = len(self._parents), self._table.sizes[self._children]
        before = sizes.cumsum() - sizes
        offsets = np.zeros(count + 1, np.intp)
        offsets[self._children] = before - before[self._bounds[self._parents[self._children]]]
        # So far each counts its elder siblings' rules. Every round adds those of twice as many ancestors.
        above = np.append(self._parents, count)
        while above.min() < count:
            offsets += offsets[above]
            above = above[above]
        return offsets

    def _make(self, row: int, parent: Branch | None) -> Branch:
        arrays: tuple[Any, ...] = self._table[:-1]
        id, _, height, size, number, is_cluster, start, end = (array.item(row) for array in arrays)
        text = self._table.text
        if number < 0:
            branch: Branch = _Folded(id, height, size, None, is_cluster, text[start:end], parent).at(
                self, row
            )
        else:
            key = self._postings.keys[number]
            branch = self.leaves[key] = Branch(id, height, size, key, is_cluster, text[start:end], parent)
        self._made[row] = self.by_id[id] = branch
        return branch

    def _reveal(self, row: int) -> Branch:
        path = [row]
        while path[-1] not in self._made:
            path.append(self._parents.item(path[-1]))
        for ancestor in reversed(path[1:]):
            _ = self._made[ancestor].children
        return self._made[row]

    def _reveal_id(self, id: int) -> None:
        if 0 <= id <= self.last_id and self._rows[id] < len(self._parents):
            self._reveal(self._rows.item(id))

    def _reveal_key(self, key: str) -> None:
        if key in self._postings.numbers:
            self._reveal(self._leaf_rows.item(self._postings.numbers[key]))


class _Folded(Branch):
    """This fork makes its children when they are first asked for."""

    __slots__ = ("_row", "_tree")
    _tree: StoredTree | None

    def at(self, tree: StoredTree, row: int) -> Branch:
        self._tree, self._row = tree, row
        del self.children
        return self

    def __getattr__(self, name: str) -> tuple[Branch, ...]:
        if name != "children" or self._tree is None:
            raise AttributeError(name)
        self.children, self._tree = self._tree.children(self._row, self), None
        return self.children

    def folded(self) -> tuple[Postings, Numbers] | None:
        return self._tree.members(self._row) if self._tree else None
