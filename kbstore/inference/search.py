"""Inference can search a cluster tree, by the published descent through representatives or by an exact one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import date
from functools import cached_property
from typing import Any

from kbstore.errors import InputError, not_among
from kbstore.inference.bitsets import mask_of
from kbstore.inference.engine import Engine
from kbstore.inference.hierarchy import Hierarchy, Node
from kbstore.inference.network import Goal
from kbstore.inference.preconditions import Precondition, preconditions
from kbstore.inference.result import Result
from kbstore.rules import Condition, Rule, Value
from kbstore.rules.values import jsonable

STRATEGIES = ("guided", "pruned")

Known = Mapping[str, Collection[Value]]


@dataclass(frozen=True)
class Search:
    """A search is one run, with the published measures."""

    result: Result
    """This is the answer that the search gave."""
    strategy: str
    """This is `guided` or `pruned`."""
    goal_achievable: bool | None
    """This says whether a full scan reaches the goal. It is None without a goal."""
    goal_reached: bool | None
    """This says whether this run reached the goal."""
    rules_fireable: int
    """A full scan fires this many rules."""
    rules_fired: int
    """This run fired this many."""
    missed: tuple[str, ...]
    """A full scan fires these rules, and this run did not."""
    missed_values: dict[str, tuple[Value, ...]]
    """A full scan concludes these values, and this run did not."""
    new_facts: int
    """This many distinct conclusions were drawn."""
    new_facts_share: float | None
    """The share is relative to the given facts, and None without any."""
    clusters_searched: int
    """So many nodes of the tree were compared with the facts."""
    rules_touched: int
    """The conditions of this many rules were tested."""
    share_touched: float
    """This is their share of all rules."""
    clusters: int
    """The search starts at so many clusters. The remaining measures describe these."""
    biggest_cluster: int
    """The largest holds this many rules."""
    singletons: int
    """This many hold only one rule."""
    empty_representatives: int
    """This many have a representative with no condition."""
    mean_representative_length: float
    """Their representatives have this many conditions on average."""
    biggest_representative_length: int
    """The longest representative has this many."""

    def to_json(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name) for each in fields(self)} | {
            "result": self.result.to_json(),
            "missed": list(self.missed),
            "missed_values": {name: jsonable(list(values)) for name, values in self.missed_values.items()},
        }


@dataclass
class _Effort:
    nodes: set[int] = field(default_factory=set)
    rules: set[int] = field(default_factory=set)


class TreeSearch:
    """A tree search answers cases by walking the cluster tree. `kb.tree.search` gives one.

    It starts at the nodes whose ids are in `clusters`, by default at the root's children. The tree may lag behind
    the engine. A rule that it lacks counts as a cluster of its own.
    """

    def __init__(
        self,
        engine: Engine,
        hierarchy: Hierarchy,
        clusters: Iterable[int] | None = None,
    ) -> None:
        self.engine = engine
        nodes, by_key = hierarchy.nodes, engine.base.by_key
        if clusters is None:
            clusters = () if hierarchy.root is None else nodes[hierarchy.root].children or [hierarchy.root]
        order = list(dict.fromkeys(clusters))
        tops = tuple(order)
        for number in order:
            if number not in nodes:
                raise InputError(f"the tree has no cluster {number}")
            order += nodes[number].children

        self._nodes: dict[int, Node] = {}
        """Children come before their parents, and rules that are gone are left out."""
        self._rules: dict[int, Rule] = {}
        sizes: dict[int, int] = {}
        for number in reversed(order):
            node = nodes[number]
            if children := tuple(child for child in node.children if child in sizes):
                self._nodes[number] = Node(children, None, node.representative)
                sizes[number] = sum(sizes[child] for child in children)
            elif node.rule is not None and node.rule in by_key:
                self._leaf(number, by_key[node.rule])
                sizes[number] = 1
        placed = {rule.key for rule in self._rules.values()}
        strays = dict(enumerate((r for r in engine.base if r.key not in placed), max(nodes, default=0) + 1))
        for number, rule in strays.items():
            self._leaf(number, rule)
        self._tops = (*(top for top in tops if top in sizes), *strays)

        counts = [sizes.get(top, 1) for top in self._tops]
        lengths = [len(self._nodes[top].representative) for top in self._tops]
        self._shape: dict[str, Any] = {
            "clusters": len(counts),
            "biggest_cluster": max(counts, default=0),
            "singletons": counts.count(1),
            "empty_representatives": lengths.count(0),
            "mean_representative_length": sum(lengths) / max(len(lengths), 1),
            "biggest_representative_length": max(lengths, default=0),
        }

    def _leaf(self, number: int, rule: Rule) -> None:
        self._nodes[number] = Node((), rule.key, rule.conditions)
        self._rules[number] = rule

    def infer(
        self,
        facts: Mapping[str, Any],
        strategy: str = "guided",
        goal: str | Goal | None = None,
        *,
        now: date | None = None,
    ) -> Search:
        """Answer a case by the strategy `guided` or `pruned`, and measure it against a full scan.

        `guided` goes to the child whose representative is most like the facts, down to one rule. It tries that rule
        and each single rule that it passed over, and repeats until the goal holds or nothing fires. `pruned` skips
        a cluster only when no member can fire, and runs to the end, since a later rule may conflict.
        """
        if strategy not in STRATEGIES:
            raise not_among("strategy", strategy, STRATEGIES)
        full = self.engine.infer(facts, now=now)
        full.goal = None if goal is None else self.engine.network.goal(goal)
        effort = _Effort()
        result = full.cut_short((self._guided if strategy == "guided" else self._pruned)(full, effort))
        given = result.facts
        new = sum(v not in given.get(name, ()) for name, values in result.values.items() for v in values)
        return Search(
            result,
            strategy,
            goal_achievable=None if goal is None else full.goal_reached,
            goal_reached=None if goal is None else result.goal_reached,
            rules_fireable=len(full.fired),
            rules_fired=len(result.fired),
            missed=result.skipped,
            missed_values={
                name: lost
                for name, values in full.values.items()
                if (lost := tuple(value for value in values if value not in result.values.get(name, ())))
            },
            new_facts=new,
            new_facts_share=new / sum(map(len, given.values())) if given else None,
            clusters_searched=len(effort.nodes),
            rules_touched=len(effort.rules),
            share_touched=len(effort.rules) / max(len(self._rules), 1),
            **self._shape,
        )

    def _guided(self, full: Result, effort: _Effort) -> list[int]:
        """Descend to the most similar leaf, trying it and every lone rule passed over, until nothing fires."""
        agenda, slots = full.agenda(), self.engine.network.index.slots
        before = -1
        while before < len(agenda.order) and not agenda.reached(full.goal):
            before = len(agenda.order)
            known = {name: tuple(each) for name, each in agenda.known.items() if each}
            level: Sequence[int] = self._tops
            tried: list[int] = []
            while level:
                effort.nodes.update(level)
                shares = [_share_matching(known, self._nodes[number].representative) for number in level]
                best = level[shares.index(max(shares))]
                tried += [number for number in level if number in self._rules and number != best]
                tried = [best, *tried] if best in self._rules else tried
                level = self._nodes[best].children
            effort.rules.update(tried)
            for slot in (slots[self._rules[number].key] for number in tried):
                if agenda.is_ready(slot) and not agenda.reached(full.goal):
                    agenda.fire(slot)
        return agenda.order

    @cached_property
    def _preconditions(self) -> dict[int, Precondition]:
        return preconditions(self.engine.base, self._nodes)

    def _pruned(self, full: Result, effort: _Effort) -> list[int]:
        """Settle each stratum in turn, from the rules that a descent finds. It takes only the facts of `full`."""
        network, given = full.network, full.facts
        known: dict[str, Collection[Value]] = dict(given)
        fired: dict[int, None] = {}
        for level, stratum in enumerate(network.whole.strata):
            before = None
            while before != (now := [known.get(name) for name in stratum.looped]):
                before = now
                known.update({name: full.known(name) for name in stratum.computed})
                found = sorted(network.index.slots[key] for key in self._descend(known, level, effort))
                fired.update(dict.fromkeys(found))
                for decision in () if stratum.names[0] in full.withheld else network.decisions(stratum):
                    known.update(decision.settle(mask_of(fired), given)[0])
        return list(fired)

    def _descend(self, known: Known, level: int, effort: _Effort) -> Iterable[str]:
        stack = list(self._tops)
        while stack:
            number = stack.pop()
            tests, levels = self._preconditions[number]
            if levels >> level & 1:
                effort.nodes.add(number)
                if rule := self._rules.get(number):
                    effort.rules.add(number)
                if all(test.holds(known.get(test.attribute, ())) for test in tests):
                    stack += self._nodes[number].children
                    if rule:
                        yield rule.key


def _share_matching(known: Known, representative: tuple[Condition, ...]) -> float:
    """Divide matching attributes by those in either, for the published weighted simple matching coefficient."""
    matching = {test.attribute for test in representative if test.holds(known.get(test.attribute, ()))}
    return len(matching) / max(len(known.keys() | {test.attribute for test in representative}), 1)
