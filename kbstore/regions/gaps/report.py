"""The gaps of a base are reported for each output that has any."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from kbstore.errors import RULES, InputError, require_type
from kbstore.inference.index import Index
from kbstore.inference.network import Network
from kbstore.regions.computed import calculated, through_expressions
from kbstore.regions.gaps.diagram import Region
from kbstore.regions.gaps.domains import Domain
from kbstore.regions.gaps.holes import Hole, Holes, needs_value
from kbstore.regions.gaps.search import Search
from kbstore.regions.solving import solver_for
from kbstore.rules import RuleBase, quote

if TYPE_CHECKING:
    from kbstore.regions.gaps.computed import Abstraction

BUDGET = 5_000_000
"""The budget is in steps, not seconds, so that a search repeats exactly."""
_READABLE = 100_000
"""A larger count of combinations tells a reader nothing, so a message gives a share."""
_LOOKED_AHEAD = 50


@dataclass(frozen=True)
class Gaps:
    """These are the combinations of inputs for which no rule decides one output.

    A combination gives one possibility to each input that bears on the output, along any chain. An input with
    declared values has those. One that is tested by `<` or `>` has each band between the rules' thresholds,
    within its declared range. Any other has the values that rules name, and one for "any other" if the rules
    imply one: by naming a single value, by `!=`, or by skipping a number. A test of `IS MISSING` adds
    "missing". Cases that give an input several values are not counted.

    Where no rule speaks of negative numbers, an example has one only if its region holds nothing else, and
    such regions give way to the next largest.
    """

    attribute: str
    """This is the output."""
    undecided: int
    """So many input combinations leave the attribute without a value, or more if `cut_short`."""
    total: int
    """There are so many combinations of inputs in all."""
    unexplored: int
    """The search did not get to so many combinations."""
    counted: str
    """This tells the reader what one combination is."""
    region_count: int
    regions: tuple[Region, ...]
    """These are the largest regions. No two overlap."""
    all_regions: Callable[[], Iterator[Region]] = field(repr=False, compare=False)
    """This goes through every region, largest first, making each as it is asked for."""
    holes: tuple[Hole, ...] = ()
    """These gaps look like mistakes. A table's holes go with the first output that they leave undecided."""

    @property
    def cut_short(self) -> bool:
        return self.unexplored > 0

    @property
    def message(self) -> str:
        """This sums them up in words."""
        name, found = quote(self.attribute), self._amount
        if self.undecided and not any(region.confirmed for region in self.all_regions()):
            return f"Perhaps no rule decides {name} in {found}: no case through the expressions confirms it"
        if self.undecided == self.total:
            return f"No rule ever decides {name} from the inputs alone"
        if not self.cut_short:
            return f"No rule decides {name} in {found}"
        amount = _share(self.unexplored, self.total)
        left = f"the search was cut short with {amount} of them unexplored"
        if self.undecided:
            return f"No rule decides {name} in at least {found}; {left}"
        return f"No gap in {name} was found among the input combinations, but {left}"

    @property
    def _amount(self) -> str:
        if self.total <= _READABLE:
            return f"{self.undecided:,} of {self.total:,} input combinations"
        if self.undecided <= _READABLE and 100 * self.undecided < self.total:
            return f"{self.undecided:,} of the input combinations"
        if self.cut_short:  # A lower bound is rounded down.
            percent = 100 * self.undecided // self.total
            return f"{f'{percent}%' if percent else 'some'} of the input combinations"
        return f"{_share(self.undecided, self.total)} of the input combinations"

    def to_json(self) -> dict[str, Any]:
        own = "attribute message undecided total unexplored cut_short counted region_count"
        fields = {name: getattr(self, name) for name in own.split()}
        lists = {
            "holes": [hole.to_json() for hole in self.holes],
            "regions": [r.to_json() for r in self.regions],
        }
        return fields | lists


