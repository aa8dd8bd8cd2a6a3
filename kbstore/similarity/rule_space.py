"""The default distance is Gower's, over the attributes that either premise tests."""

from bisect import insort
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.rules import Difference, Rule, RuleBase
from kbstore.rules.digests import premise_digest, premise_numbers
from kbstore.rules.postings import Postings
from kbstore.similarity.columns import Column, Floats, NumericColumn, Rows
from kbstore.similarity.index import PremiseIndex
from kbstore.similarity.terms import Span, terms_of

_SPARE_ROWS = 64


class Moves(NamedTuple):
    """This says what an edit did to the rows."""

    vacated: list[int]
    filled: list[int]
    """These may reuse vacated rows."""
    regrouped: list[int]
    """These rows kept their premise, but their rules changed."""
    rescaled: bool
    """This says whether a span moved, and with it the distances between untouched rules."""


class RuleSpace:
    """A space holds the distinct premises of a base, each in a numbered row. Only those numbers depend on history."""

    def __init__(
        self,
        base: RuleBase,
        weights: Mapping[str, float] | None = None,
        digests: Mapping[str, str] | None = None,
    ) -> None:
        """The rules' `digests`, by key, save working them out."""
        self.base = base
        self._weights = dict(weights or {})
        self._index = PremiseIndex(self._weights)
        self.groups: list[list[Rule]] = []
        """These are the rules of each row, in the order of their content. A row that is not in use has none."""
        self.row_of: dict[str, int] = {}
        """This gives each rule's row, by its key."""
        self.digests: NDArray[np.uint64] = np.zeros(0, np.uint64)
        """For each row, this holds a hash of its premise. Ties go to the lowest."""
        self.in_use: NDArray[np.bool_] = np.zeros(0, np.bool_)
        self._by_premise: dict[int, int] = {}
        self._free: list[int] = []
        self._in_order: Rows | None = None
        self._add(base.postings, digests)
        self._fit(list(self._index.columns))

    def __len__(self) -> int:
        """Return the number of distinct premises."""
        return len(self._by_premise)

    def in_order(self) -> Rows:
        """Return the rows in use, by digest. Any first part is a fair sample that depends on content alone."""
        if self._in_order is None:
            rows = np.flatnonzero(self.in_use)
            self._in_order = rows[np.argsort(self.digests[rows])]
        return self._in_order

    def near(self, rule: Rule) -> tuple[Rows, Floats]:
        """Return the rows that have anything in common with a rule, and their distances."""
        return self._index.near(terms_of(rule))

    def nearest(self, row: int, count: int) -> tuple[Rows, Floats]:
        """Do as `near` does, but keep only the `count` rows nearest to a row, itself included, and those that tie."""
        return self._index.nearest(terms_of(self.groups[row][0]), count)

    def within(self, rows: Iterable[int], radii: Floats) -> Iterator[tuple[Rows, Floats]]:
        """For each of some rows, return the rows that have it within their radius, and their distances."""
        return self._index.within((terms_of(self.groups[row][0]) for row in rows), radii)

    def rows_touched(self, difference: Difference) -> list[int]:
        """Return the rows whose rules an edit is about to change."""
        premises = {_premise(rule) for rule in (*difference.outgoing, *difference.incoming)}
        return sorted(
            {self._by_premise[p] for p in premises if p in self._by_premise} | self._retyped(difference)
        )

    def _retyped(self, difference: Difference) -> set[int]:
        """A change of kind can leave a rule equal to what it was (`x IS MISSING`), yet it needs a new column."""
        columns = self._index.columns
        names = {a.name for a, b in difference.attributes if a and b and a.kind is not b.kind}
        return {row for name in names & columns.keys() for row in columns[name].rows.tolist()}

    def distances(self, rule: Rule) -> Floats:
        """Return the distance from any rule to each row. That to the rule with a key is at `row_of[key]`."""
        distances: Floats = self._index.table([terms_of(rule)])[0]
        return distances

    def matrix(self, rules: Sequence[Rule] | None = None) -> Floats:
        """Return the square matrix among some rules, or among the base's."""
        rules = self.base.rules if rules is None else rules
        return self.between(rules, rules)

    def between(self, rules: Sequence[Rule], others: Sequence[Rule]) -> Floats:
        """Return the distance from each rule to each other. The base's spans apply, even to rules outside it."""
        return self.index_of(others).table([terms_of(rule) for rule in rules])

    def index_of(self, rules: Sequence[Rule]) -> PremiseIndex:
        """Return an index with a row for each of some rules, which gives the same distances as the whole."""
        index = PremiseIndex(self._weights)
        index.reserve(len(rules))
        index.add(np.arange(len(rules)), Postings(rules), self.base.attributes)
        for name, column in index.columns.items():
            if isinstance(column, NumericColumn):
                whole = self._index.columns.get(name)
                column.rescale(whole.span if isinstance(whole, NumericColumn) else column.fitted(None))
        return index

    def columns(self) -> list[Column]:
        return list(self._index.columns.values())

    def spans(self) -> dict[str, Span]:
        """Return the span of each of the numeric attributes that premises test."""
        return {name: c.span for name, c in self._index.columns.items() if isinstance(c, NumericColumn)}

    def update(self, base: RuleBase, difference: Difference) -> Moves:
        """Follow an edit."""
        old, spans = self.base, self.spans()
        self.base = base
        outgoing = {rule.key: rule for rule in difference.outgoing}
        incoming = {rule.key: rule for rule in difference.incoming}
        forced = self._retyped(difference)
        for key in [rule.key for row in forced for rule in self.groups[row] if rule.key not in outgoing]:
            outgoing[key], incoming[key] = old.by_key[key], base.by_key[key]

        left = {self.row_of.pop(key): rule for key, rule in outgoing.items()}
        returning = {premise_digest(rule) for rule in incoming.values()}
        vacated = []
        for row, rule in left.items():
            self.groups[row] = [member for member in self.groups[row] if member.key not in outgoing]
            if not self.groups[row] and (row in forced or premise_digest(rule) not in returning):
                self._vacate(row, rule)
                vacated.append(row)
        filled = self._add(Postings(list(incoming.values())))
        regrouped = {*left, *(self.row_of[key] for key in incoming)} - {*vacated, *filled}

        tested = {c.attribute for rule in (*outgoing.values(), *incoming.values()) for c in rule.conditions}
        self._fit(tested | {after.name for _, after in difference.attributes if after})
        rescaled = any(spans.get(name, span) != span for name, span in self.spans().items())
        return Moves(vacated, filled, sorted(regrouped), rescaled)

    def _vacate(self, row: int, rule: Rule) -> None:
        self._index.remove(row, terms_of(rule))
        del self._by_premise[_premise(rule)]
        self.in_use[row] = False
        self._free.append(row)
        self._in_order = None

    def _add(self, postings: Postings, digests: Mapping[str, str] | None = None) -> list[int]:
        """Return the rows of the premises that are new."""
        rules, groups = postings.rules, self.groups
        texts = list(map(digests.__getitem__, postings.keys) if digests else map(premise_digest, rules))
        premises = premise_numbers(texts)
        rows = np.fromiter(map(self._by_premise.get, premises.tolist(), repeat(-1)), np.intp, len(rules))
        # The first rule with a new premise takes a row, and the others join their twins.
        strangers = np.flatnonzero(rows < 0)
        firsts = strangers[np.sort(np.unique(premises[strangers], return_index=True)[1])]
        if len(firsts) > len(self._free):
            self._reserve(len(firsts) + _SPARE_ROWS)
        filled = self._free[: -len(firsts) - 1 : -1]
        del self._free[len(self._free) - len(filled) :]
        rows[firsts] = filled
        if filled:
            self._by_premise.update(zip(premises[firsts].tolist(), filled, strict=True))
            self.digests[rows[firsts]], self.in_use[rows[firsts]] = premises[firsts], True
            self._in_order = None
            new = postings.among(firsts)
            self._index.add(rows[firsts], new, self.base.attributes)
            for row, rule in zip(filled, new.rules, strict=True):
                groups[row].append(rule)
        for number in np.delete(np.arange(len(rules)), firsts).tolist():
            row = rows[number] = self._by_premise[int(premises[number])]
            insort(groups[row], rules[number], key=_content)
        self.row_of.update(zip(postings.keys, rows.tolist(), strict=True))
        return filled

    def _reserve(self, more: int) -> None:
        self._free += reversed(range(len(self.groups), len(self.groups) + more))
        self.groups += [[] for _ in range(more)]
        self.digests, self.in_use = np.pad(self.digests, (0, more)), np.pad(self.in_use, (0, more))
        self._index.reserve(len(self.groups))

    def _fit(self, names: Iterable[str]) -> None:
        for name in names:
            column = self._index.columns.get(name)
            if isinstance(column, NumericColumn):
                span = column.fitted(self.base.attributes[name].range)
                if span != column.span:
                    column.rescale(span)


def _premise(rule: Rule) -> int:
    return int(premise_digest(rule), 16)


def _content(rule: Rule) -> tuple[list[str], str]:
    """Only rules that say exactly the same are told apart by key."""
    return sorted(conclusion.signature for conclusion in rule.conclusions), rule.key
