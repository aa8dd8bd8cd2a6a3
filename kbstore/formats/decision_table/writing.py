"""Lays a base out as one decision table that comes back whole, also after a trip through Excel.

In an export, an expression stands in braces: in a header if it is tested, and in a cell if it is concluded. In a
chained base an attribute has both an `in:` and an `out:` column, and one that a rule uses twice has two.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from math import inf

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.decision_table.arithmetic import Arithmetic
from kbstore.formats.decision_table.cells import is_amount
from kbstore.formats.decision_table.ends import may_be_an_end
from kbstore.formats.decision_table.layout import LABELS, OWN_FIGURES, Role
from kbstore.formats.decision_table.phrases import is_plain
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.dates import DATE
from kbstore.formats.sheets.guard import is_fragile
from kbstore.formats.sheets.numbers import Numbers
from kbstore.formats.sheets.sheet import CELLS, COLUMNS
from kbstore.formats.sheets.writing import CELL_CHARACTERS
from kbstore.progress import tracked
from kbstore.rules import (
    Attribute,
    Computed,
    Conclusion,
    Condition,
    Formula,
    Interval,
    Rule,
    RuleBase,
    Value,
    attribute_text,
    quote,
)
from kbstore.rules.values import Quoted, canonical, composed, in_order, quoted, spell

Cell = str | float | None
Grid = tuple[list[str], list[list[Cell]]]

_WHOLE_NUMBER = lazy_regex("0|[1-9][0-9]{0,10}")
_RESERVED = lazy_regex(
    r"true|false|null|any|all|(?:grand )?totals?:*|inf(?:inity)?|(?:is\s+)?missing|is\s+known|blank",
    re.IGNORECASE,
)
_OPERATOR = lazy_regex(r"[{*/+×÷^−]| (?:-|x|plus|minus|times) |[0-9]-|-[0-9]", re.IGNORECASE)
_TEST_SYNTAX = lazy_regex(r'[,;()\[\]<>≤≥"“„]|between\s*[-+.0-9i]|inf\s*(?:to|\.\.)', re.IGNORECASE)


def declarations(base: RuleBase) -> list[Attribute]:
    # Outputs that stand undeclared in one table would be read as a group.
    several = len(base.usage.concluded) > 1
    return [a for a in base.attributes.values() if a.is_declared or (several and a.name in base.outputs)]


def grid(base: RuleBase, rules: Sequence[Rule] = (), declared: Sequence[Attribute] = ()) -> Grid:
    """Lay out some rules, or else all. Declarations and the origin head empty columns, where sorting leaves them be."""
    if not rules:
        rules, declared = base.rules, declarations(base)
    inputs = _columns(base, (rule.conditions for rule in rules))
    outputs = _columns(base, (rule.conclusions for rule in rules))
    own = [name for name in OWN_FIGURES if any(getattr(rule, name) is not None for rule in rules)]
    figures = list(dict.fromkeys(name for rule in rules for name, _ in rule.figures))
    labels = [role.value for role in LABELS if any(getattr(rule, role) for rule in rules)]
    notes = any(rule.note for rule in rules)
    about = [_fitting(attribute_text(a), f"the declaration of {quote(a.name)}") for a in declared]
    about += [str(base.origin)] if base.origin else []
    header = [
        Role.KEY.value,
        *(f"{Role.INPUT}:{_input_name(name)}" for name, _ in inputs),
        *(f"{Role.OUTPUT}:{_name(name)}" for name, _ in outputs),
        *own,
        *(f"{Role.FIGURE}:{_name(name)}" for name in figures),
        *labels,
        *[Role.NOTE.value] * notes,
        *about,
    ]
    limits.require(len(header), COLUMNS, "columns for one table")
    limits.require(len(header) * len(rules), CELLS, "cells for one table")
    arithmetic = Arithmetic(base.attributes, Numbers("."))
    test, result = cache(partial(spelt_test, arithmetic)), cache(partial(spelt_result, arithmetic))

    def row(rule: Rule) -> list[Cell]:
        named = dict(rule.figures)
        cells = [
            _text(rule.key),
            *_placed(inputs, [(c.attribute, test(c)) for c in rule.conditions]),
            *_placed(outputs, [(c.attribute, result(c)) for c in rule.conclusions]),
            *(_number(getattr(rule, name)) for name in own),
            *(_number(named.get(name)) for name in figures),
            *(_label(getattr(rule, name)) for name in labels),
            *[rule.note and _text(rule.note)] * notes,
        ]
        _fitting(max((cell for cell in cells if isinstance(cell, str)), key=len), f"rule {quote(rule.key)}")
        return cells + [None] * len(about)

    return header, [row(rule) for rule in tracked(rules, "Writing the rules")]


def _fitting(cell: str, what: str) -> str:
    if len(cell) > CELL_CHARACTERS:
        raise InputError(
            f"a table cannot hold {what}: it needs a cell of over {CELL_CHARACTERS:,} characters; "
            "export to .rules or .json"
        )
    return cell


def _columns(base: RuleBase, parts: Iterable[Sequence[Condition | Conclusion]]) -> dict[tuple[str, int], int]:
    """By attribute and repeat, a column's place. An attribute that one rule uses twice has two columns."""
    most: Counter[str] = Counter()
    for names in {tuple([part.attribute for part in rule]) for rule in parts}:
        for name, count in Counter(names).items():
            most[name] = max(most[name], count)
    columns = ((name, repeat) for name in base.attributes for repeat in range(most[name]))
    return {column: place for place, column in enumerate(columns)}


