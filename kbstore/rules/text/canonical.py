"""Reads back the text of rules that a base has already checked, as a store holds it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from kbstore.errors import InputError
from kbstore.rules.binding import Binder
from kbstore.rules.conditions import Condition
from kbstore.rules.rule import Rule
from kbstore.rules.text.reading import RuleParser

_UNUSUAL = frozenset('"“„#{')


class CanonicalParser(RuleParser):
    """Types each distinct condition as it is parsed, which spares a large base a second pass over its rules."""

    def __init__(self, binder: Binder) -> None:
        super().__init__()
        self._binder = binder

    def parse(self, text: str, key: str) -> Rule:
        rule = self.plain(text, key=key)
        if rule is None:
            return self._binder.bind(super().parse(text, key))
        # Only a range with two ends is written as two tests.
        return replace(rule, conditions=tuple(self._binder.merged(rule.conditions))) if ">" in text else rule

    def conditions(self, premise: str, then: str) -> Sequence[Condition]:
        """Read a short premise alone. Any rule's conclusions will do for `then`, which only the full grammar needs."""
        if _UNUSUAL.isdisjoint(premise):
            with suppress(InputError):
                tests = [self._condition(text) for text in premise.split(" AND ")]
                return self._binder.merged(tests) if len(tests) > 1 else tests
        return self.parse(f"IF {premise} THEN {then}", "premise").conditions

    def _condition(self, text: str) -> Condition:
        return self._binder.typed(super()._condition(text))

    def _ending(self, text: str) -> Rule:
        return self._binder.bind(replace(super()._ending(text), key="ending"))
