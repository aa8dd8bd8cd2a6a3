"""A hole is a gap that looks like a mistake, with the rules beside it and a case that the engine confirms."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kbstore.errors import InputError
from kbstore.inference import Engine, Status
from kbstore.inference.bitsets import slots_of
from kbstore.inference.network import Network
from kbstore.regions.gaps.domains import Domain
from kbstore.regions.gaps.grid import Grid
from kbstore.regions.gaps.suspects import Suspect, suspects
from kbstore.regions.solving import solver_for
from kbstore.rules import Attribute, Condition, Rule, Value, quote
from kbstore.rules.values import jsonable

if TYPE_CHECKING:
    from kbstore.regions.solving.solver import Solver

_CONFIRMED = 50
"""So many holes of a table are tried on the engine."""
_CASES = 3


@dataclass(frozen=True)
class Hole:
    """A hole is a gap that looks like a mistake, since the rules around it are there.

    A band is a stretch of numbers or dates between two rules that are otherwise about the same cases. That
    between `<= 9.99` and `>= 10` is no hole. A cell is a hole if the table lacks at most a third of its grid,
    and at most two cells or one for every eight rows. Rules with a support were learnt, and have no holes. Up
    to 50 holes of a table are tried.
    """

    kind: str
    """This is `band` for a stretch between two bands, and `cell` for a cell that a grid lacks."""
    attribute: str
    """This is the output of the table that has the hole, which may lie further up a chain."""
    conditions: tuple[Condition, ...]
    """No rule applies where all of these hold."""
    rules: tuple[Rule, ...]
    """These are the rules on either side."""
    example: Mapping[str, Value]
    """These facts fall into the hole."""
    advice: str = ""
    """This ends its message with a hint, where a declaration may close it."""

    @property
    def premise(self) -> str:
        return Rule("", self.conditions, ()).premise_text

    def __str__(self) -> str:
        *others, last = (quote(rule.key) for rule in self.rules)
        rules, name = f"{', '.join(others)} and {last}", quote(self.attribute)
        if self.kind == "band":
            return f"Between {rules} there is a hole in {name}, at {self.premise}{self.advice}"
        return f"The grid of {name} has no cell for {self.premise}, beside {rules}"

    def to_json(self) -> dict[str, Any]:
        own = {
            "kind": self.kind,
            "attribute": self.attribute,
            "message": str(self),
            "conditions": self.premise,
        }
        return own | {"rules": [rule.key for rule in self.rules], "example": jsonable(self.example)}


def needs_value(output: Attribute) -> bool:
    """Say whether having no value is no answer. Where a table collects its hits, it is one."""
    return output.default is None and not (output.policy.collects or output.policy.aggregates)


class Holes:
    """Each table is looked at once, however many outputs follow from it."""

    def __init__(self, network: Network, steps: int) -> None:
        self._network, self._steps = network, steps
        self._seen: set[str] = set()

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self._network.base)

    def before(self, goal: str, inputs: Mapping[str, Domain]) -> Iterator[Hole]:
        """Yield the holes that leave the goal undecided, of the tables that no earlier goal had."""
        network = self._network
        for name in goal, *network.scope(goal).outputs:
            if name in self._seen or not needs_value(network.base.attributes[name]):
                continue
            self._seen.update(network.decision[name].attributes)
            rules = network.index.rules(network.decision[name].rules)
            # Learnt rules cover their data, and were never meant to fill a grid.
            if len(rules) > 1 and all(rule.support is None for _, rule in rules):
                yield from self._of_table(Grid(network, name, self._steps), name, goal, inputs)

    def _of_table(self, grid: Grid, name: str, goal: str, inputs: Mapping[str, Domain]) -> Iterator[Hole]:
        advised = set()
        for suspect in sorted(suspects(grid), key=lambda each: bool(each.step))[:_CONFIRMED]:
            if suspect.step and suspect.along in advised:
                continue
            if (case := self._case(grid, suspect, {name, goal}, goal, inputs)) is None:
                continue
            kind = "band" if suspect.along else "cell"
            hole = Hole(kind, name, grid.conditions(suspect.box), suspect.rules, case)
            if suspect.step:
                advised.add(suspect.along)
                hole = replace(
                    hole, advice=f" (if {quote(suspect.along)} is always whole, declare it INTEGER)"
                )
            yield hole

    def _case(
        self, grid: Grid, suspect: Suspect, undecided: set[str], goal: str, inputs: Mapping[str, Domain]
    ) -> Mapping[str, Value] | None:
        network = self._network
        base = network.base
        derived = {*base.computed, *base.usage.concluded}
        for attempt in range(_CASES):
            cells = {name: axis.ranked(axis.cells) for name, axis in {**inputs, **grid.axes}.items()}
            for name, numbers in suspect.box.items():
                cells[name] = grid.axes[name].ranked([grid.axes[name].cells[n] for n in slots_of(numbers)])
            if not all(cells.values()) or any(cells[name][0].is_odd for name in suspect.box):
                return None
            plain = {name: [cell for cell in each if not cell.is_odd] or each for name, each in cells.items()}
            values = {name: each[attempt % len(each)].example for name, each in plain.items()}
            case: Any = {n: value for n, value in values.items() if value is not None and n not in derived}
            if not derived.isdisjoint(suspect.box):
                case = self._solver.undecided(grid.conditions(suspect.box), goal, case).case
                if case is None:
                    return None
            with suppress(InputError):
                status = self._engine.infer(case).status
                if all(status[name] == Status.NO_RULE for name in undecided):
                    return dict(case)
        return None

    @cached_property
    def _solver(self) -> "Solver":
        return solver_for(self._network.base, lambda: self._network)
