"""Gaps through expressions are found as if each computed value were an input, and then solved for real inputs."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from kbstore.inference.index import Index
from kbstore.inference.network import Network
from kbstore.regions.computed import calculated
from kbstore.regions.gaps.diagram import Region
from kbstore.regions.solving.solver import Solver
from kbstore.rules import Attribute, Conclusion, Formula, Policy, RuleBase

_EFFORT = 20_000
"""Solving a region takes time in the square of its tests, so a wide table gets fewer regions."""
SOLVED = 200
"""So many of the largest regions are solved. The others count as unexplored."""


def _as_input(attribute: Attribute) -> Attribute:
    """A policy, a default or a group would leave it an output, though no rule concludes it any more."""
    many = attribute.many or attribute.policy.collects
    return replace(attribute, policy=Policy.CONFLICT, many=many, default=None, group="")


class Abstraction:
    """`network` has no expressions. A rule that concludes the goal with one decides it, whatever it gives."""

    def __init__(self, network: Network, goal: str) -> None:
        self._goal, self._base = goal, network.base
        attributes, own = self._base.attributes, network.decision[goal].attributes
        free = {
            name for each in calculated(self._base) - own.keys() for name in network.decision[each].attributes
        }

        def fixed(conclusion: Conclusion) -> Conclusion:
            some = attributes[conclusion.attribute].kind.other(())
            assert some is not None
            return replace(conclusion, value=some) if isinstance(conclusion.value, Formula) else conclusion

        rules = [
            replace(
                rule,
                conditions=tuple(replace(c, attribute=c.attribute[:]) for c in rule.conditions),
                conclusions=kept,
            )
            for _, rule in network.index.rules(network.scope(goal).rules)
            if (kept := tuple(fixed(c) for c in rule.conclusions if c.attribute not in free))
        ]
        used = {part.attribute for rule in rules for part in rule.parts}
        declared = [
            replace(a, name=name[:], inferred=False) for name, a in attributes.items() if name in used
        ]
        declared = [_as_input(a) if a.name in free else a for a in declared]
        self.network = Network(Index(RuleBase.of_canonical(rules, declared)))

    def solved(self, regions: Iterator[Region], solver: Solver) -> tuple[list[Region], int]:
        """Return the regions that some case may lie in, and how many combinations were looked at."""
        attributes, kept, seen = self._base.attributes, [], 0
        derived = {*self._base.computed, *self._base.usage.concluded}
        effort = 0
        for region in islice(regions, SOLVED):
            if effort > _EFFORT:
                break
            effort += len(region.conditions) ** 2
            seen += region.count
            tests = tuple(
                replace(test, attribute=attributes[test.attribute].name) for test in region.conditions
            )
            usual = {name: value for name, value in region.example.items() if name not in derived}
            answer = solver.undecided(tests, self._goal, usual)
            if answer.case is not None:
                kept.append(replace(region, conditions=tests, example=answer.case))
            elif not answer.is_impossible:
                example = {attributes[name].name: value for name, value in region.example.items()}
                kept.append(Region(tests, region.count, example, confirmed=False))
        return kept, seen
