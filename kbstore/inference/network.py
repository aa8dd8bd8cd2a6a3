"""A network is a base compiled for inference: its index, vocabulary, and decisions in dependency order."""

from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from datetime import date, datetime
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from kbstore.errors import InputError
from kbstore.inference.bitsets import without
from kbstore.inference.columns import SymbolColumn
from kbstore.inference.expressions.computation import Computation
from kbstore.inference.expressions.plan import Plan, clock
from kbstore.inference.facts import Facts, Values, Vocabulary, as_count
from kbstore.inference.index import Index
from kbstore.inference.policies import Decision
from kbstore.inference.provenance import Provenance
from kbstore.inference.strata import Scope, Stratum, concluding
from kbstore.rules import Computed, Kind, Policy, Value, parse_rule, quote
from kbstore.rules.boxes import plain
from kbstore.rules.sources import read_links
from kbstore.rules.values import fold
from kbstore.wording import listed

Goal = tuple[str, Value | None]
"""A goal is an attribute, and the value wanted for it, if any."""


class Network:
    now: datetime | None = None
    """Expressions read this clock. `at` and `for_case` set it, on a copy."""
    computed: Computation
    """Only the copy that `for_case` makes has this."""
    provenance: Provenance | None = None

    def __init__(self, index: Index) -> None:
        self.index = index
        self.base = base = index.base
        self.vocabulary = {
            name: Vocabulary(base, name, index.named.get(name, Counter())) for name in base.attributes
        }
        self.needs: dict[str, dict[str, None]] = {name: {} for name in base.outputs}
        """Each concluded attribute needs those that its rules test, and those that their expressions name."""
        tests = sorted(link[:2] for link in base.usage.links)
        for tested, concluded in tests + read_links(base.reads, base.usage):
            self.needs[concluded][tested] = None
        self.plan = Plan(index) if base.reads or base.limited or base.is_nested else None
        self._position = {name: number for number, name in enumerate(base.outputs)}
        self._level = {name: number for number, names in enumerate(base.strata) for name in names}
        strata = tuple(Stratum.of(names, index, self.needs, self._position) for names in base.strata)
        self.whole = Scope(strata, index.live, base.outputs)
        self.decision = {n: d for s in self.whole.strata for d in s.decisions for n in d.attributes}
        self._unbound = self.decision
        self.spelt_counts = frozenset(
            name
            for name, decision in self.decision.items()
            if decision.policy is Policy.COUNT and not base.attributes[name].kind.is_number
        )
        self._scopes: dict[str, Scope] = {}

        self.absent = {name: index.rejected(name, (), ()) for name in base.inputs}
        """These rules fail while an input is unknown."""
        self.lookups: dict[str, Any] = {}
        """An input has a look-up from a value that needs no reading to the rules that it fails."""
        for name in base.inputs:
            columns, kind = index.columns.get(name, ()), base.attributes[name].kind
            if len(columns) == 1 and kind is not Kind.ANY and (kind.ready_types or not kind.is_ordered):
                self.lookups[name] = columns[0].common if isinstance(columns[0], SymbolColumn) else columns[0]

    def at(self, now: date | None) -> "Network":
        """Fix the clock at a moment, by default this one, if any expression reads it."""
        moment = clock(now)
        if not (self.plan and self.plan.reads_clock):
            return self
        network = copy(self)
        network.now = moment
        return network

    def for_case(self, facts: Facts, now: datetime | None) -> "Network":
        """Make a copy whose decisions hold the values that their expressions have in one case."""
        assert self.plan
        network = copy(self)
        network.now = now
        network.computed = Computation(self.base, self.plan, self._unbound, facts, network.now)
        network.decision = network.computed.decisions
        return network

    def decisions(self, stratum: Stratum) -> tuple[Decision, ...]:
        """Return the decisions of a stratum, as this network's case sees them."""
        return tuple([self.decision[next(iter(each.attributes))] for each in stratum.decisions])

    def shown(self, name: str, values: Values) -> Values:
        """Return an attribute's values as a caller gets them."""
        return tuple(map(as_count if name in self.spelt_counts else plain, values))

    def using(self, name: str) -> int:
        """Return the rules that test an attribute, or name it in an expression."""
        return self.index.testing(name) | (self.plan.reading.get(name, 0) if self.plan else 0)

    def tested_by(self, stratum: Stratum) -> Iterable[str]:
        return {other: None for name in stratum.names for other in self.needs[name]}

    def concluding(self, names: Iterable[str]) -> int:
        return concluding(self.index, names)

    @cached_property
    def final(self) -> tuple[str, ...]:
        """These are the outputs of the last tables, on which no other depends."""
        feeding = set()
        for stratum in self.whole.strata:
            feeding |= {other for name in stratum.names for other in self.needs[name]} - {*stratum.names}
        return tuple(name for name in self.base.outputs if feeding.isdisjoint(self.decision[name].attributes))

    @cached_property
    def impossible(self) -> int:
        """No case can pass the tests of these rules."""
        mask = 0
        for name, columns in self.index.columns.items():
            for layer, column in enumerate(columns):
                mask |= column.tested if layer and self.base.holds_one(name) else column.never
        return mask

    @cached_property
    def assumed(self) -> frozenset[str]:
        """These are the inputs with a default. They count as outputs, but it is for a case to give them."""
        usage, attributes = self.base.usage, self.base.attributes
        return frozenset(
            name
            for name in self.base.outputs
            if self.using(name) and name not in usage.concluded and not attributes[name].group
        )

    @cached_property
    def observed(self) -> tuple[str, ...]:
        """A case must give these attributes although rules conclude them.

        They are the items of association rules, and the members of a cycle that nothing else could start.
        """
        base, index = self.base, self.index
        looped = {name for stratum in self.whole.strata for name in stratum.looped}

        def is_item(name: str) -> bool:
            attribute = base.attributes[name]
            if name in looped and (attribute.many or not base.inputs):
                return True
            rules = index.rules(index.concluding[name]) if attribute.policy.collects else []
            return 2 * sum(rule.confidence is not None for _, rule in rules) > len(rules)

        usage = base.usage
        return tuple(n for n in base.outputs if n in usage.tested and n in usage.concluded and is_item(n))

    @property
    def askable(self) -> tuple[str, ...]:
        """A case is incomplete while it lacks one of these attributes."""
        return *self.base.inputs, *self.observed

    def allowing(self, rules: int, name: str, values: Values) -> int:
        """Return those of the rules that an attribute with exactly these values does not fail."""
        return without(rules, self.index.rejected(name, values, values))

    def require_output(self, name: str) -> str:
        if self.base.attribute(name).name not in self.decision:
            outputs = listed([quote(each) for each in self.decision]) or "nothing"
            raise InputError(f"no rule concludes {quote(name)}; the rules conclude {outputs}")
        return name

    def goal(self, wanted: str | Goal) -> Goal:
        """Read a goal from `attribute`, `attribute = value` or a pair."""
        if not isinstance(wanted, str):
            name, value = wanted
        elif wanted in self.base.attributes or "=" not in wanted:
            name, value = wanted, None
        elif '"' in wanted:
            only = parse_rule(f"IF TRUE THEN {wanted}").conclusions[0]
            name, value = only.attribute, only.value
        else:
            name, value = map(str.strip, wanted.split("=", 1))
        values = self.read(self.require_output(name), [value])
        return name, values[0] if values else None

    def scope(self, goal: str | None) -> Scope:
        if goal is None:
            return self.whole
        if goal not in self._scopes:
            levels = [self._level[self.require_output(goal)]]
            seen = set(levels)
            for level in levels:
                more = {
                    self._level.get(name, level) for name in self.tested_by(self.whole.strata[level])
                } - seen
                levels += more
                seen |= more
            strata = tuple(self.whole.strata[level] for level in sorted(levels))
            outputs = tuple(
                sorted((n for each in strata for n in each.names), key=self._position.__getitem__)
            )
            self._scopes[goal] = Scope(strata, self.concluding(outputs), outputs)
        return self._scopes[goal]

    def read(self, name: str, given: object) -> Values:
        if name not in self.vocabulary:
            self.base.attribute(str(name))
            raise InputError(f"the name of an attribute is text, and {name!r} is not")
        vocabulary = self.vocabulary[name]
        if isinstance(vocabulary.name, Computed):
            raise InputError(
                f"{name[:80]} is computed, so a fact cannot set it; give the attributes that it names"
            )
        return vocabulary.read(given)

    def _without_spares(self, case: dict[str, Any]) -> dict[str, Any]:
        """DMN ignores the facts that it has no use for. One that looks like a slip for an absent input stays."""
        inputs = self.base.inputs
        absent = [name for name in inputs if name not in case and "." not in name]
        return {
            name: value
            for name, value in case.items()
            if name in self.vocabulary
            or not isinstance(name, str)
            or (isinstance(value, dict) and any(each.startswith(f"{name}.") for each in self.vocabulary))
            or fold(name) in map(fold, absent)
            or get_close_matches(name, absent, n=1, cutoff=0.9)
        }

    def admit(self, facts: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Values], int]:
        """Return a copy of the facts, those on concluded attributes, and the rules that the inputs allow."""
        case, given, failed = self.plan.spread(facts) if self.plan else dict(facts), {}, 0
        if self.base.is_exact and not case.keys() <= self.vocabulary.keys():
            case = self._without_spares(case)
        lookups, absent = self.lookups, self.absent
        inputs = len(case)
        for name, value in case.items():
            try:
                failed |= lookups[name][value]
            except (KeyError, TypeError):
                if isinstance(value, dict) and name not in self.vocabulary:
                    fields = {f"{name}.{field}": part for field, part in case.pop(name).items()}
                    return self.admit(case | fields)
                values = case[name] = self.read(name, value)
                if name in absent:
                    failed |= self.index.rejected(name, values, values)
                    continue
                inputs -= 1
                if values:
                    given[name] = values
        if inputs < len(absent):
            for name, mask in absent.items():
                if name not in case:
                    failed |= mask
        return case, given, self.index.live ^ failed
