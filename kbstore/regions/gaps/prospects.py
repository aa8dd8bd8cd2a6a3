"""What follows for a goal when only some inputs are chosen: a three-valued run of the engine's own index."""

from collections.abc import Collection
from typing import NamedTuple

from kbstore.inference.bitsets import without
from kbstore.inference.chaining import closure
from kbstore.inference.network import Network
from kbstore.inference.policies import Decision
from kbstore.rules import Value


class Prospect(NamedTuple):
    decided: bool | None
    """Whether the goal gets a value in every such case or in none. None if it depends."""
    alive: int = 0
    """The rules that may fire."""
    wanted: int = 0
    """Those that still matter and wait for inputs alone."""


class Prospects:
    def __init__(self, network: Network, goal: str) -> None:
        self.scope = network.scope(goal)
        self._index = index = network.index
        self._goal = goal
        self._decision = decision = network.decision[goal]
        self._concluding = index.concluding[goal]
        # A row that wins with this output left blank hides the rows that have it.
        self._any_will_do = not decision.policy.picks or decision.rules == self._concluding

    def of(self, alive: int, waiting: int) -> Prospect:
        """`alive` are the rules that the chosen inputs allow, and `waiting` those that test other inputs."""
        index = self._index
        clear = alive  # The rules whose tests on concluded attributes are sure to pass.
        for stratum in self.scope.strata:
            sure = without(alive & clear, waiting)
            if stratum.looped:
                alive = without(alive, stratum.rules) | closure(index, stratum, alive, {})
                sure = closure(index, stratum, sure, {})
            for decision in stratum.decisions:
                for name in decision.attributes:
                    if name in index.columns:
                        bounds = self._bounds(decision, name, sure & decision.rules, alive & decision.rules)
                        alive = without(alive, index.rejected(name, *bounds[::-1])) if bounds else alive
                        clear = without(
                            clear, index.rejected(name, *bounds) if bounds else index.testing(name)
                        )

        if not alive & self._concluding:
            return Prospect(False)
        if self._any_will_do and sure & self._concluding:
            return Prospect(True)
        if not without(alive & self._decision.rules, sure):
            return Prospect(self._goal in self._decision.settle(sure, {})[0])
        wanted = self._feeding(without(alive & self._decision.rules, sure), alive, clear)
        return Prospect(None, alive, wanted & clear & waiting)

    def _bounds(
        self, decision: Decision, name: str, sure: int, possible: int
    ) -> tuple[Collection[Value], Collection[Value]] | None:
        """The values that an attribute must have, and those that it may. None if it may be any number."""
        if sure == possible:
            values = decision.settle(sure, {})[0].get(name, ())
            return values, values
        if decision.policy.aggregates:
            return None
        offered = list(self._index.offered(name, possible))
        fallback = [decision.fallback[name]] if name in decision.fallback else []
        if decision.policy.picks:
            return (), offered + fallback
        certain = self._index.offered(name, sure)
        return certain, offered if certain else offered + fallback

    def _feeding(self, rules: int, alive: int, clear: int) -> int:
        """These rules, and all that may conclude what they still wait for."""
        for stratum in reversed(self.scope.strata):
            if any(without(rules, clear) & self._index.testing(name) for name in stratum.names):
                rules |= alive & stratum.rules
        return rules
