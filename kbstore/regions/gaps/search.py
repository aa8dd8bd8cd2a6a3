"""Splits the cases on one input after another, until each part is wholly decided or wholly not."""

from collections.abc import Generator
from functools import reduce
from operator import or_

from kbstore.inference.bitsets import without
from kbstore.inference.network import Network
from kbstore.regions.gaps.diagram import Diagram, Fork
from kbstore.regions.gaps.domains import Domain
from kbstore.regions.gaps.prospects import Prospects
from kbstore.rules import Condition

_RULES_A_STEP = 4_000  # An operation on a set of so many rules takes about as long as the call itself.

_Part = tuple[int, tuple[str, ...]]
"""The rules that the chosen inputs allow, and the inputs that are still open."""


class Search:
    def __init__(self, network: Network, goal: str, budget: int) -> None:
        self.budget = budget
        self._index = index = network.index
        self._prospects = Prospects(network, goal)
        scope = self._prospects.scope
        inputs = {name for output in scope.outputs for name in network.needs[output]} - network.needs.keys()
        tests: dict[str, dict[str, Condition]] = {name: {} for name in sorted(inputs)}
        for _, rule in index.rules(scope.rules):
            for condition in rule.conditions:
                tests.get(condition.attribute, {})[condition.signature] = condition
        self.diagram = Diagram({n: Domain(network.vocabulary[n], own.values()) for n, own in tests.items()})
        self._testing = {name: index.testing(name) for name in tests}
        self._step = 1 + len(index.base) // _RULES_A_STEP
        self._run_cost = 10 * len(scope.outputs)
        self._known: dict[_Part, Fork] = {}

    def run(self) -> Fork:
        """Drives `_explore` from a list, since there may be more inputs than Python has stack."""
        stack = [self._explore(self._prospects.scope.rules, tuple(self._testing))]
        part: Fork | None = None
        while stack or part is None:
            try:
                wanted = next(stack[-1]) if part is None else stack[-1].send(part)
            except StopIteration as done:
                stack.pop()
                part = done.value
            else:
                stack.append(self._explore(*wanted))
                part = None
        return part

    def _explore(self, alive: int, names: tuple[str, ...]) -> Generator[_Part, Fork, Fork]:
        """Yields each narrower part, and is sent its result."""
        diagram, testing = self.diagram, self._testing
        if self.budget <= 0:
            return diagram.unexplored
        self.budget -= self._step * (self._run_cost + len(names))
        decided, alive, wanted = self._prospects.of(alive, reduce(or_, map(testing.__getitem__, names), 0))
        if decided is not None:
            return diagram.decided if decided else diagram.undecided
        names = tuple([name for name in names if testing[name] & alive])
        if (alive, names) in self._known:
            return self._known[alive, names]

        name = self._most_telling(names, wanted)
        domain, rest = diagram.domains[name], tuple([other for other in names if other != name])
        self.budget -= self._step * (4 * len(names) + 5 * len(domain.cells))
        # Counts stand in for the sets, which for thousands of cells and rules would fill the memory.
        sizes = [self._narrowed(alive, name, number).bit_count() for number in range(len(domain.cells))]
        children = [diagram.unexplored] * len(sizes)
        # The fewer rules are left, the likelier a gap, so a search that is cut short still finds some.
        for number in sorted(range(len(sizes)), key=sizes.__getitem__):
            children[number] = yield self._narrowed(alive, name, number), rest
        return self._known.setdefault((alive, names), diagram.fork(domain, children))

    def _most_telling(self, names: tuple[str, ...], wanted: int) -> str:
        """The input that most rules wait for, where a rule counts for more the closer it is to firing."""
        tests = {name: self._testing[name] & wanted for name in names}
        once = twice = thrice = 0
        for rules in tests.values():
            thrice |= twice & rules
            twice |= once & rules
            once |= rules
        tiers = (once ^ twice, 16), (twice ^ thrice, 4), (thrice, 1)
        return max(names, key=lambda n: sum((tests[n] & tier).bit_count() * weight for tier, weight in tiers))

    def _narrowed(self, alive: int, name: str, cell: int) -> int:
        example = self.diagram.domains[name].cells[cell].example
        values = () if example is None else (example,)
        return without(alive, self._index.rejected(name, values, values))
