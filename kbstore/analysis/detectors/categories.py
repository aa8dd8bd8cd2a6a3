"""The categorical detectors see rules or records as a table of category codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from kbstore import limits
from kbstore.analysis.measures import Integers
from kbstore.analysis.measures.columns import columns
from kbstore.rules import Rule, quote
from kbstore.wording import listed

CELLS = 50_000_000
"""The categorical detectors take at most this many cells, which is the rows times the attributes."""
NAMED = 4
"""A reason names so many values, and counts the rest."""


@dataclass(frozen=True, eq=False)
class Categories:
    names: Sequence[str]
    codes: Integers
    """The table has a row for each rule or record and a column for each attribute. No two columns share a code."""
    texts: Sequence[str]
    """This is each code as a condition, such as `outlook = sunny`."""
    starts: Integers
    """This is each column's first code. The rest follow it."""
    present: NDArray[np.bool_]
    """This is False for each code that stands for a rule that does not test the attribute."""

    @classmethod
    def of(
        cls, size: int, names: Sequence[str], codes: Sequence[Integers], texts: Sequence[Sequence[str]]
    ) -> "Categories":
        """Make the table from columns whose codes index their own texts, with -1 for "not tested"."""
        table = np.empty((size, len(names)), dtype=np.intp)
        starts: list[int] = []
        joined: list[str] = []
        for column, name in enumerate(names):
            starts.append(len(joined))
            table[:, column] = codes[column] + len(joined) + 1
            joined += [f"no test of {quote(name)}", *texts[column]]
        present = np.ones(len(joined), dtype=bool)
        present[starts] = False
        return cls(names, table, joined, np.array(starts, dtype=np.intp), present)

    @classmethod
    def of_rules(cls, rules: Sequence[Rule]) -> "Categories":
        """Each distinct test of an attribute is a category."""
        by_name = columns(rules)
        limits.require(len(rules) * len(by_name), CELLS, "rules times attributes for this detector")
        codes = np.full((len(by_name), len(rules)), -1)
        for row, column in zip(codes, by_name.values(), strict=True):
            row[column.rows] = column.codes
        texts = [[" AND ".join(map(str, test)) for test in column.tests] for column in by_name.values()]
        return cls.of(len(rules), list(by_name), list(codes), texts)

    @cached_property
    def counts(self) -> Integers:
        """This says how many rows have each code."""
        return np.bincount(self.codes.ravel(), minlength=len(self.texts))

    def describe(self, row: int, places: Integers) -> tuple[str, list[str]]:
        """Return some of a row's values as a short list, rarest first, and the names of their attributes."""
        codes = self.codes[row, places]
        ordered = sorted(zip(self.counts[codes].tolist(), places.tolist(), codes.tolist(), strict=True))
        return listed([self.texts[code] for *_, code in ordered], NAMED), [
            self.names[p] for _, p, _ in ordered
        ]
