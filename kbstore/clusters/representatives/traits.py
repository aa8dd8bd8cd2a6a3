"""This module finds what most rules of a group have, and counts it there and in the rest of the base."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from math import inf, nextafter

import numpy as np
from numpy.typing import NDArray

from kbstore.clusters.representatives.description import Description, Trait
from kbstore.rules import Attribute, Condition, Interval, Rule, RuleBase, in_range, quote
from kbstore.rules.conditions import implies, intervals_of

_MOST_ATTRIBUTES = 40
_MOST_CONCLUSIONS = 6
_MOST_VALUES = 8
_MOST_NUMBERS = 3
"""More numbers than this are given as their range."""

Flags = NDArray[np.bool_]


class Describer:
    """A describer indexes a base once, and then describes any group of its rules."""

    def __init__(self, base: RuleBase) -> None:
        self.base = base
        self._rows = {rule.key: row for row, rule in enumerate(base)}
        self._concluded = _conclusions(base)
        tests: dict[str, list[tuple[int, Condition]]] = defaultdict(list)
        for row, rule in enumerate(base):
            for test in rule.conditions:
                tests[test.attribute].append((row, test))
        self._columns = {name: _Column(base.attributes[name], each) for name, each in tests.items()}

    def describe(self, keys: Sequence[str]) -> Description:
        rules, size, rest = [self.base.by_key[key] for key in keys], len(keys), len(self.base) - len(keys)
        inside = np.zeros(len(self.base), bool)
        inside[[self._rows[key] for key in keys]] = True

        def trait(text: str, words: str, here: int, everywhere: int) -> Trait:
            return Trait(text, words, here, here / size, (everywhere - here) / rest if rest else None)

        shared = []
        tested = Counter(test.attribute for rule in rules for test in rule.conditions)
        for name, times in _commonest(tested, _MOST_ATTRIBUTES):
            if 2 * times >= size:
                for test, rows in self._columns[name].shared(inside, size):
                    shared.append(trait(test.signature, _words(test), int(inside[rows].sum()), len(rows)))
        concluded = _commonest(_conclusions(rules), _MOST_CONCLUSIONS)
        return Description(
            tuple(sorted(shared, key=lambda each: (-each.lead, -each.share, each.text))),
            tuple(trait(text, text, times, self._concluded[text]) for text, times in concluded),
        )


class _Column:
    """A column holds every test of one attribute, with the row of its rule."""

    def __init__(self, attribute: Attribute, tests: list[tuple[int, Condition]]) -> None:
        self._attribute = attribute
        distinct = {test.signature: test for _, test in tests}
        self._tests = [distinct[signature] for signature in sorted(distinct)]
        codes = {test.signature: code for code, test in enumerate(self._tests)}
        self._codes = np.array([codes[test.signature] for _, test in tests])
        self._rows = np.array([row for row, _ in tests])

    def shared(self, inside: Flags, size: int) -> list[tuple[Condition, NDArray[np.intp]]]:
        """Return the narrowest conditions that half of a group has, each with all the rows that have it."""
        codes, counts = np.unique(self._codes[inside[self._rows]], return_counts=True)
        ranked = [(self._tests[codes[n]], int(counts[n])) for n in np.argsort(-counts, kind="stable")]
        usual = [test for test, times in ranked if 2 * times > size]
        if usual:
            return [(test, self._having(test)) for test in usual]
        for test in self._wider(ranked):
            rows = self._having(test)
            if inside[rows].sum() >= max(size / 2, 2):  # One rule of two shares nothing.
                return [(test, rows)]
        return []

    def _wider(self, ranked: list[tuple[Condition, int]]) -> Iterator[Condition]:
        """Yield conditions that take in several of the tests, the most informative first."""
        name, kind = self._attribute.name, self._attribute.kind
        known = [(test, times) for test, times in ranked if not test.missing]
        lists = [test.values for test, _ in known if test.is_finite]
        values = frozenset().union(*lists[:_MOST_VALUES])
        if values and len(values) <= (_MOST_NUMBERS if kind.is_ordered else _MOST_VALUES):
            yield Condition(name, values)
        if kind.is_ordered:
            spans = [(span, times) for test, times in known if (span := _hull(intervals_of(test)))]
            groups = (
                [(span, times) for span, times in spans if abs(span.low) != inf],
                [(span, times) for span, times in spans if abs(span.high) != inf],
            )
            for group in sorted(groups, key=lambda group: -sum(times for _, times in group)):
                if hull := _hull(span for span, _ in group):
                    yield in_range(name, [hull], kind=kind)
        yield ranked[0][0]
        yield Condition(name, negated=True)

    def _having(self, wanted: Condition) -> NDArray[np.intp]:
        if self._attribute.kind.is_ordered and len(wanted.intervals) == 1 and not wanted.missing:
            (low, high), ends = _closed(wanted.intervals[0]), self._ends
            flags = (ends[:, 0] >= low) & (ends[:, 1] <= high)
        else:
            flags = np.array([self._is_within(test, wanted) for test in self._tests])
        return np.unique(self._rows[flags[self._codes]])

    def _is_within(self, test: Condition, wanted: Condition) -> bool:
        if test.is_finite and wanted.is_finite:
            return test.values <= wanted.values and test.missing <= wanted.missing
        if wanted.negated and not wanted.values:
            return test.missing <= wanted.missing
        # Where a case has several values, having one does not rule out another.
        return test == wanted if self._attribute.many else implies(test, wanted)

    @cached_property
    def _ends(self) -> NDArray[np.float64]:
        """These are each test's lowest and highest number. One that a missing value passes lies in no range."""
        hulls = (None if test.missing else _hull(intervals_of(test)) for test in self._tests)
        return np.array([_closed(hull) if hull else (-inf, inf) for hull in hulls])


def _closed(span: Interval) -> tuple[float, float]:
    return (
        span.low if span.low_closed else nextafter(span.low, inf),
        span.high if span.high_closed else nextafter(span.high, -inf),
    )


def _hull(intervals: Iterable[Interval]) -> Interval | None:
    if not (spans := list(intervals)):
        return None
    first, last = min(spans, key=lambda span: _closed(span)[0]), max(spans, key=lambda span: _closed(span)[1])
    return Interval(first.low, last.high, first.low_closed, last.high_closed)


def _words(test: Condition) -> str:
    name = quote(test.attribute)
    if test.negated and not (test.values or test.missing):
        return f"various {name}"
    match test.intervals:
        case (Interval(low, high, True, True),) if not test.missing:
            return f"{name} from {test.kind.spell_place(low)} to {test.kind.spell_place(high)}"
    return test.text


def _conclusions(rules: Iterable[Rule]) -> Counter[str]:
    return Counter(text for rule in rules for text in set(map(str, rule.conclusions)))


def _commonest(counts: Counter[str], most: int) -> list[tuple[str, int]]:
    """Ties go by the text, so that the order of the rules does not matter."""
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:most]
