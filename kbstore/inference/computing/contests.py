"""An expression reads an attribute in conflict as null, so whatever it has a say in is contested."""

from dataclasses import replace

from kbstore.inference.bitsets import mask_of, without
from kbstore.inference.chaining import Outcome, uncontested
from kbstore.inference.computing.doubts import having_a_say
from kbstore.inference.expressions.plan import formula_of
from kbstore.inference.facts import Values
from kbstore.inference.network import Network
from kbstore.inference.strata import Scope
from kbstore.rules import Conclusion, Condition, Rule
from kbstore.rules.formulas import Computed


class Contests:
    """This derives an outcome again with its conflicts withheld, as `uncontested` does for plain rules."""

    def __init__(self, network: Network, scope: Scope, outcome: Outcome) -> None:
        self._run = run = network.computed
        values, conflicts, fired = outcome
        self._weak = set(conflicts)
        self.shaken: set[str] = set()
        """These attributes hang on an expression that read a conflict, whether or not they got a value."""
        self.firm: dict[str, Values] = {}
        self.rules = fired
        given = {name: each for name, each in run.facts.items() if name in network.decision}
        for stratum in scope.strata:
            touched = mask_of(
                [slot for slot, rule in network.index.rules(stratum.rules) if self._hangs(rule)]
            )
            decisions = network.decisions(stratum)
            standing = values, conflicts, without(self.rules, touched)
            firm, self.rules = uncontested(
                network.index, [replace(stratum, decisions=decisions)], standing, given
            )
            for decision in decisions:
                sure = without(fired & decision.rules, touched)
                if touched & having_a_say(decision, sure, sure | touched & decision.rules):
                    for name in decision.attributes:
                        if not (decision.overridable and name in given):
                            self.shaken.add(name)
                            firm[name] = firm[name] if decision.policy.collects else ()
                            self.rules = without(self.rules, network.index.rejected(name, firm[name], ()))
            self.firm |= firm
            self._weak.update(
                name for name in firm if name in self.shaken or firm[name] != values.get(name, ())
            )

    def _hangs(self, rule: Rule) -> bool:
        """Say whether a rule uses an expression that read something weak, and passes its other tests."""
        if self._weak.isdisjoint(self._run.plan.read_by(rule.parts)):
            return False
        weak = [test for test in rule.conditions if self._is_weak(test)]
        if not all(self._holds(test) for test in rule.conditions if test not in weak):
            return False
        return bool(weak) or any(map(self._is_weak, rule.conclusions))

    def _is_weak(self, part: Condition | Conclusion) -> bool:
        formula = formula_of(part)
        return formula is not None and not self._weak.isdisjoint(self._run.read(formula))

    def _holds(self, test: Condition) -> bool:
        run, name = self._run, test.attribute
        if isinstance(name, Computed):
            return test.holds(run.known(name))
        return test.holds(run.values.get(name) or run.facts.get(name, ()))
