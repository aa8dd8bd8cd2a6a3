"""Functions of lists.

Positions count from 1, and a negative one counts from the end. A function gives a new list, and changes none.
"""

from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from functools import cmp_to_key, partial

from kbstore.feel.functions.registry import builtin, declare
from kbstore.feel.runtime.comparing import equal, identity, order
from kbstore.feel.runtime.members import clamped, offset
from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.values import Function, Value

Items = list[Value]


def _splice(items: Items, position: Decimal, removed: int, added: Items) -> Items | None:
    at = offset(position, len(items))
    return None if at is None else [*items[:at], *added, *items[at + removed :]]


def _extreme(sign: int, items: Items) -> Value:
    best = items[0] if items else None
    for item in items:
        found = order(item, best)
        if found is None:
            return None
        if found == sign:
            best = item
    return best


def _flatten(items: Items) -> Iterator[Value]:
    for item in items:
        yield from _flatten(item) if type(item) is list else [item]


@builtin("concatenate(*lists: list) -> list")
def _concatenate(lists: Items) -> Items | None:
    if any(one is None for one in lists):
        return None
    return [item for one in lists for item in (one if type(one) is list else [one])]


@builtin("list contains(list: list, element) -> boolean")
def _contains(items: Items, one: Value) -> bool:
    return one in items if type(one) is str else any(equal(item, one) for item in items)


@builtin("distinct values(list: list) -> list")
def _distinct(items: Items) -> Items:
    firsts: dict[object, Value] = {}
    for item in items:
        firsts.setdefault(identity(item), item)
    return list(firsts.values())


@builtin("duplicate values(list: list) -> list")
def _duplicates(items: Items) -> Items:
    counts = Counter(map(identity, items))
    return [item for item in _distinct(items) if counts[identity(item)] > 1]


@builtin("sublist(list: list, start position: number, length?: number?) -> list")
def _sublist(items: Items, position: Decimal, length: Decimal | None = None) -> Items | None:
    start = offset(position, len(items))
    if start is None or (length is not None and length < 0):
        return None
    return items[start:] if length is None else items[start : start + clamped(length)]


@builtin("partition(list: list, size: number) -> list")
def _partition(items: Items, size: Decimal) -> Items | None:
    step = clamped(size)
    return [items[start : start + step] for start in range(0, len(items), step)] if step > 0 else None


@builtin("sort(list: list, precedes?: function) -> list", run=True)
def _sort(run: Run, items: Items, precedes: Function | None = None) -> Items | None:
    answers = set()

    def compare(a: Value, b: Value) -> int:
        # Python's sort asks only whether one item is less than another.
        if precedes:
            return -(run.call(precedes, [a, b]) is True)
        run.spend(1)
        answers.add(sign := order(a, b))
        return sign or 0

    if precedes and precedes.parameters is not None and len(precedes.parameters) != 2:
        return None
    result = sorted(items, key=cmp_to_key(compare))
    return None if None in answers else result


declare(
    {
        "index of(list: list, match) -> list": lambda items, one: [
            Decimal(at) for at, item in enumerate(items, 1) if equal(item, one)
        ],
        "min(*list: list) -> Any": partial(_extreme, -1),
        "max(*list: list) -> Any": partial(_extreme, 1),
        "append(list: list, *items: list) -> list": lambda items, more: items + more,
        "insert before(list: list, position: number, newItem) -> list": lambda items, at, new: _splice(
            items, at, 0, [new]
        ),
        "list replace(list: list, position: number, newItem) -> list": lambda items, at, new: _splice(
            items, at, 1, [new]
        ),
        "remove(list: list, position: number) -> list": lambda items, at: _splice(items, at, 1, []),
        "reverse(list: list) -> list": lambda items: items[::-1],
        "union(*lists: list) -> list": lambda lists: (items := _concatenate(lists)) and _distinct(items),
        "flatten(list: list) -> list": lambda items: list(_flatten(items)),
    }
)
declare(
    {
        "count(list: list) -> number": lambda items: Decimal(len(items)),
        "is empty(list: list) -> boolean": lambda items: not items,
    },
    steps=None,
    total=True,
)


@builtin("list replace(list: list, match: function, newItem) -> list", run=True)
def _replace_matches(run: Run, items: Items, match: Function, new: Value) -> Items | None:
    answers = [run.call(match, [item, new]) for item in items]
    if any(type(answer) is not bool for answer in answers):
        return None
    return [new if answer else item for item, answer in zip(items, answers, strict=True)]
