"""The search splits the cases on one input after another, until both bases have a verdict or must agree.

It splits first on what the differing rules test, so that one edit costs little more than its own cases.
"""

from collections import Counter
from collections.abc import Generator, Hashable, Iterable, Iterator, Mapping
from itertools import islice
from math import inf
from typing import NamedTuple

from kbstore.inference.bitsets import highest, mask_of, slots_of, without
from kbstore.inference.facts import Values
from kbstore.regions.comparison.boxes import HAS, LACKS, Axis, Box, Node, Shift
from kbstore.regions.comparison.gates import Stopped
from kbstore.regions.comparison.outlooks import Outlook
from kbstore.regions.comparison.pair import Pair
from kbstore.regions.comparison.sides import Side, State
from kbstore.regions.comparison.variables import Variable
from kbstore.regions.comparison.verdicts import Verdict
from kbstore.regions.descent import descend
from kbstore.rules import Rule, quote

_NOTHING = Node()
_RULES_A_STEP = 4_000


class Part(NamedTuple):
    """A part is a set of cases. It has a state for each side."""

    states: tuple[State, ...]
    chosen: Mapping[Axis, int]
    """This holds what is settled of the variables with several values."""


class Search:
    """A `strict` search also stops at a conflict, and at a list that an expression would read differently."""

    def __init__(self, pair: Pair, goal: str, budget: int, most: float, *, strict: bool = False) -> None:
        self.budget, self._most, self._strict = budget, most, strict
        self.is_full = False
        """It stopped because it had found enough regions."""
        self.is_spent = False
        self.caveats: dict[str, None] = {}
        """These say which cases only one of the bases accepts."""
        self._pair, self._goal = pair, goal
        self._nodes: dict[Hashable, Node] = {}

    def regions(self, situations: Iterable[tuple[Box, Stopped]]) -> Iterator[tuple[Box, Shift]]:
        """Yield the regions in which the verdicts differ. No two overlap."""
        pair, goal, wanted = self._pair, self._goal, self._most
        for within, stopped in situations:
            self.is_spent |= self.budget <= 0
            self.is_full |= self._most < 0
            if self.is_spent or self.is_full:
                break
            self._within, self._known = within, dict[Hashable, Node]()
            self._sides = sides = [Side(pair, n, goal, stopped[n], strict=self._strict) for n in (0, 1)]
            self._is_alike = (
                not self._strict
                and goal not in pair.unlike
                and stopped[0] == stopped[1]
                and all(side.decision for side in sides)
            )
            self._step = sum(1 + len(s.strata) // 2 + s.rules.bit_length() // _RULES_A_STEP for s in sides)
            part = Part(tuple(side.start for side in sides), {})
            for axis, cells in within.items():
                if axis.cell:
                    part = self._narrowed(part, axis, cells.bit_length() - 1)
            for axis, cell in self._forced(part):
                part, within = self._narrowed(part, axis, cell), {**within, axis: 1 << cell}
            root = descend(self._explore, part)
            yield from islice(root.boxes(within), None if wanted == inf else int(wanted) + 1)
            self._most -= root.regions
        self.is_full |= self._most < 0

    def _forced(self, whole: Part) -> Iterator[tuple[Axis, int]]:
        """Yield the inputs that leave the differing rules one cell. To split on each would cost a wide rule dear."""
        sides = [
            (side, state.alive & side.differing)
            for side, state in zip(self._sides, whole.states, strict=True)
        ]
        for name in self._sides[0].testing if self._is_alike else ():
            if all(
                name in state.open
                and name not in side.network.decision
                and not without(rules, state.open[name])
                for (side, rules), state in zip(sides, whole.states, strict=True)
            ):
                axis = Axis(variable := self._pair.variable(name))
                if variable.is_plain and axis not in self._within:
                    cells = (
                        cell
                        for cell, (values, _) in enumerate(variable.readings)
                        if any(side.network.allowing(rules, name, values or ()) for side, rules in sides)
                    )
                    if len(first := list(islice(cells, 2))) == 1:
                        yield axis, first[0]

    def _explore(self, part: Part) -> Generator[Part, Node, Node]:
        key = self._key(part)
        if key in self._known:
            return self._known[key]
        self.budget -= self._step
        outlooks = [Outlook(side, state) for side, state in zip(self._sides, part.states, strict=True)]
        asked = self._next(outlooks)
        if isinstance(asked, Node):
            return asked
        axis = self._axis(part, asked)
        arms: dict[Node, int] = {}
        regions = 0
        for cell, child in self._children(part, axis):
            self.is_spent |= self.budget <= 0
            self.is_full |= regions > self._most
            if self.is_spent or self.is_full:
                break
            node = _NOTHING if self._must_agree(child) else (yield child)
            if node.regions:
                regions += 0 if node in arms else node.regions
                arms[node] = arms.get(node, 0) | 1 << cell
        if list(arms.values()) == [self._within.get(axis, axis.all)]:
            found = next(iter(arms))
        else:
            listed = tuple(sorted(((cells, node) for node, cells in arms.items()), key=lambda arm: arm[0]))
            found = self._nodes.setdefault((axis, listed), Node(axis, listed)) if arms else _NOTHING
        self._known[key] = found
        return found

    def _key(self, part: Part) -> Hashable:
        key: list[Hashable] = []
        for side, state in zip(self._sides, part.states, strict=True):
            names = [name for name, rules in state.open.items() if rules & state.alive or name in side.kept]
            chosen = frozenset(item for item in part.chosen.items() if item[0].variable.name in names)
            key += state.alive, tuple(names), tuple(state.facts.items()), chosen
        return tuple(key)

    def _must_agree(self, part: Part) -> bool:
        old, new = part.states
        if not self._is_alike:
            return False
        return not (old.alive & self._sides[0].differing or new.alive & self._sides[1].differing)

    def _next(self, outlooks: list[Outlook]) -> Node | list[dict[str, int]]:
        """Return what holds throughout a part or else, for each side, the inputs to ask for and their rules."""
        old, new = outlooks
        focus = [0, 0]
        if self._is_alike:
            focus = [old.differing & old.waiting, new.differing & new.waiting]
            if not (old.differing or new.differing):
                return _NOTHING
            if not any(focus):
                if old.remainder() == new.remainder():
                    return _NOTHING
                focus = _passed(old, new)
        answers = [outlook.ask() for outlook in outlooks]
        before, after = answers
        if isinstance(before, Verdict) and isinstance(after, Verdict):
            if not (before.differs(after) or (self._strict and (before.is_disputed or after.is_disputed))):
                return _NOTHING
            return self._nodes.setdefault((before, after), Node(shift=(before, after)))
        pointed = [
            {name: rules & own for name, rules in outlook.state.open.items() if rules & own}
            for outlook, own in zip(outlooks, focus, strict=True)
        ]
        return pointed if any(pointed) else [{} if isinstance(each, Verdict) else each for each in answers]

    def _axis(self, part: Part, asked: list[dict[str, int]]) -> Axis:
        """Choose the input that most rules wait for and, if it has several values, the cell that most of them name."""
        votes = Counter[str]()
        for each in asked:
            votes.update({name: rules.bit_count() for name, rules in each.items()})
        variable = self._pair.variable(name := max(votes, key=votes.__getitem__))
        if variable.caveat:
            self.caveats[variable.caveat] = None
        if not variable.many:
            return Axis(variable)

        def named(axis: Axis) -> int:
            count = 0
            for side, each, values in zip(self._sides, asked, variable.readings[axis.cell], strict=True):
                for column in side.index.columns.get(name, ()) if values else ():
                    accepted = without(column.tested, column.rejected(values or (), values or ()))
                    count += ((accepted ^ column.negated) & each.get(name, 0)).bit_count()
            return count

        axes = [Axis(variable, cell) for cell in range(1, len(variable.cells))]
        return max((axis for axis in axes if axis not in part.chosen), key=named)

    def _children(self, part: Part, axis: Axis) -> Iterator[tuple[int, Part]]:
        """A missing value comes first. It leaves the fewest rules, so even a short search finds changes."""
        for cell in slots_of(self._within.get(axis, axis.all)):
            readings = axis.variable.readings[cell and (axis.cell or cell)]
            child = self._narrowed(part, axis, cell)
            if None not in readings:
                yield cell, child
                continue
            for side, state, values in zip(self._sides, child.states, readings, strict=True):
                if values is not None and Outlook(side, state).ask() != Verdict():
                    fact = (
                        f"{quote(axis.variable.name)} = {axis.variable.values_text(1 << (axis.cell or cell))}"
                    )
                    self.caveats[f"the {'old' if side.number else 'new'} base refuses {fact}"] = None

    def _narrowed(self, part: Part, axis: Axis, cell: int) -> Part:
        variable, chosen = axis.variable, part.chosen
        held = possible = [cell]
        if axis.cell:
            chosen = {**chosen, axis: 1 << cell}
            cells = range(1, len(variable.cells))
            held = [each for each in cells if chosen.get(Axis(variable, each)) == HAS]
            possible = [each for each in cells if chosen.get(Axis(variable, each)) != LACKS]
        states = [
            _given(side, state, variable, held, possible)
            for side, state in zip(self._sides, part.states, strict=True)
        ]
        return Part(tuple(states), chosen)


def _given(side: Side, state: State, variable: Variable, held: list[int], possible: list[int]) -> State:
    """Narrow a state to the cases with a value in each of the first cells, and none outside the second."""
    name, index = variable.name, side.index
    if not variable.many and (test := variable.sole_test(held[0])):
        state = state._replace(alive=without(state.alive, side.parted(Rule("", (test,), ()))))
    if name not in state.open:
        return state

    def values(cells: list[int]) -> Values:
        return tuple([value for cell in cells for value in variable.readings[cell][side.number] or ()])

    least, is_final = values(held), held == possible
    most = least if is_final else values(possible)
    if not least and name in side.network.assumed:
        most += tuple(side.network.decision[name].fallback.values())
        least = most if is_final else ()
    alive, open, facts = state.alive, dict(state.open), state.facts
    if name not in side.derived:
        alive = without(alive, index.rejected(name, most, least))
        open[name] &= -1 if is_final else index.rejected(name, least, most)
    if is_final:
        del open[name]
        facts = {**facts, name: least} if least and name in side.kept else facts
    return State(alive, open, facts)


def _passed(old: Outlook, new: Outlook) -> list[int]:
    """Return the rules that a moved rule has passed, which have a say on one side only."""
    found = [0, 0]
    for decision in old.side.unmatched:
        twin = new.side.network.decision.get(next(iter(decision.attributes)))
        if twin and twin in new.side.unmatched and old.side.is_ordered(decision):
            shared = old.shared(decision), new.shared(twin)
            more = shared[0].bit_count() - shared[1].bit_count()
            found[more < 0] |= mask_of(highest(shared[more < 0], abs(more)))
    return found
