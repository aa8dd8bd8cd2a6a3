"""This holds a table of records, made ready for the detectors.

Blanks, NA and `?` are missing, and so are words such as `n/a` among numbers. A column that is over 60% empty
is left out, and so is an `id` column. Other missing cells take the column's mode. The result's `notes` say
what was done.

A column of numbers with over 20 different values is a measurement. Its missing cells take the median, and the
categorical detectors cut it into ten bins of equal width. Give a column pandas' `category` type to keep its
numbers as codes. Under the default preset, the order of rows and columns changes no score.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isinf

import numpy as np
import pandas as pd

from kbstore import limits
from kbstore.analysis.detectors.categories import Categories
from kbstore.analysis.detectors.sample import Distinct, Sample, grouped, grouped_rows
from kbstore.analysis.measures import Integers
from kbstore.errors import InputError
from kbstore.rules import Attribute, Conclusion, Kind, Rule, RuleBase, Value, equals, quote
from kbstore.rules.amounts import amounts_among
from kbstore.rules.values import GAPS, UNKNOWN, canonical, in_order
from kbstore.settings import Settings

_MOST_EMPTY = 0.6
_MOST_CODES = 20
"""A numeric column with more distinct values is a measurement, not a code."""
_BINS = 10
_LABELS = ("id", "index", "row", "no", "no.", "#")


@dataclass(frozen=True, eq=False)
class _Field:
    name: str
    values: list[Value]
    """These are the distinct ones, in order."""
    codes: Integers

    @property
    def kind(self) -> Kind:
        return Kind.of(self.values[0])

    @property
    def is_measurement(self) -> bool:
        return self.kind.is_number and len(self.values) > _MOST_CODES

    def filled(self) -> "_Field":
        """A missing value takes the column's mode, or a measurement's median."""
        known = self.codes[self.codes >= 0]
        usual = np.sort(known)[len(known) // 2] if self.is_measurement else np.bincount(known).argmax()
        return _Field(self.name, self.values, np.where(self.codes < 0, usual, self.codes))

    def as_categories(self) -> tuple[Integers, list[str]]:
        """Measurements seldom repeat, so they are cut into bins of equal width."""
        name = quote(self.name)
        if not self.is_measurement:
            return self.codes, [f"{name} = {quote(value)}" for value in self.values]
        numbers = np.array(self.values, dtype=float)
        edges = np.linspace(numbers[0], numbers[-1], _BINS + 1)
        texts = [f"{name} from {edges[n]:g} to {edges[n + 1]:g}" for n in range(_BINS)]
        return np.digitize(numbers, edges[1:-1])[self.codes], texts


class Records(Sample):
    """Detectors that need distances see each record as a rule that tests every column."""

    noun = "record"
    classes = 2

    def __init__(self, frame: pd.DataFrame, settings: Settings) -> None:
        limits.require(len(frame), limits.RULES, "records for a detector")
        limits.require(frame.shape[1], limits.CONDITIONS, "columns for a detector")
        names = [str(name).strip() or f"column {place}" for place, name in enumerate(frame.columns, 1)]
        if len(set(names)) < len(names):
            raise InputError(f"two columns are named {quote(max(names, key=names.count))}; rename one")
        self.settings = settings.checked(names)
        fields = self._usable([_read(n, column) for n, (_, column) in zip(names, frame.items(), strict=True)])
        if len(frame) and not fields:
            raise InputError(
                "the records have no column with enough values to compare them by; "
                "one that is over 60% empty is left out, so fill some in"
            )
        fields = _by_content(fields)
        order = np.arange(len(frame))
        if fields and self.settings.preset != "paper":
            order = np.lexsort([field.codes for field in fields])
        self._fields = [_Field(field.name, field.values, field.codes[order]) for field in fields]
        self.given = frame.index.tolist() if frame.index.is_unique else range(len(frame))
        self.keys = [self.given[row] for row in order.tolist()]

    def _usable(self, fields: list[_Field]) -> list[_Field]:
        usable, filled = [], []
        for field in fields:
            missing = int((field.codes < 0).sum())
            if missing > _MOST_EMPTY * len(field.codes):
                self.notes += (f"left out {quote(field.name)}, which is over {_MOST_EMPTY:.0%} empty",)
            elif field.name.lower() in _LABELS and len(field.values) == len(field.codes) > 1:
                self.notes += (f"left out {quote(field.name)}, which only numbers the records",)
            elif field.values:
                usable.append(field.filled() if missing else field)
                if missing:
                    filled.append(f"{quote(field.name)} ({missing:,})")
        if filled:
            self.notes += (f"filled the gaps in {', '.join(filled)}",)
        return usable

    @cached_property
    def categories(self) -> Categories:
        parts = [field.as_categories() for field in self._fields]
        names = [field.name for field in self._fields]
        return Categories.of(len(self), names, [codes for codes, _ in parts], [texts for _, texts in parts])

    @cached_property
    def distinct(self) -> Distinct:
        return grouped_rows(np.column_stack([f.codes for f in self._fields])) if len(self) else grouped(())

    @cached_property
    def base(self) -> RuleBase:
        tests = [[equals(field.name, value) for value in field.values] for field in self._fields]
        cells = [[own[c] for c in f.codes.tolist()] for own, f in zip(tests, self._fields, strict=True)]
        nothing = (Conclusion(" record", True),)  # Columns' names are stripped, so none is this.
        return RuleBase.of(
            [Rule("", premise, nothing) for premise in zip(*cells, strict=True)],
            [Attribute(f.name, f.kind) for f in self._fields],
        )

    @cached_property
    def rules(self) -> Sequence[Rule]:
        return self.base.rules


def _read(name: str, column: pd.Series) -> _Field:
    """A column is numeric if all its values are numbers or amounts, unless its type is pandas' `category`."""
    try:
        codes, found = pd.factorize(column)
    except TypeError as error:
        raise InputError(
            f"the column {quote(name)} holds something other than single values; ignore it"
        ) from error
    raw = found.tolist()
    if any(isinstance(value, float) and isinf(value) for value in raw):
        raise InputError(f"the column {quote(name)} holds an infinite number; blank it, or ignore the column")
    texts = [canonical(value).strip() for value in raw]
    known = set(texts) - {"", UNKNOWN}
    numbers = {text for text in known if text.lower() not in GAPS}
    meaning: dict[str, Value] = {text: text for text in known}
    if numbers and column.dtype != "category" and (amounts := amounts_among(numbers)) is not None:
        meaning = {text: float(amounts.get(text, text)) for text in numbers}
    values = in_order(set(meaning.values()))
    place = {value: code for code, value in enumerate(values)}
    recoded = [place[meaning[text]] if text in meaning else -1 for text in texts]
    return _Field(name, values, np.array([*recoded, -1])[codes])


def _by_content(fields: list[_Field]) -> list[_Field]:
    """Return an order of columns that owes nothing to their position, so that no tie or random start does."""
    counts = [np.bincount(field.codes) for field in fields]
    usualness = sum(own[field.codes] for own, field in zip(counts, fields, strict=True))

    def content(field: _Field) -> tuple[object, ...]:
        return list(map(str, field.values)), np.bincount(field.codes, usualness).tolist(), field.name

    return sorted(fields, key=content)
