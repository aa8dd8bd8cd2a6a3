"""The default distance is Gower's, over the attributes that either premise tests."""

from bisect import insort
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kbstore.rules import Difference, Rule, RuleBase
from kbstore.rules.digests import Digests, premise_digest
from kbstore.rules.keyed import Keyed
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
        known = Digests.of(base.postings, digests)
        # Rows go to the premises in the order of their first rules, which is their order in memory.
        starts = np.flatnonzero(np.append(True, known.premises[1:] != known.premises[:-1])[: len(base)])
        sizes, leaders = np.diff(starts, append=len(base)), known.order[starts]
        is_leader = np.bincount(leaders, minlength=len(base)).astype(np.bool_)
        rows = is_leader.cumsum()[leaders] - 1
        self.leaders = np.flatnonzero(is_leader)
        """Each of the first rows has a rule with this number in the first base."""
        self.first_rows: Rows = np.empty(len(base), np.intp)
        """Each rule of the first base began in this row."""
        self.first_rows[known.order] = rows.repeat(sizes)
        self.row_of = Keyed[int](base.postings, self.first_rows.item)
        """This gives each rule's row, by its key."""
        self.digests: NDArray[np.uint64] = np.empty(len(rows), np.uint64)
        """For each row, this holds a hash of its premise. Ties go to the lowest."""
        self.digests[rows] = known.premises[starts]
        self.in_use: NDArray[np.bool_] = np.ones(len(rows), np.bool_)
        bounds = np.empty((len(rows), 2), np.intp)
        bounds[rows, 0], bounds[rows, 1] = starts, starts + sizes
        self.groups = _Groups(base.rules, known.order, bounds)
        """These are the rules of each row, in the order of their content. A row that is not in use has none."""
        self._first = known
        self._later: dict[int, int] = {}
        """These are the rows of the premises that edits have brought."""
        self._free: list[int] = []
        self._in_order: Rows | None = rows
        self._reserve(_SPARE_ROWS)
        self._index.add(np.where(is_leader, self.first_rows, -1), base.postings, base.attributes)
        self._fit(list(self._index.columns))

    def __len__(self) -> int:
        """Return the number of distinct premises."""
        return len(self.in_use) - len(self._free)

    def _row_with(self, premise: int) -> int | None:
        if premise in self._later:
            return self._later[premise]
        for number in self._first.sharing(premise)[:1]:
            row: int = self.first_rows.item(number)
            if self.in_use[row] and self.digests.item(row) == premise:
                return row
        return None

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
            {row for row in map(self._row_with, premises) if row is not None} | self._retyped(difference)
        )

    def _retyped(self, difference: Difference) -> set[int]:
        """A change of kind can leave a rule equal to what it was (`x IS MISSING`), yet it needs a new column."""
        columns = self._index.columns
        names = {a.name for a, b in difference.attributes if a and b and a.kind is not b.kind}
        return {row for name in names & columns.keys() for row in columns[name].rows.tolist()}

    def distances(self, rule: Rule) -> Floats:
        """Return the distance from any rule to each row. That to the rule with a key is at `row_of[key]`."""
        return self._index.distances(terms_of(rule))

    def matrix(self, rules: Sequence[Rule] | None = None) -> Floats:
        """Return the square matrix among some rules, or among the base's."""
        rules = self.base.rules if rules is None else rules
        return self.index_of(rules).table(0, len(rules))

    def between(self, rules: Sequence[Rule], others: Sequence[Rule]) -> Floats:
        """Return the distance from each rule to each other. The base's spans apply, even to rules outside it."""
        return self.index_of([*others, *rules]).table(len(others), len(others))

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
        filled = self._add(list(incoming.values()))
        regrouped = {*left, *(self.row_of[key] for key in incoming)} - {*vacated, *filled}

        tested = {c.attribute for rule in (*outgoing.values(), *incoming.values()) for c in rule.conditions}
        self._fit(tested | {after.name for _, after in difference.attributes if after})
        rescaled = any(spans.get(name, span) != span for name, span in self.spans().items())
        return Moves(vacated, filled, sorted(regrouped), rescaled)

    def _vacate(self, row: int, rule: Rule) -> None:
        self._index.remove(row, terms_of(rule))
        self._later.pop(_premise(rule), None)
        self.in_use[row] = False
        self._free.append(row)
        self._in_order = None

    def _add(self, rules: Sequence[Rule]) -> list[int]:
        """Return the rows of the premises that are new."""
        filled: dict[int, Rule] = {}
        for rule in rules:
            if (row := self._row_with(premise := _premise(rule))) is None:
                if not self._free:
                    self._reserve(len(rules) + _SPARE_ROWS)
                row = self._later[premise] = self._free.pop()
                self.digests[row], self.in_use[row], self._in_order = premise, True, None
                filled[row] = rule
            insort(self.groups[row], rule, key=_content)
            self.row_of[rule.key] = row
        if filled:
            self._index.add(np.array(list(filled)), Postings(list(filled.values())), self.base.attributes)
        return list(filled)

    def _reserve(self, more: int) -> None:
        self._free += reversed(range(len(self.in_use), len(self.in_use) + more))
        self.digests, self.in_use = np.pad(self.digests, (0, more)), np.pad(self.in_use, (0, more))
        self._index.reserve(len(self.in_use))

    def _fit(self, names: Iterable[str]) -> None:
        for name in names:
            column = self._index.columns.get(name)
            if isinstance(column, NumericColumn):
                span = column.fitted(self.base.attributes[name].range)
                if span != column.span:
                    column.rescale(span)


class _Groups(dict[int, list[Rule]]):
    """A row's first rules are listed when they are first asked for, from its stretch of an order."""

    def __init__(self, rules: Sequence[Rule], order: Rows, bounds: Rows) -> None:
        self._rules, self._order, self._bounds = rules, order.data, bounds.data

    def __missing__(self, row: int) -> list[Rule]:
        numbers = self._order[self._bounds[row, 0] : self._bounds[row, 1]] if row < len(self._bounds) else ()
        group = self[row] = [self._rules[number] for number in numbers]
        if len(group) > 1:
            group.sort(key=_content)
        return group


def _premise(rule: Rule) -> int:
    return int(premise_digest(rule), 16)


def _content(rule: Rule) -> tuple[list[str], str]:
    """Only rules that say exactly the same are told apart by key."""
    return sorted(conclusion.signature for conclusion in rule.conclusions), rule.key
