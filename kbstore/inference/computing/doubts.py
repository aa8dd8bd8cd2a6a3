"""Any stratum can be settled here. A rule that hangs on an opaque expression neither fires nor fails."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

from kbstore.inference.bitsets import mask_of, slots_of, without
from kbstore.inference.chaining import closure
from kbstore.inference.expressions.computation import Blocked, Causes, Computation, ComputedDecision
from kbstore.inference.network import Network
from kbstore.inference.policies import Decision
from kbstore.inference.strata import Stratum
from kbstore.rules import Computed, Policy

BY_VALUE = (Policy.VOTE, Policy.PREFERENCE, Policy.OUTPUT_ORDER)
"""Under these policies, one output's value decides which row counts for all the others."""


class Doubts:
    """This settles strata for the case of a network, and remembers which rules hang on which opaque expressions."""

    def __init__(self, network: Network) -> None:
        self.network, self.run = network, network.computed
        self._given = {name: values for name, values in self.run.facts.items() if name in network.decision}
        self._doubts: dict[Causes, int] = {}
        self._doubtful = 0

    def _doubt(self, name: str, causes: Causes) -> int:
        testing = self.network.index.testing(name)
        self._doubts[causes] = self._doubts.get(causes, 0) | testing
        return testing

    def settle(
        self, stratum: Stratum, alive: int, untested: Iterable[Computed], withheld: Container[str]
    ) -> int:
        """Settle a stratum's attributes, and return the rules that are still alive."""
        network, run, given, doubts = self.network, self.run, self._given, self._doubts
        index = network.index
        if cause := _overstepped(network, stratum) if network.base.limited else None:
            run.void |= {name: cause for name in stratum.names if name not in given}
        for computed in () if cause else untested:
            if alive & stratum.rules & index.testing(computed):
                if causes := run.causes(computed.formula):
                    self._doubtful |= self._doubt(computed, causes)
                else:
                    alive = network.allowing(alive, computed, run.known(computed))
        # The rules of a void table stay alive, as they may conclude other attributes too.
        sure, possible = (0, 0) if cause else (without(alive, self._doubtful), alive)
        if stratum.looped:
            sure, possible = (closure(index, stratum, rules, given) for rules in (sure, possible))
            # A doubt about one rule of a cycle is a doubt about all that it may set off.
            waiting = possible ^ sure
            doubts.update({causes: rules | waiting for causes, rules in doubts.items() if rules & waiting})
        run.fired |= sure & stratum.rules
        for decision in (
            () if stratum.names[0] in withheld or stratum.names[0] in run.void else network.decisions(stratum)
        ):
            _settle(run, decision, sure & decision.rules, possible & decision.rules, doubts)
        for name in stratum.names:
            if name in run.unsupported:
                self._doubtful |= without(
                    self._doubt(name, run.unsupported[name]), sure if stratum.looped else 0
                )
            else:
                alive = network.allowing(alive, name, run.values.get(name) or given.get(name, ()))
        return alive


def _overstepped(network: Network, stratum: Stratum) -> str | None:
    """Find an attribute that a stratum needs, and whose value is not among those declared."""
    run, base = network.computed, network.base
    for name in (base.attributes[each].name for each in network.tested_by(stratum) if each in base.limited):
        known = (
            run.known(name) if isinstance(name, Computed) else run.values.get(name) or run.facts.get(name, ())
        )
        if not all(map(base.attributes[name].admits, known)):
            return name
    return None


def having_a_say(decision: Decision, certain: int, possible: int) -> int:
    """Return those of the possible rules that the certain ones do not outrank, whatever values they compute."""
    if certain and decision.policy is Policy.FIRST:
        return possible & ((certain & -certain) * 2 - 1)
    if certain and decision.policy is Policy.PRIORITY:
        best = min(map(decision.rank, Decision.hits(decision, certain)))
        return mask_of({hit.slot for hit in Decision.hits(decision, possible) if decision.rank(hit) <= best})
    return possible


def _settle(
    run: Computation, decision: Decision, sure: int, possible: int, doubts: Mapping[Causes, int]
) -> None:
    """Settle the outputs that come out the same whatever the opaque expressions give, and mark the others."""
    if sure != possible or isinstance(decision, ComputedDecision):
        possible = having_a_say(decision, sure, possible)
        sure &= possible
    values, conflicts = decision.settle(sure, run.facts)
    blocked = _blocked(run, decision, sure) if run.has_blocked else {}
    if sure != possible:
        usual = _answers(run, decision, sure)
        for extra in _trials(decision, possible ^ sure):
            causes = [cause for each, rules in doubts.items() if rules & extra for cause in each]
            hidden = _blocked(run, decision, sure | extra)
            for name, answer in _answers(run, decision, sure | extra).items():
                # Several rules together are blamed only for what none of them does alone.
                if (answer != usual[name] or name in hidden) and not (
                    name in blocked and extra & (extra - 1)
                ):
                    blocked.setdefault(name, {}).update(dict.fromkeys(causes))
    for name in decision.attributes:
        if name in blocked:
            run.unsupported[name] = tuple(blocked[name])
            continue
        if name in values:
            run.values[name] = values[name]
        if name in conflicts:
            run.conflicts.append(name)


def _blocked(run: Computation, decision: Decision, rules: int) -> dict[str, dict[Any, None]]:
    """Find the outputs that an opaque conclusion among these rules has a say in, with the causes."""
    policy = decision.policy
    if policy is Policy.COUNT or (policy is Policy.UNIQUE and rules.bit_count() > 1):
        return {}
    blocked: dict[str, dict[Any, None]] = {}
    for hit in decision.hits(having_a_say(decision, rules, rules)):
        for name, value in hit.row.items():
            if isinstance(value, Blocked):
                decides = policy in BY_VALUE and rules.bit_count() > 1
                for output in decision.attributes if decides else [name]:
                    if not (decision.overridable and output in run.facts):
                        blocked.setdefault(output, {}).update(dict.fromkeys(value.causes))
    return blocked


def _trials(decision: Decision, doubtful: int) -> Iterator[int]:
    """Yield enough sets of rules to show any change: each alone, all that offer the same row, and all."""
    yield from (1 << slot for slot in slots_of(doubtful))
    alike: dict[object, int] = {}
    for hit in decision.hits(doubtful):
        row = tuple(hit.row.items())
        alike[row] = alike.get(row, 0) | 1 << hit.slot
    yield from (rules for rules in (*alike.values(), doubtful) if rules & (rules - 1))


def _answers(run: Computation, decision: Decision, rules: int) -> dict[str, object]:
    if decision.policy.collects:
        hits = decision.winners(decision.hits(rules))
        return {name: [hit.row[name] for hit in hits if name in hit.row] for name in decision.attributes}
    values, conflicts = decision.settle(rules, run.facts)
    # A conflict stands whatever else joins it.
    return {name: name in conflicts or values.get(name, run.facts.get(name)) for name in decision.attributes}
