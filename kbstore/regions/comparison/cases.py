"""Real cases are answered by both bases, and placed in regions."""

from collections.abc import Mapping
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any

from kbstore.errors import InputError
from kbstore.inference.bitsets import mask_of
from kbstore.inference.result import Result
from kbstore.regions.comparison.boxes import Axis, Box, by_variable, holds, plainest
from kbstore.regions.comparison.pair import Pair
from kbstore.regions.comparison.variables import Variable

if TYPE_CHECKING:
    import pandas as pd


class Case:
    """Each base is given the facts that it knows."""

    def __init__(self, pair: Pair, facts: Mapping[str, Any]) -> None:
        self._pair, self.facts = pair, facts

    @cached_property
    def results(self) -> list[Result]:
        """There are none if a base refuses the facts."""
        try:
            return [
                Result.of(
                    network, {n: v for n, v in self.facts.items() if n in network.vocabulary}, network.whole
                )
                for network in self._pair.networks
            ]
        except InputError:
            return []

    def cells(self, variable: Variable) -> int:
        name = variable.name
        if name in self._pair.inputs:
            return variable.cells_of(self.facts.get(name))
        for result in self.results:
            if name in result.network.vocabulary:
                try:
                    return variable.cells_of_values(result.known(name))
                except InputError:  # No rule needed the expression, which cannot be worked out for this case.
                    break
        return 0

    def lies_in(self, box: Box) -> bool:
        return all(holds(limits, self.cells(variable)) for variable, limits in by_variable(box).items())


def every_case(pair: Pair, most: int) -> list[tuple[Box, Case]]:
    """Return a case for each way to choose the inputs' cells, or none if that leaves any out or takes too many."""
    if any(network.plan or not pair.inputs.isdisjoint(network.decision) for network in pair.networks):
        return []
    choices = []
    for variable in map(pair.variable, sorted(pair.inputs)):
        most //= len(variable.cells)
        if not (most and variable.is_plain):
            return []
        choices.append([(Axis(variable), 1 << cell) for cell in range(len(variable.cells))])
    return [(box, Case(pair, plainest(box))) for box in map(dict, product(*choices))] if most else []


class Records:
    """Each variable sorts the records by their cells once, so that counting a region is a few set operations."""

    def __init__(self, pair: Pair, frame: "pd.DataFrame") -> None:
        from kbstore.inference.batch.cases import Cases, matched_columns

        columns: dict[str, list[Any]] = {}
        Cases(max(pair.networks, key=lambda network: len(network.base.inputs)), frame).require_a_match()
        for network in pair.networks:
            for name, place in matched_columns([str(label) for label in frame.columns], network).items():
                if name in pair.inputs:
                    columns[name] = list(frame.iloc[:, place].array)
        self._cases = [
            Case(pair, {name: column[row] for name, column in columns.items()}) for row in range(len(frame))
        ]
        self._rows: dict[Variable, dict[int, int]] = {}

    def count(self, box: Box) -> int:
        inside = (1 << len(self._cases)) - 1
        for variable, limits in by_variable(box).items():
            inside &= sum(rows for cells, rows in self._sorted(variable).items() if holds(limits, cells))
        return inside.bit_count()

    def _sorted(self, variable: Variable) -> dict[int, int]:
        if variable not in self._rows:
            rows: dict[int, list[int]] = {}
            for row, case in enumerate(self._cases):
                rows.setdefault(case.cells(variable), []).append(row)
            self._rows[variable] = {cells: mask_of(each) for cells, each in rows.items()}
        return self._rows[variable]
