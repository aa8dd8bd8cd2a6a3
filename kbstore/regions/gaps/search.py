"""The search splits the cases on one input after another, until each part is wholly decided or wholly not."""

from collections.abc import Generator, Sequence
from functools import cached_property, reduce
from operator import or_

from kbstore.inference.bitsets import without
from kbstore.inference.bounds import Bounds
from kbstore.inference.network import Network
from kbstore.regions.descent import descend
from kbstore.regions.gaps.diagram import Diagram, Fork
from kbstore.regions.gaps.domains import Domain
from kbstore.rules import Condition

_RULES_A_STEP = 4_000  # An operation on a set of so many rules takes about as long as the call itself.


class Search:
    """The goals are one attribute, or those of one cycle. These share their inputs, bounds and budget."""

    def __init__(self, network: Network, goals: Sequence[str], budget: int) -> None:
        self.budget = budget
        self._network, index = network, network.index
        self._scope = scope = network.scope(goals[0])
        inputs = {name for output in scope.outputs for name in network.needs[output]} - network.needs.keys()
        tests: dict[str, dict[str, Condition]] = {name: {} for name in sorted(inputs)}
        for _, rule in index.rules(scope.rules):
            for condition in rule.conditions:
                tests.get(condition.attribute, {})[condition.signature] = condition
        self.diagram = Diagram({n: Domain(network.vocabulary[n], own.values()) for n, own in tests.items()})
        self._step = 1 + len(index.base) // _RULES_A_STEP
        # A cycle may take a round for each of its attributes, and each round looks at them all.
        self._run_cost = 10 * len(scope.outputs) + sum(len(each.looped) ** 2 // 5 for each in scope.strata)
        self._links = [(s.rules, reduce(or_, map(index.testing, s.names))) for s in reversed(scope.strata)]
        """From the last stratum back, these are its rules and those that test what it concludes."""
        self._is_shared = len(goals) > 1
        self._narrower: dict[tuple[Bounds, str, int], Bounds] = {}

    @cached_property
    def _whole(self) -> Bounds:
        self.budget -= self._step * self._run_cost
        inputs = {name: self._network.index.testing(name) for name in self.diagram.domains}
        return Bounds(self._network, self._scope, self._scope.rules, inputs, {})

    def run(self, goal: str) -> Fork:
        if self.budget <= 0:
            return self.diagram.unexplored
        self._goal, self._decision = goal, self._network.decision[goal]
        self._concluding = self._network.index.concluding[goal]
        self._known: dict[tuple[int, tuple[str, ...]], Fork] = {}
        return descend(self._explore, self._whole)

    def _narrowed(self, bounds: Bounds, name: str, cell: int) -> Bounds:
        if (found := self._narrower.get((bounds, name, cell))) is None:
            self.budget -= self._step * self._run_cost
            found = bounds.narrowed(name, self.diagram.domains[name].facts[cell])
            if self._is_shared:
                self._narrower[bounds, name, cell] = found
        return found

    def _explore(self, bounds: Bounds) -> Generator[Bounds, Fork, Fork]:
        """Yield each narrower part of the cases, and be sent its diagram."""
        diagram, possible = self.diagram, bounds.possible
        self.budget -= self._step * len(bounds.open)
        if (decided := self._is_decided(bounds)) is not None:
            return diagram.decided if decided else diagram.undecided
        names = tuple([name for name, testing in bounds.open.items() if testing & possible])
        if (possible, names) in self._known:
            return self._known[possible, names]

        name = self._most_telling(bounds, names)
        domain = diagram.domains[name]
        self.budget -= self._step * (4 * len(names) + 5 * len(domain.cells))
        allowing = self._network.allowing
        # Counts stand in for the sets, which for thousands of cells and rules would fill the memory.
        sizes = [allowing(possible, name, values).bit_count() for values in domain.facts]
        children = [diagram.unexplored] * len(sizes)
        # The fewer rules are left, the likelier a gap, so a search that is cut short still finds some.
        for number in sorted(range(len(sizes)), key=sizes.__getitem__):
            if self.budget > 0:
                children[number] = yield self._narrowed(bounds, name, number)
        return self._known.setdefault((possible, names), diagram.fork(domain, children))

    def _is_decided(self, bounds: Bounds) -> bool | None:
        """Say whether the goal gets a value in all of the cases or in none. None means that it depends."""
        rules, concluding = self._decision.rules, self._concluding
        if not bounds.possible & concluding:
            return False
        certain = bounds.certain
        # A row that wins with this output left blank hides the rows that have it.
        if certain & concluding and (rules == concluding or not self._decision.policy.picks):
            return True
        return None if without(bounds.possible & rules, certain) else not bounds[self._goal].is_empty

    def _most_telling(self, bounds: Bounds, names: tuple[str, ...]) -> str:
        """Choose the input that most rules wait for. A rule counts for more the closer it is to firing."""
        wanted = without(bounds.possible & self._decision.rules, bounds.certain)
        for rules, testing in self._links:
            if without(wanted, bounds.unblocked) & testing:
                wanted |= bounds.possible & rules
        wanted &= bounds.unblocked
        tests = [bounds.open[name] & wanted for name in names]
        once = twice = thrice = 0
        for rules in tests:
            thrice |= twice & rules
            twice |= once & rules
            once |= rules
        last, last_two = once ^ twice, once ^ thrice
        # A rule counts 16 where it waits for one input, 4 for two, and 1 for more.
        scores = [
            rules.bit_count() + 3 * (rules & last_two).bit_count() + 12 * (rules & last).bit_count()
            for rules in tests
        ]
        return names[scores.index(max(scores))]
