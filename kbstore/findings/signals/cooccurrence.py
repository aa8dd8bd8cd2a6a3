"""Signals of what the other rules that share a rule's conditions go on to test and conclude."""

from itertools import combinations
from math import log2

from kbstore.findings.context.views import RuleContext
from kbstore.findings.signals.signal import NOTHING, Explanation, Signal
from kbstore.findings.wording import NAMED, concluded, listed, shown
from kbstore.inference.bitsets import without
from kbstore.rules import Condition

_CONDITIONS = 24
_PLAIN_COUNT = 6


class Cooccurrence:
    """Holds, for each of a rule's conditions, the other rules that ask at least as much."""

    def __init__(self, context: RuleContext) -> None:
        self._context = context
        self._index = index = context.index
        self._rule = rule = context.rule
        self._others = index.everything ^ index.bit(rule)
        conditions = sorted(rule.conditions, key=lambda condition: condition.signature)[:_CONDITIONS]
        self._sharing = [(c, index.requiring(index.test(c)) & self._others) for c in conditions]
        self._pairs = [((a, b), first, second) for (a, first), (b, second) in combinations(self._sharing, 2)]

    def exception(self) -> Signal:
        """No other rule with one of its conditions, or with two, concludes what it does."""
        relations, index = self._context.relations, self._index
        groups: list[tuple[tuple[Condition, ...], int]] = [((c,), bits) for c, bits in self._sharing]
        groups += [(pair, first & second) for pair, first, second in self._pairs]
        best: tuple[float, str, tuple[Condition, ...], int] = 0, "", (), 0
        for name in relations.rivals:
            peers, alike = index.concluding(name) & self._others, self._alike(name)
            bits_each = -log2(1 - (alike.bit_count() + 0.5) / (peers.bit_count() + 1))
            for conditions, members in groups:
                if not members & alike and (surprise := (members & peers).bit_count() * bits_each) > best[0]:
                    best = surprise, name, conditions, members & peers
        surprise, name, conditions, members = best

        def explain() -> Explanation | None:
            others = index.rules(members)
            values = {concluded(other, name) for other in others}
            shared, own = listed([c.text for c in conditions]), concluded(self._rule, name)
            message = (
                f"None of the {len(others)} other rules for {shown(name)} with {shared} concludes {own}."
            )
            if len(values) == 1:
                message = (
                    f"All {len(others)} other rules for {shown(name)} with {shared} conclude {values.pop()};"
                    f" this one concludes {own}."
                )
            marked = (*(c.attribute for c in conditions), name)
            return (
                Explanation(message, marked, tuple(others[:NAMED])) if len(others) >= _PLAIN_COUNT else None
            )

        return Signal(int(2 * log2(1 + surprise)), explain)

    def omission(self) -> Signal:
        """The other rules with one of its conditions all test something that it does not."""
        index, size = self._index, len(self._context.base)
        tested = {condition.attribute for condition in self._rule.conditions}
        peers, found = self._context.relations.peers, []
        for condition, members in [*((c, bits & peers) for c, bits in self._sharing), (None, peers)]:
            # An attribute that they all test is one that the first of them tests.
            for first in index.rules(members, 1):
                for name in {c.attribute for c in first.conditions} - tested:
                    if not without(members, testing := index.testing(name)):
                        bits_each = max(0.15, -log2(testing.bit_count() / size))
                        surprise = (members.bit_count() - 1) * bits_each
                        found.append(
                            (surprise, name, condition.text if condition else "", members.bit_count())
                        )
        if not found:
            return NOTHING
        _, name, shared, count = max(found)
        total = sum({name: surprise for surprise, name, _, _ in sorted(found)}.values())
        which = f"of its kind with {shared}" if shared else "of its kind"
        message = f"All {count} other rules {which} also test {shown(name)}; this one does not."
        return Signal(
            int(2 * log2(1 + total)), lambda: Explanation(message) if count >= _PLAIN_COUNT else None
        )

    def strangers(self) -> Signal:
        """Its conditions appear together nowhere else."""
        apart = [
            (first.bit_count() * second.bit_count(), pair)
            for pair, first, second in self._pairs
            if not first & second
        ]
        if not apart:
            return NOTHING

        def explain() -> Explanation | None:
            meetings, (a, b) = max(apart, key=lambda each: each[0])
            message = f"{a} and {b} are both common, but no other rule has them together."
            plain = meetings >= _PLAIN_COUNT / 2 * len(self._context.base)
            return Explanation(message, (a.attribute, b.attribute)) if plain else None

        return Signal(8 * len(apart) // (len(self._pairs) + 1), explain)

    def _alike(self, name: str) -> int:
        bits = 0
        for conclusion in self._rule.conclusions:
            if conclusion.attribute == name:
                bits |= self._index.concluding(name, conclusion.value)
        return bits & self._others
