"""LEM2 searches for a minimal set of minimal rules that covers some records and avoids others."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kbstore.induction.columns import MISSING, Column, Rows, Test


class Offer(NamedTuple):
    kept: int
    """So many records of the goal pass the test."""
    size: int
    """So many records pass it in all."""
    test: Test


def passing(tests: Iterable[Test], rows: Rows) -> Rows:
    for test in tests:
        rows = test.keep(rows)
    return rows


def cover(
    columns: Sequence[Column],
    goal: Rows,
    wrong: Rows,
    *,
    missing_is_value: bool,
    advance: Callable[[int], None],
) -> list[list[Test]]:
    """Each goal record must differ from each wrong one in a value that a rule may test."""
    rules = []
    left = goal
    while len(left):
        tests = _without_needless_tests(_grow(columns, left, wrong, missing_is_value), wrong)
        covered = passing(tests, left)
        left = np.setdiff1d(left, covered, assume_unique=True)
        rules.append(tests)
        advance(len(covered))
    return _without_needless_rules(rules, goal)


def _grow(columns: Sequence[Column], goal: Rows, wrong: Rows, missing_is_value: bool) -> list[Test]:
    tests: list[Test] = []
    while len(wrong):
        settled = {test.column for test in tests if not test.column.kind.is_ordered or test.low == MISSING}
        offers = (o for c in columns if c not in settled for o in _offers(c, goal, wrong, missing_is_value))
        test = max(offers, key=lambda offer: (offer.kept, -offer.size)).test
        tests.append(test)
        goal, wrong = test.keep(goal), test.keep(wrong)
    return tests


def _offers(column: Column, goal: Rows, wrong: Rows, missing_is_value: bool) -> Iterator[Offer]:
    counts, sizes = column.counts(goal), column.sizes
    if missing_is_value and counts[MISSING]:
        yield Offer(counts[MISSING], sizes[MISSING], Test(column, MISSING, MISSING))
    most = counts[:MISSING].max(initial=0)
    if most and column.kind.is_ordered:
        yield from _best_cut(column, counts[:MISSING], wrong)
    elif most:
        tied = np.flatnonzero(counts[:MISSING] == most)
        code = int(tied[sizes[tied].argmin()])
        yield Offer(most, sizes[code], Test(column, code, code))


def _best_cut(column: Column, counts: Rows, wrong: Rows) -> Iterator[Offer]:
    """Offer the one-sided interval with the greatest gain in information, among those that shed a wrong record.

    Choosing by coverage alone, as for symbols, would shave off one record at a time.
    """
    kept, spoilt = _either_side(counts), _either_side(column.counts(wrong)[:MISSING])
    useful = np.flatnonzero((kept > 0) & (spoilt < len(wrong)))
    if len(useful):
        hits, total = kept[useful], counts.sum()
        gain = hits * np.log(hits / (hits + spoilt[useful]) * (total + len(wrong)) / total)
        best = int(useful[gain.argmax()])
        last = len(counts) - 1
        test = Test(column, 0, best) if best <= last else Test(column, last - (best - len(counts)), last)
        yield Offer(kept[best], column.sizes[test.low : test.high + 1].sum(), test)


def _either_side(counts: Rows) -> Rows:
    """Count the records up to each code from the lowest, then down to each code from the highest."""
    return np.concatenate([counts.cumsum(), counts[::-1].cumsum()])


def _without_needless_tests(tests: list[Test], wrong: Rows) -> list[Test]:
    needed: list[Test] = []
    for number, test in enumerate(tests):
        if len(passing(tests[number + 1 :], wrong)):
            needed.append(test)
            wrong = test.keep(wrong)
    return needed


def _without_needless_rules(rules: list[list[Test]], goal: Rows) -> list[list[Test]]:
    covered = [passing(tests, goal).tolist() for tests in rules]
    times = Counter(row for rows in covered for row in rows)
    needed = []
    for tests, rows in zip(rules, covered, strict=True):
        if all(times[row] > 1 for row in rows):
            times.subtract(rows)
        else:
            needed.append(tests)
    return needed
