"""A gate is an input that can stop whole decisions: a required one by its absence, an exact one by a stray value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kbstore.inference.bitsets import mask_of
from kbstore.inference.network import Network
from kbstore.inference.requirements import withheld
from kbstore.regions.comparison.boxes import HAS, LACKS, Axis, Box
from kbstore.regions.comparison.pair import Pair
from kbstore.regions.comparison.variables import Variable

Stopped = tuple[frozenset[str], ...]
"""Each side has the attributes that it leaves undecided, whatever their rules say."""


class Gate(NamedTuple):
    name: str
    cells: int
    stops: frozenset[str]
    is_required: bool = False


def gates_of(pair: Pair, side: int, goal: str) -> frozenset[Gate]:
    """Return the gates that bear on an attribute in one of the bases."""
    network = pair.networks[side]
    if goal not in network.decision or not (network.base.required or network.base.limited):
        return frozenset()
    base, scope = network.base, network.scope(goal)
    found = [Gate(name, 1, frozenset(withheld(network, scope, [name], ())), True) for name in base.required]
    for name in base.limited:
        stops = frozenset(n for each in scope.strata if name in network.tested_by(each) for n in each.names)
        if name in base.usage.concluded and name not in pair.calculated and not _may_stray(network, name):
            continue
        readings = pair.variable(name).readings if stops else []
        admits = base.attributes[name].admits
        usual = tuple(network.decision[name].fallback.values()) if name in network.assumed else ()
        strays = mask_of(
            [cell for cell, each in enumerate(readings) if not all(map(admits, each[side] or usual))]
        )
        found.append(Gate(name, strays, stops))
    return frozenset(gate for gate in found if gate.cells and gate.stops)


def _may_stray(network: Network, name: str) -> bool:
    attribute = network.base.attributes[name]
    return attribute.policy.aggregates or not all(
        map(attribute.admits, network.index.offered(name, network.index.live))
    )


def situations(pair: Pair, goal: str, gates: Sequence[frozenset[Gate]]) -> Iterator[tuple[Box, Stopped]]:
    """Split the cases by what the gates stop, and leave out those in which both sides have stopped the goal."""
    names = sorted({gate.name for side in gates for gate in side})
    stack: list[tuple[int, Box, Stopped]] = [(0, {}, (frozenset(), frozenset()))]
    while stack:
        done, box, stopped = stack.pop()
        if all(
            goal in each or goal not in n.base.attributes
            for each, n in zip(stopped, pair.networks, strict=True)
        ):
            continue
        if done == len(names):
            yield box, stopped
            continue
        variable, outcomes = pair.variable(names[done]), dict[Stopped, int]()
        own = [[gate for gate in side if gate.name == variable.name] for side in gates]
        for cell in range(len(variable.cells)):
            after = tuple(
                was if goal in was else was.union(*(gate.stops for gate in side if gate.cells >> cell & 1))
                for was, side in zip(stopped, own, strict=True)
            )
            outcomes[after] = outcomes.get(after, 0) | 1 << cell
        for after, cells in sorted(outcomes.items(), key=lambda item: item[0] == stopped):
            stack += [(done + 1, {**box, **part}, after) for part in _boxes(variable, cells)]


def _boxes(variable: Variable, cells: int) -> Iterator[Box]:
    if cells == variable.all or not variable.many:
        yield {} if cells == variable.all else {Axis(variable): cells}
        return
    lacking: dict[Axis, int] = {}
    for cell in range(1, len(variable.cells)):
        if cells >> cell & 1:
            yield lacking | {Axis(variable, cell): HAS}
        lacking[Axis(variable, cell)] = LACKS
    if cells & 1:
        yield lacking
