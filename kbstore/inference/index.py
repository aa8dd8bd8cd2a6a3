"""Which rules test and conclude what, as bitsets that an edit can patch."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from kbstore.caching import cached_property
from kbstore.inference.bitsets import FEW, mask_of, slot_array, slots_of
from kbstore.inference.columns import Column, NumberColumn, SymbolColumn, Tests
from kbstore.rules import Condition, Rule, RuleBase, Value, difference

OUTCOME_MASKS = 32
"""With more values than this, reading the rules that fired is quicker than trying a mask for each value."""


class Index:
    """An index never changes once built.

    Slots rise in the order of the rules; a removed rule leaves its own empty.
    """

    def __init__(self, base: RuleBase) -> None:
        self.base = base
        self.keys = base.postings.keys
        self.slots = base.postings.numbers
        self.live = (1 << len(base)) - 1
        self._edits = 0

        postings, numbers = base.postings, np.arange(len(base))
        tests: dict[tuple[str, int], list[tuple[Condition, list[int]]]] = defaultdict(list)
        plain = np.delete(numbers, postings.conditions.repeating)
        for condition, slots in postings.among(plain).conditions.lists(plain):
            tests[condition.attribute, 0].append((condition, slots))
        for slot in postings.conditions.repeating.tolist():
            for layer, condition in _layered(base.rules[slot]):
                tests[condition.attribute, layer].append((condition, [slot]))
        outcomes: dict[str, dict[Value, list[int]]] = defaultdict(lambda: defaultdict(list))
        for conclusion, slots in postings.conclusions.lists(numbers):
            outcomes[conclusion.attribute][conclusion.value] += slots
        if len(postings.conclusions.repeating):  # A rule may give one value twice, with different supports.
            outcomes = {
                n: {v: [*set(slots)] for v, slots in values.items()} for n, values in outcomes.items()
            }

        self.columns: dict[str, tuple[Column, ...]] = {}
        """A rule's second test on an attribute goes in a second column, and so on."""
        self.named: dict[str, Counter[Value]] = {}
        """How often rules name each value."""
        for (name, _), column in tests.items():
            self.columns[name] = *self.columns.get(name, ()), self._column(name, column)
            named = self.named.setdefault(name, Counter())
            for condition, slots in column:
                for value in condition.values:
                    named[value] += len(slots)
        self.concluding = {
            name: mask_of(set[int]().union(*values.values())) for name, values in outcomes.items()
        }
        self.outcomes: dict[str, dict[Value, int] | None] = {}
        """The rules that conclude each value, for attributes that have few."""
        for name, values in outcomes.items():
            few = len(values) <= OUTCOME_MASKS
            self.outcomes[name] = {value: mask_of(slots) for value, slots in values.items()} if few else None
            self.named.setdefault(name, Counter()).update({v: len(slots) for v, slots in values.items()})

    def _column(self, name: str, tests: Tests) -> Column:
        kind = self.base.attributes[name].kind
        return NumberColumn(tests, kind) if kind.is_ordered else SymbolColumn(tests)

    def rules(self, mask: int) -> list[tuple[int, Rule]]:
        by_key, keys = self.base.by_key, self.keys
        return [(slot, by_key[keys[slot]]) for slot in slots_of(mask)]

    def keys_of(self, mask: int) -> tuple[str, ...]:
        if (count := mask.bit_count()) == 1:
            return (self.keys[mask.bit_length() - 1],)
        if count > FEW:
            return tuple(self._key_array.take(slot_array(mask)).tolist())
        keys: tuple[str, ...] = ()
        while mask:
            slot = mask.bit_length() - 1
            keys = (self.keys[slot],) + keys  # noqa: RUF005 - Unpacking takes twice as long.
            mask ^= 1 << slot
        return keys

    @cached_property
    def _key_array(self) -> NDArray[np.object_]:
        return np.fromiter(self.keys, object, len(self.keys))

    def testing(self, name: str) -> int:
        columns = self.columns.get(name)
        return columns[0].tested if columns else 0

    def rejected(self, name: str, offered: Collection[Value], held: Collection[Value]) -> int:
        """See `Column.rejected`."""
        mask = 0
        for column in self.columns.get(name, ()):
            mask |= column.rejected(offered, held)
        return mask

    def offered(self, name: str, rules: int) -> dict[Value, int]:
        """The values that these rules conclude for an attribute, each with the rules that do."""
        outcomes = self.outcomes.get(name)
        if outcomes is not None:
            return {value: found for value, mask in outcomes.items() if (found := mask & rules)}
        slots = defaultdict(list)
        for slot, rule in self.rules(rules & self.concluding.get(name, 0)):
            for attribute, value in _outcomes(rule):
                if attribute == name:
                    slots[value].append(slot)
        return {value: mask_of(each) for value, each in slots.items()}

    def updated(self, base: RuleBase) -> Self:
        change = difference(self.base, base)
        outgoing, incoming = change.outgoing, change.incoming
        edits = self._edits + len(outgoing) + len(incoming)
        retyped = any(old and new and old.kind is not new.kind for old, new in change.attributes)
        # Patches leave empty slots and longer segments behind, and many at once cost more than a rebuild.
        if change.reordered or retyped or max(edits, 50 * (edits - self._edits)) > len(base) + 100:
            return type(self)(base)
        index = copy(self)
        index.base, index._edits = base, edits
        index.columns, index.named = dict(self.columns), dict(self.named)
        index.concluding, index.outcomes = dict(self.concluding), dict(self.outcomes)
        if change.added or change.removed:
            # A removed key keeps its entry: it has no rule, and a new slot overwrites it.
            index.keys = self.keys + [rule.key for rule in change.added]
            vars(index).pop("_key_array", None)
            index.slots = self.slots.copy()
            index.slots.update((rule.key, slot) for slot, rule in enumerate(change.added, len(self.keys)))
        for rule in outgoing:
            index._toggle(self.slots[rule.key], rule, -1)
        for rule in incoming:
            index._toggle(index.slots[rule.key], rule, +1)
        for old, new in change.attributes:
            if old and not new:
                for table in index.columns, index.named, index.concluding, index.outcomes:
                    table.pop(old.name, None)
        return index

    def _toggle(self, slot: int, rule: Rule, step: int) -> None:
        """Put a rule in or take it out, replacing whatever the old index shares."""
        bit = 1 << slot
        self.live ^= bit
        for layer, condition in _layered(rule):
            name = condition.attribute
            columns = list(self.columns.get(name, ()))
            if layer == len(columns):
                columns.append(self._column(name, []))
            columns[layer] = columns[layer].toggled(slot, condition)
            self.columns[name] = tuple(columns)
            self._count(name, condition.values, step)
        for name, value in _outcomes(rule):
            self.concluding[name] = self.concluding.get(name, 0) & ~bit | (bit if step > 0 else 0)
            self._count(name, (value,), step)
            if (outcomes := self.outcomes.get(name, {})) is not None:
                outcomes = {**outcomes, value: outcomes.get(value, 0) ^ bit}
                outcomes = {each: mask for each, mask in outcomes.items() if mask}
                self.outcomes[name] = outcomes if len(outcomes) <= OUTCOME_MASKS else None

    def _count(self, name: str, values: Collection[Value], step: int) -> None:
        counts = self.named[name] = Counter(self.named.get(name))
        for value in values:
            counts[value] += step
            if not counts[value]:
                del counts[value]


def _layered(rule: Rule) -> Iterator[tuple[int, Condition]]:
    layers: dict[str, int] = {}
    for condition in rule.conditions:
        layer = layers[condition.attribute] = layers.get(condition.attribute, -1) + 1
        yield layer, condition


def _outcomes(rule: Rule) -> set[tuple[str, Value]]:
    return {(conclusion.attribute, conclusion.value) for conclusion in rule.conclusions}
