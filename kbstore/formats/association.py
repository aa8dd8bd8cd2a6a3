"""Reads association rules as mlxtend and R's arules save them.

A table holds association rules if its header is that of mlxtend (`antecedents`, `consequents`) or of R's arules
(`rules`, or `lhs` and `rhs`). `frozenset({'bread', 'milk'})` and `{bread,milk}` become
`item = bread AND item = milk`, and an item such as `Glucose=low` becomes `Glucose = low`. `support`, `confidence`,
`lift` and other columns of numbers are the rule's figures, where `inf` is kept and `NA` is left out. A column of text
is its note, and row numbers are skipped.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import islice, pairwise

from kbstore import limits
from kbstore.errors import InputError, not_found
from kbstore.formats.format import ReadOptions
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import Numbers
from kbstore.formats.sheets.table import Column, Table, folded
from kbstore.rules import Attribute, Conclusion, Policy, Rule, RuleBase, equals
from kbstore.rules.values import Quoted

ITEM = "item"
"""The attribute whose values are the items that have none of their own."""

_SIDES = {
    **dict.fromkeys(("antecedents", "antecedent", "antecedants", "lhs"), "if"),
    **dict.fromkeys(("consequents", "consequent", "rhs"), "then"),
    **dict.fromkeys(("rules", "rule"), "both"),
}
_ROW_NUMBERS = lazy_regex(r"|unnamed: 0|index|x|\.\.\.1")
_NO_FIGURE = frozenset({"", "-", "na", "nan", "n/a", "#n/a"})
_SAMPLE = 20
_ARROW = lazy_regex(r"(\{.*?\})\s*+=>\s*+(\{.*\})", re.DOTALL)
_STRING = r"""(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_PYTHON_ITEM = lazy_regex(rf"\s*+(?:np\.\w++\(|u)?({_STRING}|-?[0-9][0-9.]*+)\)?\s*+(?:,|$)", re.DOTALL)
_ESCAPE = lazy_regex(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5}|.)", re.DOTALL)
_PAIR = lazy_regex(r"([^=]*[^=<>!\s])\s*+=(?![=<>])\s*+(.+)", re.DOTALL)

Item = tuple[str, str]


def header_score(row: Sequence[str]) -> int:
    """Above 1 for the header of association rules, and otherwise 0."""
    names = set(map(folded, row))
    sides = {_SIDES[name] for name in names if name in _SIDES}
    figures = len(names & {"support", "confidence", "lift"})
    found = ({"if", "then"} <= sides and (figures or "antecedents" in names)) or (
        "both" in sides and figures > 1
    )
    return len(sides) + figures if found else 0


def rule_base(table: Table, options: ReadOptions) -> RuleBase:
    limits.require(len(table.rows), limits.RULES, "rules in one base")
    table = _aligned(table)
    sides = {_SIDES[folded(c.name)]: c for c in reversed(table.columns) if folded(c.name) in _SIDES}
    if "if" in sides and "then" in sides:
        sides.pop("both", None)
        left, right = (table.parsed(sides[side], _items) for side in ("if", "then"))
        pairs = [(left[a], right[b]) for a, b in zip(sides["if"].cells, sides["then"].cells, strict=True)]
    else:
        both = table.parsed(sides["both"], _sides)
        pairs = [both[cell] for cell in sides["both"].cells]

    used = {column.position for column in sides.values()}
    rest = [c for c in table.columns if c.position not in used and not _is_filler(table, c)]
    distinct = (cell for column in rest for cell in set(column.cells))
    numbers = Numbers.of(distinct, table.sheet.separator, options.decimal)
    figures, notes = _other_columns(table, rest, numbers, options)

    condition, conclusion = cache(equals), cache(Conclusion)
    rules = []
    for index, (row, (premise, result)) in enumerate(zip(table.rows, pairs, strict=True)):
        named = {name: number for name, column in figures.items() if (number := column[index]) is not None}
        note = "; ".join(f"{column.name}: {column.cells[index]}" for column in notes if column.cells[index])
        logic = tuple([condition(*item) for item in premise]), tuple([conclusion(*item) for item in result])
        support, confidence, priority = (
            named.pop(name, None) for name in ("support", "confidence", "priority")
        )
        rules.append(Rule("", *logic, support, confidence, priority, note, tuple(named.items()), row))
    attributes = list(_attributes(pairs))
    said = ["Read as association rules, whose conclusions are collected."]
    if any(attribute.name == ITEM for attribute in attributes):
        said.append(f"Items without a name of their own are values of {ITEM!r}.")
    return RuleBase.of(rules, attributes, notes=[*table.notes, *said, *numbers.notes])


def _aligned(table: Table) -> Table:
    """R's write.table leaves the name of its row numbers out, so each name stands one column early."""
    first, *others = table.columns
    if folded(first.name) not in _SIDES or others[-1].name or not all(map(str.isdigit, first.cells)):
        return table
    return replace(
        table, columns=[replace(column, name=left.name) for left, column in pairwise(table.columns)]
    )


