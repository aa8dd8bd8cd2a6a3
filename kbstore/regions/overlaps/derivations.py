"""This module follows chained rules back to inputs. The search is bounded, so it may miss a way but never invents one.

It takes an expression to give any value, so a way through one still has to be solved.

Every edit runs it, so it keeps its answers and redoes only what the edit reaches. The exact search of
`regions.cases` sets up a whole base afresh, which takes longer the larger the base.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from kbstore.regions.computed import calculated
from kbstore.regions.overlaps.cases import Tests, joined
from kbstore.regions.overlaps.index import RuleIndex
from kbstore.rules import Condition, Formula, Rule, Value, equals
from kbstore.rules.conditions import by_attribute
from kbstore.rules.values import in_order

WAYS = 12
"""So many ways to reach a fact, or to fire a rule, are kept."""
_PRODUCERS = 24
_ROUNDS = 12
_LONGEST = 200


class Derivations:
    """These are the ways to derive each fact that rules both conclude and test.

    A way holds the facts that it passes through, so that none leans on a conflict further up the chain.
    """

    def __init__(self, index: RuleIndex) -> None:
        self._index = index
        self._calculated: set[str] = set()
        self._producers: dict[str, dict[Value, list[Rule]]] = {}
        self._strata = index.base.strata
        self._ways: dict[str, dict[Value, list[Tests]]] = {}
        self._firing: dict[str, tuple[Rule, list[Tests]]] = {}
        self._meetings: dict[tuple[str, str], tuple[list[Tests], list[Tests], bool]] = {}

    def refresh(self, index: RuleIndex, touched: Iterable[str]) -> set[str]:
        """Follow an edit to the rules that use these attributes. Returns those now derived otherwise."""
        self._index, self._calculated = index, calculated(index.base)
        usage = index.base.usage
        producers = dict(self._producers)
        for name in touched:
            producers.pop(name, None)
            if name in usage.tested and name in usage.concluded:
                producers[name] = {
                    value: index.rules(index.concluding(name, value) & index.possible, _PRODUCERS)
                    for value in in_order(set(index.conclusions(name)))
                }
        changed = {n for n in producers | self._producers if producers.get(n) != self._producers.get(n)}
        if index.base.strata != self._strata or producers.keys() != self._producers.keys():
            changed |= producers.keys()
        if not changed:
            return set()
        self._producers, self._strata = producers, index.base.strata
        rederived = {name for name in changed - producers.keys() if self._ways.pop(name)}
        sources = defaultdict(list)
        for tested, concluded, _ in usage.links:
            sources[concluded].append(tested)
        for stratum in self._strata:
            names = [name for name in stratum if name in producers]
            if changed.intersection(names) or not all(rederived.isdisjoint(sources[n]) for n in names):
                before = {name: self._ways.pop(name, {}) for name in names}
                self._derive(names)
                rederived |= {name for name in names if self._ways[name] != before[name]}
        for key, (rule, _) in list(self._firing.items()) if rederived else ():
            if any(condition.attribute in rederived for condition in rule.conditions):
                del self._firing[key]
        return rederived

    def firing(self, rule: Rule) -> list[Tests]:
        """Return ways to fire the rule from inputs alone."""
        if not self._producers:
            return [by_attribute(rule.conditions)]
        known = self._firing.get(rule.key)
        if known is None or known[0] is not rule:
            known = self._firing[rule.key] = rule, self._expand(rule)
        return known[1]

    def together(self, first: Rule, second: Rule) -> Iterator[Tests]:
        return self._combined(self.firing(first), self.firing(second))

    def meet(self, first: Rule, second: Rule) -> bool:
        """Say whether some inputs fire both."""
        ways = self.firing(first), self.firing(second)
        known = self._meetings.get((first.key, second.key))
        if known is None or known[0] is not ways[0] or known[1] is not ways[1]:
            known = self._meetings[first.key, second.key] = *ways, any(True for _ in self._combined(*ways))
        return known[2]

    def _derive(self, names: list[str]) -> None:
        """Attributes in a cycle feed each other, so they go round until nothing new appears."""
        for _ in range(_ROUNDS):
            found = {
                name: {
                    value: list(islice(self._reaching(name, value), WAYS)) for value in self._producers[name]
                }
                for name in names
            }
            if all(ways == self._ways.get(name) for name, ways in found.items()):
                break
            self._ways |= found
            links = self._index.base.usage.links
            if len(names) == 1 and not links[names[0], names[0], False]:
                break

    def _reaching(self, name: str, value: Value) -> Iterator[Tests]:
        fact: Tests = {
            name: (Condition(name, negated=True) if self._is_open(name, value) else equals(name, value),)
        }
        for rule in self._producers[name][value]:
            yield from self._combined([way for way in self._expand(rule) if len(way) < _LONGEST], [fact])

    def _is_open(self, name: str, value: Value) -> bool:
        """Say whether concluding this may leave the attribute with any value."""
        return isinstance(value, Formula) or self._index.base.attributes[name].policy.aggregates

    def _expand(self, rule: Rule) -> list[Tests]:
        chained = [c for c in rule.conditions if c.attribute in self._producers]
        ways: list[Tests] = [by_attribute(rule.conditions)]
        for condition in sorted(chained, key=lambda condition: condition.signature):
            ways = list(islice(self._combined(ways, self._passing(condition)), WAYS))
        return ways

    def _passing(self, condition: Condition) -> list[Tests]:
        name = condition.attribute
        attribute = self._index.base.attributes[name]
        ways: list[Tests] = []
        if condition.holds(() if attribute.default is None else (attribute.default,)):
            ways.append({})
        offered: Iterable[Value] = self._producers[name]
        if condition.is_finite and not (attribute.policy.aggregates or name in self._calculated):
            offered = in_order(value for value in condition.values if value in self._producers[name])
        for value in offered:
            if len(ways) >= WAYS:
                break
            if self._is_open(name, value) or condition.holds((value,)):
                ways += self._ways.get(name, {}).get(value, ())
        return ways

    def _combined(self, first: list[Tests], second: list[Tests]) -> Iterator[Tests]:
        base = self._index.base
        return (way for a in first for b in second if (way := joined(base, a, b)) is not None)