def find_gaps(base: RuleBase, limit: int = 10, budget: int = BUDGET) -> list[Gaps]:
    """Report each final output that has gaps, or whose search was cut short. They all share the budget.

    Outputs with holes come first. `limit` is the most regions to list for each.
    """
    require_type(base, RuleBase, RULES)
    if limit < 0 or budget < 1:
        raise InputError("the number of regions cannot be negative, and the budget must be positive")
    outputs = _final_outputs(base)
    if not outputs:
        return []
    network = Network(Index(base))
    computing = through_expressions(base)
    solver = solver_for(base, lambda: network) if computing else None
    holes, found = Holes(network, budget // 10 // len(outputs)), []
    cycles = {name: stratum.names for stratum in network.whole.strata for name in stratum.looped}
    batches: dict[object, list[str]] = {}
    for goal in outputs:
        batches.setdefault(goal if goal in computing else cycles.get(goal, goal), []).append(goal)
    for number, goals in enumerate(batches.values()):
        share = budget // (len(batches) - number)
        abstraction = _abstraction(network, goals[0]) if goals[0] in computing else None
        search = Search(abstraction.network if abstraction else network, goals, share)
        diagram = search.diagram
        counted = _counted(base, diagram.domains.values(), goals[0] in computing)
        for goal in goals:
            root = search.run(goal)
            regions: Callable[[], Iterator[Region]] = partial(diagram.regions, root)
            undecided, unexplored, count = root.undecided, root.unexplored, root.regions
            if abstraction and solver:
                kept, seen = abstraction.solved(regions(), solver)
                unexplored += undecided - seen
                regions, undecided, count = kept.__iter__, sum(region.count for region in kept), len(kept)
            if undecided or unexplored:
                own = () if goal in cycles else tuple(holes.before(goal, diagram.domains))
                largest = _largest(regions(), limit)
                found.append(
                    Gaps(goal, undecided, diagram.total, unexplored, counted, count, largest, regions, own)
                )
        budget -= share - max(search.budget, 0)
    return sorted(found, key=lambda gaps: (not gaps.holes, gaps.attribute))


def _largest(regions: Iterator[Region], limit: int) -> tuple[Region, ...]:
    """Return the largest regions, with those that no real case is likely to reach giving way to the next."""
    first = list(islice(regions, limit))
    if any(region.is_odd for region in first):
        first = sorted([*first, *islice(regions, _LOOKED_AHEAD)], key=lambda region: region.is_odd)[:limit]
    return tuple(sorted(first, key=lambda region: -region.count))


def _abstraction(network: Network, goal: str) -> "Abstraction":
    from kbstore.regions.gaps.computed import Abstraction

    return Abstraction(network, goal)


def _final_outputs(base: RuleBase) -> list[str]:
    """Return the outputs that feed no later attribute, and for which having no value is no answer."""
    level = {name: number for number, stratum in enumerate(base.strata) for name in stratum}
    feeding = {tested for tested, output, _ in base.usage.links if level.get(tested) != level[output]}
    feeding -= calculated(base)  # Later rules take these as inputs, so their gaps show nowhere else.
    outputs = [base.attributes[name] for name in sorted(level.keys() - feeding)]
    return [a.name for a in outputs if needs_value(a)]


def _counted(base: RuleBase, domains: Collection[Domain], computes: bool) -> str:
    notes = ["A combination gives one value to each input that bears on the attribute."]
    if any(domain.is_banded for domain in domains):
        dated = any(d.is_banded and not base.attributes[d.name].kind.is_number for d in domains)
        what = "a number or a date" if dated else "a number"
        notes.append(f"For {what}, each band between the rules' thresholds counts once, whatever its width.")
    if any(base.attributes[domain.name].many for domain in domains):
        notes.append("Cases that give an input several values are not counted.")
    if computes:
        notes.append(
            "What an expression gives counts as an input, and a combination that cannot arise is no gap."
        )
    return " ".join(notes)


def _share(part: int, total: int) -> str:
    share = part / total
    return "nearly all" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"
