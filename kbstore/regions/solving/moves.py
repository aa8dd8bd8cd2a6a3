"""A move is a change of facts that may give a term the value that is wanted of it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from kbstore.feel.syntax.tree import (
    Binary,
    Call,
    Filter,
    If,
    In,
    List,
    Literal,
    Loop,
    Name,
    Negation,
    Node,
    Path,
    Temporal,
    walk,
)  # fmt: skip
from kbstore.regions.solving.names import Facts, evaluated, literal

Move = dict[str, Any]
Solve = Callable[[Node, bool, str], Move | None]
"""It finds facts that give a loop's body or a filter's condition a truth. The named variable is the item."""

_INVERSES = {"+": "-", "-": "+", "*": "/", "/": "*"}
_PATTERN_PARTS = re.compile(r"(\\.|\[[^\]]+\]|[^^$()])(?:\{(\d{1,2})(?:,\d*)?\}|[+*?])?")
_CLASSES = {r"\d": "1", r"\w": "a", r"\s": " ", ".": "a"}


class Moves:
    def __init__(self, facts: Facts, solve: Solve) -> None:
        self._facts, self._solve = facts, solve

    def towards(self, node: Node, wanted: Any) -> Iterator[Move]:
        """Work back from a term to its variables, keeping the other operands as they are."""
        match node:
            case Name(name):
                yield {name: wanted}
            case Negation(operand):
                yield from self._as(operand, Negation(literal(wanted)))
            case Binary("=", left, right):
                for one, other in ((left, right), (right, left)):
                    yield from self._as(one, other) if wanted else self.towards(one, "other")
            case Binary("**", left, right):
                yield from self._as(left, Binary("**", literal(wanted), Binary("/", literal(1), right)))
            case Binary(operator, left, right) if operator in _INVERSES:
                inverse, goal = _INVERSES[operator], literal(wanted)
                yield from self._as(left, Binary(inverse, goal, right))
                yield from self._as(
                    right, Binary(inverse, goal, left) if operator in "+*" else Binary(operator, left, goal)
                )
            case If(condition, then, otherwise):
                for branch, truth in ((then, True), (otherwise, False)):
                    taken = self._solve(condition, truth, "") or {}
                    yield from (taken | move for move in ({}, *self.towards(branch, wanted)))
            case In(value, (collection,)):
                yield from self._member(collection, value, wanted)
                yield from self._as(value, collection)
            case Loop(_, ((variable, items, None), *_), body) if isinstance(wanted, bool):
                yield from self._with_item(items, body, wanted, variable, 1)
                yield from self.towards(items, [])
            case Path(target, part):
                yield from self._part(target, part, wanted)
            case Filter(items, Literal(Decimal() as position)) if abs(position) < 100:
                yield from self.towards(items, [wanted] * abs(int(position)))
            case Filter(items, condition) if isinstance(wanted, list):
                yield from self._with_item(items, condition, True, "item", len(wanted))
            case Call(Name(function), arguments) if arguments:
                yield from self._call(function, arguments, wanted)

    def _as(self, node: Node, other: Node) -> Iterator[Move]:
        return self.towards(node, evaluated(other, self._facts))

    def _call(self, function: str, arguments: tuple[Node, ...], wanted: Any) -> Iterator[Move]:
        first, last = arguments[0], arguments[-1]
        now, piece = evaluated(first, self._facts), evaluated(arguments[:2][-1], self._facts)
        text = now if isinstance(now, str) else ""
        size = int(wanted) if isinstance(wanted, Decimal) and 0 <= wanted <= 1000 else 0
        values: list[Any] = [wanted]
        match function:
            case "starts with" | "ends with" | "contains" | "matches" if isinstance(piece, str):
                piece = _matching(piece) if function == "matches" else piece
                values = [piece, text + piece, piece + text] if wanted else [text + "x", "x" + text, "other"]
            case "list contains":
                yield from self._member(first, last, wanted)
                return
            case "count":
                items = now if isinstance(now, list) else []
                values = [(items + (items[-1:] or [Decimal(1)]) * size)[:size]]
            case "string length":
                cuts = range(min(len(text), 20), -1, -1)
                values = [(text[:at] + "x" * (size - len(text)) + text[at:])[:size] for at in cuts]
            case "substring" if isinstance(wanted, str) and isinstance(piece, Decimal) and abs(piece) < 1000:
                start = int(piece) - 1 if piece > 0 else len(text)
                values = [text.ljust(start, "x")[:start] + wanted + text[start + len(wanted) :]]
            case "is defined":
                values = [Decimal(1), "other"] if wanted else [None]
            case "sum" | "min" | "max" | "mean" | "median" | "all" | "any" if not arguments[1:]:
                values = [[wanted]]
            case "modulo" if (
                isinstance(wanted, Decimal) and isinstance(piece, Decimal) and isinstance(now, Decimal)
            ):
                with suppress(ArithmeticError):
                    values = [now - now % piece + wanted + piece * step for step in (0, 1, -1)]
            case "abs" if isinstance(wanted, Decimal):
                values = [wanted, -wanted]
            case "number" | "date" | "time" | "date and time" | "duration":
                values = [wanted, evaluated(Call(Name("string"), (literal(wanted),)), {})]
        for argument in arguments:
            for value in values:
                yield from self.towards(argument, value)

    def _member(self, collection: Node, item: Node, wanted: Any) -> Iterator[Move]:
        items, value = evaluated(collection, self._facts), evaluated(item, self._facts)
        items = items if isinstance(items, list) else []
        yield from self.towards(
            collection, [*items, value] if wanted else [i for i in items if i != value] or ["other"]
        )
        for each in items if wanted else ["other"]:
            yield from self.towards(item, each)

    def _with_item(self, items: Node, body: Node, truth: bool, variable: str, count: int) -> Iterator[Move]:
        if (found := self._solve(body, truth, variable)) is None:
            return
        item, now = found.pop(variable, None), evaluated(items, self._facts)
        lists = [[item] * count]
        if isinstance(now, list):
            lists.append(now + lists[0])
            if isinstance(item, dict):
                lists.append([each | item if isinstance(each, dict) else item for each in now])
        for each in lists:
            yield from (found | move for move in self.towards(items, each))

    def _part(self, target: Node, part: str, wanted: Any) -> Iterator[Move]:
        now = evaluated(target, self._facts)
        if isinstance(wanted, Decimal) and part in ("year", "month", "day", "hour", "weekday", "days"):
            day = now if isinstance(now, date) else datetime(2000, 1, 1)
            with suppress(ValueError, TypeError, OverflowError):
                if part == "days":
                    yield from self.towards(target, timedelta(int(wanted)))
                elif part == "weekday":
                    yield from self.towards(target, day + timedelta(int(wanted) - day.isoweekday()))
                else:
                    yield from self.towards(target, day.replace(**{part: int(wanted)}))
        yield from self.towards(target, {**(now if isinstance(now, dict) else {}), part: wanted})
        if isinstance(wanted, list):
            yield from self.towards(target, [{part: each} for each in wanted])


def candidates(terms: list[Node], numbers: list[Decimal]) -> list[Any]:
    """Return values to try blindly: the constants of some terms, their neighbours, and dates so long ago."""
    nodes = [node for term in terms for node, _ in walk(term)]
    values = [evaluated(node, {}) for node in nodes if isinstance(node, Literal | Temporal | List)]
    values += [
        evaluated(node, {}) for node in nodes if isinstance(node, Call) and node.function == Name("date")
    ]
    numbers = [*numbers, *(value for value in values if isinstance(value, Decimal))][:8]
    today = date.today()
    days = [today, *(value for value in values if isinstance(value, date))]
    spans = [
        1,
        400,
        40_000,
        *(int(abs(n) * unit) + 1 for n in numbers if abs(n) < 1000 for unit in (1, 31, 366)),
    ]
    for day in days:
        for span in spans:
            with suppress(OverflowError):
                values += [day - timedelta(span), day + timedelta(span)]
    near = [number + step for number in numbers for step in (0, 1, -1)]
    usual = [
        *map(Decimal, (0, 2, 10, 1000, 10**6, -1)),
        True,
        False,
        "other",
        [],
        today,
        datetime.combine(today, time()),
    ]
    return [*near, *usual, *values]


def _matching(pattern: str) -> str:
    """Guess at a text that a simple pattern matches."""
    return "".join(
        _CLASSES.get(part, part.lstrip("[\\")[:1] or part[-1]) * int(times or 1)
        for part, times in _PATTERN_PARTS.findall(pattern.partition("|")[0])
    )