def _is_filler(table: Table, column: Column) -> bool:
    """The row numbers of pandas and R, or the arrows between the two sides."""
    numbers = column is table.columns[0] and _ROW_NUMBERS.fullmatch(folded(column.name))
    return bool(numbers) or set(column.cells) == {"=>"}


def _other_columns(
    table: Table, columns: list[Column], numbers: Numbers, options: ReadOptions
) -> tuple[dict[str, list[float | None]], list[Column]]:
    """Figures by name, and the columns of text, which become notes."""
    known = {folded(column.name) for column in columns}
    for name in options.notes:
        if folded(name) not in known:
            raise not_found("column", name, [column.name for column in columns])
    figures: dict[str, list[float | None]] = {}
    notes = []
    for column in columns:
        own = folded(column.name) in ("support", "confidence", "lift", "priority")
        name = folded(column.name) if own else column.name
        if not name or name in figures:
            raise table.error(column, "each column needs a name of its own; rename this one")
        if folded(name) in (*map(folded, options.notes), "note") or not (
            own or _has_numbers(column, numbers)
        ):
            notes.append(column)
        else:
            meanings = table.parsed(column, partial(_figure, numbers))
            figures[name] = [meanings[cell] for cell in column.cells]
    return figures, notes


def _has_numbers(column: Column, numbers: Numbers) -> bool:
    """Most of its first cells decide, so that one slip is refused and does not turn figures into notes."""
    sample = list(islice((cell for cell in column.cells if cell.lower() not in _NO_FIGURE), _SAMPLE))
    figures = 0
    for cell in sample:
        with suppress(InputError):
            figures += _figure(Numbers(numbers.mark or ","), cell) is not None
    return 2 * figures >= len(sample)


def _figure(numbers: Numbers, text: str) -> float | None:
    return None if text.lower() in _NO_FIGURE else numbers.number(text)


def _attributes(pairs: list[tuple[tuple[Item, ...], tuple[Item, ...]]]) -> Iterator[Attribute]:
    """Every rule that applies is right, and an attribute that has two values in one rule has many."""
    concluded = {name for _, result in pairs for name, _ in result}
    names = dict.fromkeys(name for pair in pairs for side in pair for name, _ in side)
    shapes = {tuple([name for side in pair for name, _ in side]) for pair in pairs}
    many = {ITEM} | {name for shape in shapes for name, count in Counter(shape).items() if count > 1}
    for name in names:
        policy = Policy.COLLECT if name in concluded else Policy.CONFLICT
        yield Attribute(name, inferred=True, many=name in many, policy=policy)


def _sides(text: str) -> tuple[tuple[Item, ...], tuple[Item, ...]]:
    match = _ARROW.fullmatch(text)
    if not match:
        raise InputError(f"expected a rule such as {{a,b}} => {{c}}, found {text[:60]!r}")
    return _items(match[1]), _items(match[2])


def _items(text: str) -> tuple[Item, ...]:
    """From frozenset({'a', 'b'}), a Python set, list or tuple, arules's {a,b}, or plain a, b."""
    if not text:
        raise InputError("it is blank; a side with no items is written {}")
    python = text.lower().startswith("frozenset")
    if python and not text.endswith(")"):
        raise InputError(f"the set {text[:60]!r} is never closed")
    inner = text[len("frozenset(") : -1].strip() if python else text
    if inner[:1] + inner[-1:] in ("{}", "[]", "()") and (python or inner[0] == "{" or inner[1] in "'\""):
        inner = inner[1:-1].strip()
    elif inner.startswith("{"):
        raise InputError(f"the set {text[:60]!r} is never closed")
    if not python and "frozenset(" in text.lower():
        raise InputError(f"there is stray text before the set in {text[:60]!r}")
    quoted = python or inner.startswith(("'", '"', "np."))
    names = list(_python_items(inner) if quoted else _bare_items(inner))
    limits.require(len(names), limits.CONDITIONS, "items on one side of a rule")
    if not all(names):
        raise InputError(f"{text[:60]!r} has an empty item")
    return tuple(map(_item, names))


def _python_items(text: str) -> Iterator[str]:
    at = 0
    while at < len(text):
        match = _PYTHON_ITEM.match(text, at)
        if not match:
            raise InputError(f"expected an item in quotes, found {text[at : at + 60]!r}")
        item, at = match[1], match.end()
        yield _ESCAPE.sub(_unescaped, item[1:-1]).strip() if item[0] in "'\"" else item


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) > 1:
        return chr(int(code[1:], 16))
    return {"n": "\n", "r": "\r", "t": "\t"}.get(code, code)


def _bare_items(text: str) -> Iterator[str]:
    """A comma inside brackets, as in age=[20,30), is part of its item."""
    for match in re.finditer(r"((?:[\[(][^\[\]()]*+[\])]|[^,])*+)(,|$)", text) if text else ():
        yield match[1].strip()
        if not match[2]:
            return


def _item(text: str) -> Item:
    pair = _PAIR.fullmatch(text)
    return (pair[1], pair[2]) if pair else (ITEM, Quoted(text))
