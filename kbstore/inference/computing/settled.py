"""An expression keeps its value, whatever else is learnt, once all that it actually read is settled."""

from collections.abc import Callable, Iterable, Iterator

from kbstore.inference.bitsets import without
from kbstore.inference.computing.chaining import Chain
from kbstore.inference.computing.doubts import having_a_say
from kbstore.inference.computing.program import Program
from kbstore.inference.facts import Facts
from kbstore.inference.network import Network
from kbstore.inference.policies import Decision
from kbstore.inference.strata import Scope
from kbstore.rules.formulas import Formula


class Settled:
    """This tells bounds which expressions have their final value, which is then that of a run on the facts."""

    def __init__(self, network: Network, scope: Scope, facts: Facts, is_final: Callable[[str], bool]) -> None:
        self.network = Chain(network, Program.of(network, scope), facts, requiring=False).outcome()[0]
        self.run = self.network.computed
        self.is_final = is_final
        self._awaited: dict[Formula, tuple[str, ...]] = {}

    def awaited(self, formula: Formula) -> tuple[str, ...]:
        """Return the attributes that may yet change an expression's value, those that it reads first in front."""
        if formula not in self._awaited:
            read = self.run.read(formula)
            names = () if all(map(self.is_final, read)) else (*read, *self.run.base.reads[formula])
            self._awaited[formula] = tuple(name for name in dict.fromkeys(names) if not self.is_final(name))
        return self._awaited[formula]

    def is_unknown(self, formula: Formula) -> bool:
        return bool(self.awaited(formula) or self.run.causes(formula))

    def undecided(self, decision: Decision, certain: int, possible: int) -> int:
        """Return the rules with a say in a decision that may or may not fire, or whose value may yet change."""
        rivals = having_a_say(decision, certain & decision.rules, possible & decision.rules)
        rules = without(rivals, certain)
        for formula, users in self.conclusions(decision.attributes, rivals):
            rules |= users if self.awaited(formula) else 0
        return rules

    def conclusions(self, names: Iterable[str], rules: int) -> Iterator[tuple[Formula, int]]:
        """Yield the formulas that these rules offer for some attributes, each with its rules."""
        for name in names:
            for formula, users in self.run.plan.concluding.get(name, {}).items():
                if users & rules:
                    yield formula, users & rules

    def wanted(self, decision: Decision, rules: int) -> Iterator[tuple[str, int, int]]:
        """Yield each attribute that an expression of these rules awaits, with those rules and its place in line."""
        tests = [(formula, users & rules) for formula, users in self.run.plan.tested.items() if users & rules]
        for formula, users in (*tests, *self.conclusions(decision.attributes, rules)):
            for place, name in enumerate(self.awaited(formula)):
                yield name, users, place
