"""This module learns rules from a table of records, by LEM2."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np

from kbstore.errors import InputError, not_found
from kbstore.induction.approximations import approximate
from kbstore.induction.columns import MISSING, Column, encode, stray_text
from kbstore.induction.growing import cover, passing
from kbstore.progress import Progress, silent
from kbstore.rules import Conclusion, Rule, RuleBase, quote

if TYPE_CHECKING:
    import pandas as pd


def lem2(
    frame: "pd.DataFrame",
    decision: str,
    *,
    approximation: Literal["certain", "possible"] = "certain",
    missing: Literal["unknown", "value"] = "unknown",
    symbolic: Collection[str] = (),
    ignore: Collection[str] = (),
    min_support: int = 1,
    progress: Progress = silent,
) -> RuleBase:
    """Learn rules that conclude the column `decision` from the others, by Grzymała-Busse's LEM2.

    For each value of the decision, a rule grows by the test that keeps the most uncovered records, until no
    record with another decision passes. Needless tests are dropped, this repeats until every record is
    covered, and needless rules are dropped. A numeric column offers the `<=` or `>` cut with the greatest
    gain in information, at a short decimal between two neighbouring values. The order of the records does not
    matter.

    Certain rules are right on every record. With `approximation="possible"`, rules also cover records that
    contradict each other; they have a confidence below 1, and conflict on those records. `symbolic` names
    columns of codes, `ignore` leaves columns out, and `min_support` drops rules with less support.

    An empty cell and `?` are missing, and so are `NA`, `N/A`, `#N/A`, `NaN` and `null` among numbers. Any
    other word makes its column symbolic. A missing cell passes no test, but with `missing="value"` a rule may
    test `IS MISSING`. Records with no decision are left out and counted.
    """
    if approximation not in ("certain", "possible"):
        raise InputError(f"the approximation is certain or possible, not {approximation!r}")
    if missing not in ("unknown", "value"):
        raise InputError(f"a missing cell counts as unknown or as a value, not {missing!r}")
    missing_is_value = missing == "value"
    target, columns = _usable(_encoded(frame, decision, symbolic, ignore), missing_is_value)
    decisions, records = target.codes, np.arange(len(target.codes))
    certain, possible = approximate(columns, decisions, missing_is_value=missing_is_value)
    wanted = certain | (approximation == "possible")
    done, total = 0, int(wanted.sum())

    def advance(covered: int) -> None:
        nonlocal done
        done += covered
        progress("Inducing rules", done, total)

    rules = []
    for code, value in enumerate(target.values):
        allowed = decisions == code
        goal = records[allowed & wanted]
        for rows in possible.get(code, []) if approximation == "possible" else []:
            allowed[rows] = True
        for tests in cover(
            columns, goal, records[~allowed], missing_is_value=missing_is_value, advance=advance
        ):
            right = decisions[passing(tests, records)] == code
            if (support := int(right.sum())) >= min_support:
                conditions = tuple(t.condition for t in sorted(tests, key=lambda t: columns.index(t.column)))
                conclusions = (Conclusion(target.name, value),)
                rules.append(Rule("", conditions, conclusions, support, support / len(right)))
    if not rules:
        raise InputError(
            f"no rule has a support of {min_support} or more; ask for less"
            if total
            else "no rule is certain, as each record is contradicted by another; ask for possible rules"
        )
    tested = {condition.attribute for rule in rules for condition in rule.conditions}
    notes = _notes(columns, tested, len(frame) - len(records), len(records) - total)
    return RuleBase.of(rules, [column.attribute for column in (*columns, target)], notes=notes)


def _encoded(
    frame: "pd.DataFrame", decision: str, symbolic: Collection[str], ignore: Collection[str]
) -> list[Column]:
    """The decision comes first."""
    names = [str(name) for name in frame.columns]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} columns are called {quote(name)}; give each its own name")
    for name in (decision, *symbolic, *ignore):
        if str(name) not in names:
            raise not_found("column", str(name), names)
    chosen = dict.fromkeys([str(decision), *(name for name in names if name not in ignore)])
    if len(chosen) == 1:
        raise InputError(
            f"there is no column to learn from, other than the decision {quote(str(decision))}; "
            "check the separator, and the columns that are ignored"
        )
    # A row of units or totals has no decision, and must not turn the numbers above it into symbols.
    first = next(iter(chosen))
    decided = frame[
        encode(first, frame.iloc[:, names.index(first)], symbolic=first in symbolic).codes != MISSING
    ]
    return [encode(name, decided.iloc[:, names.index(name)], symbolic=name in symbolic) for name in chosen]


def _usable(columns: list[Column], missing_is_value: bool) -> tuple[Column, list[Column]]:
    """Return the decision and the other columns, without the records that teach nothing."""
    usable = np.any([column.codes != MISSING for column in columns[1:]], axis=0) | missing_is_value
    if not usable.any():
        raise InputError(
            f"no record has both a value for {quote(columns[0].name)} and one to learn it from; "
            "check which column is the decision"
        )
    target, *others = (Column(c.name, c.kind, c.values, c.codes[usable]) for c in columns)
    return target, others


def _notes(columns: list[Column], tested: set[str], unused: int, uncovered: int) -> Iterator[str]:
    if unused:
        yield f"Records left out for having no decision or no other value: {unused:,}."
    if uncovered:
        yield f"Records that others contradict, and that only possible rules would cover: {uncovered:,}."
    for column in columns:
        if word := stray_text(column):
            yield f"{quote(column.name)} is mostly numbers, but is symbolic because it holds {quote(word)}."
        elif column.name in tested and column.is_like_an_id:
            yield f"Rules test {quote(column.name)}, which differs in every record; if it is an id, ignore it."
