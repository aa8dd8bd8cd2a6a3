"""This module finds the rules whose premises overlap, contain or lie within a rule's, without comparing pairs."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import zip_longest

import numpy as np

from kbstore.inference.bitsets import highest, pack, tally, without
from kbstore.regions.overlaps.cases import takes_many
from kbstore.regions.overlaps.column import Column
from kbstore.regions.overlaps.ranks import Ranks, Standing
from kbstore.regions.overlaps.spans import KNOWN, MISSING, Line, Spans, common
from kbstore.regions.solving import parted_by_affixes
from kbstore.rules import Attribute, Conclusion, Condition, Rule, RuleBase, Value
from kbstore.rules.conditions import by_attribute
from kbstore.rules.digests import Digests
from kbstore.rules.keyed import Keyed
from kbstore.rules.postings import Numbers, Postings

Test = tuple[str, bool, Spans]
"""This is an attribute, whether the test excludes values from several, and what it accepts."""


class RuleIndex:
    """An index gives each rule a slot, in the order of its content's digest. Rules added later go on top."""

    def __init__(self, base: RuleBase, digests: Mapping[str, str]) -> None:
        self.base = base
        self._digests = digests
        self._rules: list[Rule] = []
        self._slots: dict[str, int] = {}
        self.everything = 0
        self.possible = 0
        """These are the rules whose tests do not contradict each other."""
        self._offers: dict[tuple[str, Value], float] = {}
        self._lines: dict[str, Line] = {}
        self._tests: dict[str, Test] = {}
        self._premises: dict[str, dict[tuple[bool, int], Column]] = defaultdict(dict)
        self._conclusions: dict[str, Column] = defaultdict(Column)
        self._concluded: dict[str, Counter[Value]] = defaultdict(Counter)
        self._sizes: dict[int, int] = {}
        self._size_digits: list[int] = []
        self._ranks: dict[str, Ranks] = {}
        self._parted: Callable[[Rule], int] | None = None
        self.compound = 0
        """These rules have several conclusions."""
        self._first = base.postings
        self.first_slots, self.first_sizes = self._add(base.postings)
        """Each of the rules with which it began has this slot, and so many tests."""
        self._sorted = len(self._rules)

    def order(self, rule: Rule) -> str:
        """Return a key that sorts rules by content, and those that say the same so that r2 comes before r10."""
        return f"{self._digests[rule.key]}{chr(len(rule.key))}{rule.key}"

    @property
    def capacity(self) -> int:
        """This says how many slots have been given out."""
        return len(self._rules)

    @property
    def variety(self) -> int:
        """This says how many distinct conditions it has seen."""
        return len(self._tests)

    @property
    def is_new(self) -> bool:
        """Say whether it still holds just the rules with which it began, in their order."""
        return self.base.postings is self._first

    @property
    def is_worn(self) -> bool:
        """Say whether so many rules are out of order that a new index would pay."""
        return len(self._rules) - self._sorted > 200 + self._sorted // 50

    def add(self, rules: Sequence[Rule]) -> None:
        self._add(Postings(rules))

    def _ranked(self, postings: Postings) -> Numbers:
        """Return the rules' numbers by falling `order`, which is worked out only where digests are equal."""
        digests = Digests.of(postings, self._digests)
        ranked, copies = digests.order.copy(), digests.copies
        ranked[copies] = sorted(
            ranked[copies].tolist(), key=lambda number: self.order(postings.rules[number])
        )
        return ranked[::-1]

    def _add(self, postings: Postings) -> tuple[Numbers, Numbers]:
        rules, start, ranked = postings.rules, len(self._rules), self._ranked(postings)
        self._rules += np.fromiter(rules, object, len(rules))[ranked].tolist()
        places = np.empty_like(ranked)
        places[ranked] = np.arange(start, len(self._rules))
        if start:
            self._slots.update(zip(postings.keys, places.tolist(), strict=True))
        else:
            self._slots = Keyed(postings, places.item)

        groups: dict[tuple[str, bool, int], list[tuple[Spans, Numbers]]] = defaultdict(list)
        counts, repeating = postings.conditions.sizes.copy(), postings.conditions.repeating
        for number in repeating.tolist():
            counts[number] = len(tests := self.tests(rules[number]))
            seen: dict[tuple[str, bool], int] = defaultdict(int)
            for name, excludes, spans in tests:
                groups[name, excludes, seen[name, excludes]].append((spans, places[number : number + 1]))
                seen[name, excludes] += 1
        plain = np.delete(np.arange(len(rules)), repeating)
        for condition, slots in postings.among(plain).conditions.arrays(places[plain]):
            name, excludes, spans = self.test(condition)
            groups[name, excludes, 0].append((spans, slots))
        sizes = {size: places[counts == size] for size in np.flatnonzero(np.bincount(counts)).tolist()}
        self._file(groups, postings.conclusions.arrays(places), sizes)
        added = (1 << len(self._rules)) - (1 << start)
        impossible = [
            slot for group in groups.values() for spans, slots in group if not spans for slot in slots
        ]
        self.everything |= added
        self.compound |= pack(places[postings.conclusions.sizes > 1], len(self._rules))
        self._parted = None
        self.possible |= without(added, pack(impossible, len(self._rules)))
        return places, counts

    def _file(
        self,
        groups: Mapping[tuple[str, bool, int], list[tuple[Spans, Numbers]]],
        concluded: Iterable[tuple[Conclusion, Numbers]],
        sizes: Mapping[int, Numbers],
    ) -> None:
        for (name, excludes, repeat), group in groups.items():
            self._premises[name].setdefault((excludes, repeat), Column()).extend(group)
        outputs = defaultdict(list)
        for conclusion, slots in concluded:
            name, value = conclusion.attribute, conclusion.value
            outputs[name].append((self._offer(name, value), slots))
            self._concluded[name][value] += len(slots)
        for name, group in outputs.items():
            self._conclusions[name].extend(group)
        for size, sized in sizes.items():
            bits = pack(sized, len(self._rules))
            self._sizes[size] = self._sizes.get(size, 0) | bits
            self._size_digits += [0] * (size.bit_length() - len(self._size_digits))
            self._size_digits = [d | bits if size >> n & 1 else d for n, d in enumerate(self._size_digits)]
        self._sizes = dict(sorted(self._sizes.items()))

    def remove(self, rule: Rule) -> None:
        bit = 1 << self._slots.pop(rule.key)
        self.everything ^= bit
        self.possible = without(self.possible, bit)
        for conclusion in rule.conclusions:
            counts = self._concluded[conclusion.attribute]
            counts[conclusion.value] -= 1
            if not counts[conclusion.value]:
                del counts[conclusion.value]

    def forget(self, name: str) -> None:
        """Drop an attribute that no rule uses any more: it may come back as another kind."""
        for known in (self._lines, self._premises, self._conclusions, self._concluded, self._ranks):
            known.pop(name, None)
        self._tests.clear()

    # From rules to bitsets and back.

    def bit(self, rule: Rule) -> int:
        return 1 << self._slots[rule.key]

    def keys(self, bits: int) -> list[str]:
        return [self._rules[slot].key for slot in highest(bits & self.everything)]

    def rules(self, bits: int, limit: int | None = None) -> list[Rule]:
        """Return the rules in a set, in the order of their content."""
        if bits.bit_length() <= self._sorted:
            return [self._rules[slot] for slot in highest(bits, limit)]
        recent = bits >> self._sorted << self._sorted
        slots = highest(recent) + highest(bits ^ recent, limit)
        return sorted([self._rules[slot] for slot in slots], key=self.order)[:limit]

    def shortest(self, bits: int) -> tuple[Rule, int]:
        """Return the rule with the fewest tests in a set that is not empty, and its bit."""
        for sized in self._sizes.values():
            if fewest := bits & sized:
                break
        slot = fewest.bit_length() - 1
        if slot >= self._sorted:
            slot = self._slots[self.rules(fewest, 1)[0].key]
        return self._rules[slot], 1 << slot

    # Single attributes.

    def testing(self, name: str) -> int:
        bits = 0
        for column in self._premises[name].values():
            bits |= column.members
        return bits & self.everything

    def concluding(self, name: str, value: Value | None = None) -> int:
        column = self._conclusions[name]
        return self.everything & (
            column.members if value is None else column.meeting(self._offer(name, value))
        )

    def conclusions(self, name: str) -> Mapping[Value, int]:
        """Count how many rules conclude each value of an attribute."""
        return self._concluded[name]

    def standing(self, rule: Rule, name: str) -> Standing:
        """Rank a rule among those that conclude an attribute with the policy `priority` or `preference`."""
        own, ranks = self.base.attributes[name], self._ranks.get(name)
        group = [a for a in self.base.attributes.values() if a.group == own.group] if own.group else [own]
        if ranks is None or ranks.group != group:
            ranks = self._ranks[name] = Ranks(group)
        if ranks.size < self.capacity:
            new = highest(self.concluding(name) >> ranks.size << ranks.size)
            ranks.extend({slot: self._rules[slot] for slot in new}, self.capacity)
        return ranks.standing(self._slots[rule.key])

    def test(self, condition: Condition) -> Test:
        name = condition.attribute
        excludes = condition.negated and bool(condition.values) and not self.base.holds_one(name)
        test = self._tests[condition.signature] = name, excludes, self._line(name).spans(condition)
        return test

    def requiring(self, test: Test) -> int:
        """Return the rules that fire only where this test holds."""
        name, excludes, spans = test
        bits = 0
        for (other, _), column in self._premises[name].items():
            if other or not excludes:
                bits = bits | column.narrower(spans) if bits else column.narrower(spans)
            elif spans[-1:] == MISSING:
                bits |= column.narrower(MISSING)
        return bits

    # Whole premises. Answers include the rule itself.

    def tests(self, rule: Rule) -> list[Test]:
        tests = [self._tests.get(c.signature) or self.test(c) for c in rule.conditions]
        if len({name for name, _, _ in tests}) == len(tests):
            return tests
        return [test for group in by_attribute(rule.conditions).values() for test in self._merged(group)]

    def overlapping(self, tests: Iterable[Test]) -> int:
        """Return the rules that can hold together with these tests, with no attribute in conflict."""
        apart = 0
        for test in tests:
            name, excludes, spans = test
            many = takes_many(self.base.attributes[name]) and spans != MISSING
            for (other, _), column in self._premises[name].items():
                if not many or other != excludes:
                    apart |= column.members ^ column.meeting(spans)
                elif spans[-1:] != MISSING:
                    apart |= column.narrower(MISSING)
        return without(self.possible, apart)

    def meeting(self, rule: Rule) -> int:
        """Return the rules that overlap this one, less those that need a text to begin or end otherwise."""
        if self._parted is None:
            live = ((slot, self._rules[slot]) for slot in self._slots.values())
            self._parted = parted_by_affixes(self.base, live)
        return without(self.overlapping(self.tests(rule)), self._parted(rule))

    def wider(self, tests: Iterable[Test]) -> int:
        """Return the rules that hold wherever these tests do."""
        implied: dict[Column, int] = {}
        for name, excludes, spans in tests:
            for (other, _), column in self._premises[name].items():
                if excludes or not other or spans == MISSING:
                    bits = column.wider(spans)
                    implied[column] = implied[column] | bits if column in implied else bits
        return self._complete(implied.values())

    def narrower(self, tests: Iterable[Test], among: int = -1) -> int:
        """Return those of some rules that hold only where these tests do."""
        bits = self.possible if among < 0 else self.possible & among
        for test in tests:
            bits = bits and bits & self.requiring(test)
        return bits

    def confined(self, names: Iterable[str]) -> int:
        """Return the rules that test these attributes and no others."""
        return self._complete(column.members for name in names for column in self._premises[name].values())

    def _complete(self, passed: Iterable[int]) -> int:
        """Return the rules that are in as many of the sets as they have tests."""
        short = 0
        for counted, needed in zip_longest(tally(passed), self._size_digits, fillvalue=0):
            lacking = counted ^ needed if counted else needed
            short = short | lacking if short else lacking
        return without(self.possible, short)

    def _offer(self, name: str, value: Value) -> Spans:
        """Conclusions are only ever compared for equality, so any value or expression gets the next number."""
        place = self._offers.setdefault((name, value), float(len(self._offers)))
        return ((place, place),)

    def _line(self, name: str) -> Line:
        if name not in self._lines:
            attribute = self.base.attributes.get(name) or Attribute(name)
            if any(name == each for each, _ in self.base.usage.formulas) and name not in self.base.limited:
                attribute = Attribute(name, attribute.kind)  # An expression is not held to declared values.
            self._lines[name] = Line(attribute)
        return self._lines[name]

    def _merged(self, conditions: Sequence[Condition]) -> list[Test]:
        """Return several tests on one attribute, each narrowed by those that bind every one of its values."""
        tests = [self.test(c) for c in sorted(conditions, key=lambda c: c.signature)]
        name = conditions[0].attribute
        single = self.base.holds_one(name)
        binding = [test for test in tests if single or test[1] or test[2] == MISSING]
        allowed = KNOWN + MISSING * all(c.missing for c in conditions)
        for _, _, spans in binding:
            allowed = common(allowed, spans)
        merged = [(name, False, common(test[2], allowed)) for test in tests if test not in binding]
        return [*merged, (name, any(test[1] for test in binding), allowed)] if binding else merged
