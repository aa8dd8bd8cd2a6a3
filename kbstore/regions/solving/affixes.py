"""A text has one beginning and one ending. This module finds the rules which that keeps apart, all at once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from kbstore.feel.syntax.tree import Binary, Call, Literal, Logic, Name, Node
from kbstore.inference.bitsets import mask_of, without
from kbstore.rules import Computed, Condition, Kind, Rule, RuleBase

_WAYS = {"starts with": 1, "ends with": -1}
_END = "\0"
"""This follows a text that is given whole."""
_Side = tuple[Node, int]
"""This is a text, and the direction in which it is read."""


class Affixes:
    """A test offers a few ways for one side of a text to begin, and two tests meet if one way continues another."""

    def __init__(self, base: RuleBase, rules: Iterable[tuple[int, Rule]]) -> None:
        self._base = base
        self._read: dict[str, tuple[_Side, list[str]] | None] = {}
        names = [name for name in base.computed if isinstance(name, Computed)]
        self._sides = {found[0] for name in names if (found := self._formula(name))}
        self._slots: dict[_Side, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for slot, rule in rules if self._sides else ():
            for side, ways in self._ways(rule):
                for way in ways:
                    self._slots[side][way].append(slot)
        self._sorted = {side: sorted(slots) for side, slots in self._slots.items()}
        self._members = {
            side: mask_of({slot for each in slots.values() for slot in each})
            for side, slots in self._slots.items()
        }

    def apart(self, rule: Rule) -> int:
        """Return the rules that need some text to begin, or to end, otherwise than this one does."""
        found = 0
        for side, ways in self._ways(rule) if self._sides else ():
            known, slots, near = self._sorted.get(side, []), self._slots[side], set[int]()
            for way in ways:
                longer = known[bisect_left(known, way) : bisect_left(known, way + chr(0x10FFFF) * 2)]
                for other in (*longer, *(way[:length] for length in range(len(way)))):
                    near.update(slots.get(other, ()))
            found |= without(self._members.get(side, 0), mask_of(near))
        return found

    def _ways(self, rule: Rule) -> Iterator[tuple[_Side, list[str]]]:
        for test in rule.conditions:
            if test.is_finite and not test.missing:
                if not isinstance(test.attribute, Computed):
                    yield from self._whole(test)
                elif test.values == {True} and (found := self._formula(test.attribute)):
                    yield found

    def _whole(self, test: Condition) -> Iterator[tuple[_Side, list[str]]]:
        name = test.attribute
        for way in _WAYS.values():
            side, attribute = (Name(name), way), self._base.attributes.get(name)
            if (
                side in self._sides
                and attribute
                and attribute.kind is Kind.SYMBOLIC
                and self._base.holds_one(name)
            ):
                yield side, [str(value)[::way] + _END for value in test.values]

    def _formula(self, name: Computed) -> tuple[_Side, list[str]] | None:
        if name not in self._read:
            options = list(_options(name.formula.expression.tree))
            sides = {(text, way) for text, way, _ in options if text is not None and way}
            self._read[name] = None
            if len(sides) == 1 and len({text for text, _, _ in options}) == 1:
                [side] = sides
                self._read[name] = side, [piece[:: side[1]] + _END * (not way) for _, way, piece in options]
        return self._read[name]


def _options(node: Node) -> Iterator[tuple[Node | None, int, str]]:
    """Yield each alternative as a text, a direction or 0 for the whole, and a piece. Any other has no text."""
    match node:
        case Logic("or", parts):
            for part in parts:
                yield from _options(part)
        case Call(Name(function), (text, Literal(str(piece))), ()) if function in _WAYS:
            yield text, _WAYS[function], piece
        case Binary("=", text, Literal(str(piece))):
            yield text, 0, piece
        case _:
            yield None, 0, ""