def _placed(columns: dict[tuple[str, int], int], parts: list[tuple[str, Cell]]) -> list[Cell]:
    cells: list[Cell] = [None] * len(columns)
    for name, cell in parts:
        place = columns[name, 0]
        while cells[place] is not None:
            place += 1
        cells[place] = cell
    return cells


def _name(text: str) -> str:
    is_bare = text == composed(text.strip()) and text.isprintable() and text[0] not in '"“„#'
    return text if is_bare else quoted(text)


def _input_name(name: str) -> str:
    if isinstance(name, Computed):
        return name[:]
    return quoted(name) if may_be_an_end(name) or _OPERATOR.search(name) else _name(name)


def _label(label: str | tuple[str, ...]) -> str:
    if isinstance(label, str):
        return label and _text(label)
    return ", ".join(quoted(tag) if _TEST_SYNTAX.search(tag) else _text(tag) for tag in label)


def _text(text: str) -> str:
    """Bare if neither a spreadsheet nor the reader could take it for anything else."""
    wordy = text[:1].isalpha() and not is_fragile(text) and not _RESERVED.fullmatch(text)
    return _name(text) if wordy or _WHOLE_NUMBER.fullmatch(text) else quoted(text)


def _number(number: float | None) -> Cell:
    """Text where a spreadsheet would round the number or change its spelling."""
    if number is None:
        return None
    text = spell(number)
    return text if is_fragile(text) or text != canonical(number) or abs(number) == inf else number


def _single(arithmetic: Arithmetic, value: Value) -> Cell:
    if isinstance(value, Formula):
        return value[:]
    if isinstance(value, str):
        computed = isinstance(value, Quoted) or arithmetic.is_in(value) or arithmetic.mentions_column(value)
        return quoted(value) if computed or is_amount(value) or DATE.search(value) else _text(value)
    return (
        _number(value) if isinstance(value, int | float) and not isinstance(value, bool) else canonical(value)
    )


def spelt_result(arithmetic: Arithmetic, conclusion: Conclusion) -> Cell:
    if conclusion.support is None:
        return _single(arithmetic, conclusion.value)
    value = conclusion.value
    return f"{value[:] if isinstance(value, Formula) else quoted(spell(value))} [{canonical(conclusion.support)}]"


def spelt_test(arithmetic: Arithmetic, condition: Condition) -> Cell:
    if condition.only_missing:
        return "is missing"
    if condition.missing:
        known = spelt_test(arithmetic, replace(condition, missing=False))
        return f"{known if isinstance(known, str) else canonical(known or 0)}, is missing"
    if condition.intervals:
        return ", ".join(_range(interval, condition.kind.spell_place) for interval in condition.intervals)
    values = in_order(condition.values)
    if not values:
        return "is known" if condition.negated else "()"
    [first, *others] = values
    needs_quotes = isinstance(first, str) and (_TEST_SYNTAX.search(first) or not is_plain(first))
    if not (condition.negated or others or needs_quotes):
        return _single(arithmetic, first)
    listed = ", ".join(quoted(value) if isinstance(value, str) else spell(value) for value in values)
    return f"not({listed})" if condition.negated else listed


def _range(interval: Interval, spelt: Callable[[float], str]) -> str:
    low, high, low_closed, high_closed = interval
    if interval.is_point:
        return spelt(low)
    if low == -inf:
        return f"{'<=' if high_closed else '<'}{spelt(high)}"
    return f"{'>=' if low_closed else '>'}{spelt(low)}" if high == inf else interval.text(spelt)
