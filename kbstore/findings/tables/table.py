"""The rules that conclude one attribute or group, as rows and cells."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from heapq import nsmallest
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast

import numpy as np

from kbstore.rules import Attribute, Conclusion, Condition, Rule
from kbstore.rules.keyed import Bag, keys_of, users
from kbstore.rules.postings import Parts, Postings, renumbered

if TYPE_CHECKING:
    from kbstore.findings.context.comparison import Comparison

Part = Condition | Conclusion
Keys = set[str] | Bag
Row = dict[str, str]
"""A row has a cell for each attribute that its rule names. Equal tests or conclusions are the same cell."""


class Pattern(Protocol):
    """A pattern is something worked out from a table, which follows its rows as they come and go."""

    def add(self, key: str, row: Row) -> None: ...

    def remove(self, key: str, row: Row) -> None: ...


P = TypeVar("P", bound=Pattern)


class Table:
    """A table holds the rules that conclude one attribute, or one group of outputs."""

    def __init__(self, comparison: "Comparison", outputs: tuple[str, ...]) -> None:
        self._comparison, self._outputs = comparison, outputs
        whole = comparison.base.postings
        own = whole.among(
            renumbered(np.concatenate([whole.concluding[n] for n in outputs]), len(whole.rules))[0]
        )
        self._rules = dict(comparison.base.by_key if own is whole else zip(own.keys, own.rules, strict=True))
        self._rows: dict[str, Row] = {}
        self._patterns: dict[Hashable, Pattern] = {}
        self.cells: dict[str, dict[str, Keys]] = defaultdict(dict)
        """Each attribute has its cells, and each cell the keys of its rules. Their order depends on past edits."""
        self.filled: dict[str, Keys] = defaultdict(set)
        """Each attribute has the keys of the rules that name it."""
        self._file_all(own)

    def __len__(self) -> int:
        return len(self._rules)

    @property
    def outputs(self) -> list[Attribute]:
        """Its rules conclude these attributes."""
        return [self._comparison.base.attributes[name] for name in self._outputs]

    @property
    def inputs(self) -> list[Attribute]:
        """Its rules test these attributes."""
        base = self._comparison.base
        tested = (name for name in sorted(self.cells) if self.cells[name])
        return [
            base.attributes[name]
            for name in tested
            if any(base.usage.links[name, out, sign] for out in self._outputs for sign in (False, True))
        ]

    @property
    def rules(self) -> list[Rule]:
        """These are all its rules, in the order of their content. In a large table, listing them is slow."""
        return self.in_order(self._rules)

    def in_order(self, keys: Iterable[str], limit: int | None = None) -> list[Rule]:
        """List some rules, or the first few of them, in the order of their content."""
        rules = map(self._rules.__getitem__, keys)
        return nsmallest(limit or len(self), rules, key=self._comparison.index.order)

    def first(self, keys: Iterable[str]) -> Rule:
        return self.in_order(keys, 1)[0]

    def row(self, key: str) -> Row:
        if key not in self._rows:
            self._rows[key] = _row(self._rules[key])
        return self._rows[key]

    def part(self, key: str, name: str) -> Part:
        """Give the test or conclusion that a rule has for an attribute."""
        parts = [part for part in self._rules[key].parts if part.attribute == name]
        return min(parts, key=lambda part: part.signature) if parts[1:] else parts[0]

    def kept(self, make: Callable[..., P], *arguments: Any) -> P:
        """Give the pattern `make(table, *arguments)`, which is made once and then told of each edit."""
        if (make, arguments) not in self._patterns:
            self._patterns[make, arguments] = make(self, *arguments)
        return cast(P, self._patterns[make, arguments])

    def update(self, outgoing: Iterable[Rule], incoming: Iterable[Rule]) -> None:
        for key in (rule.key for rule in outgoing):
            row = self.row(key)
            self._unfile(key, row.items())
            for pattern in self._patterns.values():
                pattern.remove(key, row)
            del self._rules[key], self._rows[key]
        for rule in incoming:
            self._rules[rule.key] = rule
            self._file(rule.key)
            for pattern in self._patterns.values():
                pattern.add(rule.key, self.row(rule.key))

    def _file(self, key: str) -> None:
        for name, cell in self.row(key).items():
            self.cells[name].setdefault(cell, set()).add(key)
            self.filled[name].add(key)

    def _file_all(self, own: Postings) -> None:
        # A rule that names an attribute twice has one cell for both.
        doubled = [own.conditions.repeating, own.conclusions.repeating]
        for name, uses in own.conditions.by_name():
            if name in own.concluding:
                doubled.append(np.intersect1d(own.conditions.owners[uses], own.concluding[name]))
        plain = own.among(np.delete(np.arange(len(own.rules)), np.concatenate(doubled)))
        both: list[Parts[Any]] = [plain.conditions, plain.conclusions]
        for parts in both:
            for name, uses in parts.by_name():
                _join(self.filled, name, keys_of(plain, parts.owners[uses]))
            for part, keys in users(plain, parts):
                _join(self.cells[part.attribute], part.signature, keys)
        for number in set(np.concatenate(doubled).tolist()):
            self._file(own.keys[number])

    def _unfile(self, key: str, cells: Iterable[tuple[str, str]]) -> None:
        for name, cell in cells:
            self.filled[name].discard(key)
            self.cells[name][cell].remove(key)
            if not self.cells[name][cell]:
                del self.cells[name][cell]


def _join(sets: dict[str, Keys], name: str, keys: list[str] | Bag) -> None:
    if name in sets:
        sets[name].update(keys)
    else:
        sets[name] = keys if isinstance(keys, Bag) else set(keys)


def _row(rule: Rule) -> Row:
    row: Row = {}
    for part in rule.parts:
        if (name := part.attribute) in row:
            row[name] = " AND ".join(sorted(each.signature for each in rule.parts if each.attribute == name))
        else:
            row[name] = part.signature
    return row
