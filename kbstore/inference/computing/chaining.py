"""Forward chaining with expressions runs a program, and leaves to `doubts` the strata that it hands over."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import Any

from kbstore.inference.chaining import Outcome
from kbstore.inference.computing.doubts import Doubts
from kbstore.inference.computing.program import Program
from kbstore.inference.expressions.computation import fitted
from kbstore.inference.expressions.plan import clock
from kbstore.inference.facts import Facts, Values
from kbstore.inference.network import Network
from kbstore.inference.requirements import Withheld, withheld
from kbstore.rules.boxes import Boxed, Exact
from kbstore.rules.values import Spelt


class Chain:
    """A chain is the run of one case. It works on FEEL values, and boxes them only if more than `values` is wanted."""

    withheld: Withheld = {}  # noqa: RUF012
    conflicts: Sequence[str] = ()
    _caught = 0
    """The doubts know all that happened in so many strata."""

    def __init__(
        self, network: Network, program: Program, facts: Mapping[str, Any], requiring: bool = True
    ) -> None:
        self.network = network
        self.scope = scope = program.scope
        self.values: dict[str, Values] = {}
        """These are the concluded values as a caller gets them."""
        self.case: dict[str, Any] = {}
        self._known: dict[str, Any] = {}
        self._doubts: Doubts | None = None
        self._now: datetime | None = None
        if program.reads_clock:
            assert network.plan
            self._now = network.plan.from_python(network.now) if network.now else clock(None)
        nested = program.nested
        alive = nested(facts, self.case, self._known, scope.rules) if nested else None
        if alive is None or program.has_required:
            given, alive = self._spread(program, facts)
            if requiring and program.has_required:
                alive = self._withhold(given, alive)
            if given or self.withheld:
                self.settle(0, alive, is_tested=False, to_the_end=True)
                return
        steps = program.steps
        if (alive := steps(self, self._known, self.values, self._now, alive)) is not None:
            self.fired: int = self._fired_before(len(scope.strata), alive) & alive if self._doubts else alive

    def _spread(self, program: Program, facts: Mapping[str, Any]) -> tuple[Facts, int]:
        """Read a case by its attributes' names. Return the facts on concluded ones, and the rules that are alive."""
        assert self.network.plan
        given: Facts = {}
        case = self.network.plan.spread(facts)
        if not program.inputs.issuperset(case):
            case, given, _ = self.network.admit(facts)
        self.case, self._known = case, {}
        return given, program.flat(case, case, self._known, self.scope.rules)

    def _withhold(self, given: Facts, alive: int) -> int:
        network = self.network
        lacking = [name for name in network.base.required if not network.read(name, self.case.get(name))]
        self.withheld = waiting = withheld(network, self.scope, lacking, given)
        return (
            alive & network.concluding(n for n in self.scope.outputs if n not in waiting)
            if waiting
            else alive
        )

    def settle(self, position: int, alive: int, is_tested: bool, to_the_end: bool = False) -> int | None:
        """Settle a stratum without its step, and return the rules that stay alive.

        Once something is unknowable or void, the steps cannot go on. Then settle all the rest, and return None.
        """
        strata = self.scope.strata
        for name in strata[position].names if strata else ():
            self.values.pop(name, None)
            self._known.pop(name, None)
        fired = self._fired_before(position, alive)
        doubts = self._caught_up(fired)
        network, run = doubts.network, doubts.run
        assert network.plan
        for stratum in islice(strata, position, None):
            alive = doubts.settle(stratum, alive, () if is_tested else stratum.computed, self.withheld)
            names = [name for decision in stratum.decisions for name in decision.attributes]
            self.values |= {
                name: network.shown(name, run.values[name]) for name in names if name in run.values
            }
            self.conflicts, is_tested = run.conflicts, False
            if not (to_the_end or run.unsupported or run.void):
                read = {name: run.read_as(name) for name in names if name in network.base.read}
                self._known |= {
                    name: network.plan.from_python(v) for name, v in read.items() if v is not None
                }
                self._caught = position + 1
                return alive
        self.fired = run.fired & alive
        return None

    def _fired_before(self, position: int, alive: int) -> int:
        fired = self._doubts.run.fired if self._doubts else 0
        for stratum in self.scope.strata[self._caught : position]:
            fired |= alive & stratum.rules
        return fired

    def _caught_up(self, fired: int) -> Doubts:
        """Return the state in which values are held as rules test them, with all that the steps have done."""
        network = self.network
        if self._doubts is None:
            facts = {name: values for name, each in self.case.items() if (values := network.read(name, each))}
            self._doubts = Doubts(network.for_case(facts, self._now))
        run = self._doubts.run
        for name in reversed([*islice(reversed(self.values), len(self.values) - len(run.values))]):
            values = self.values[name]
            if name in self._known and not isinstance(values[0], Spelt):
                held = fitted(self._known[name], network.base.attributes[name], network.base.is_nested)
                values = (held,) if isinstance(held, Boxed | Exact) else values
            run.values[name] = values
        run.fired = fired
        return self._doubts

    def outcome(self) -> tuple[Network, Outcome]:
        """Return the network as this case sees it, and the outcome in the engine's own values."""
        doubts = self._caught_up(self.fired)
        return doubts.network, (doubts.run.values, doubts.run.conflicts, self.fired)
