"""How much room a rule leaves for a mistake that no pattern would show."""

from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache
from itertools import chain
from math import inf, log2
from typing import cast

from kbstore.caching import cached_property
from kbstore.findings.context.views import RuleContext
from kbstore.findings.text.words import words_in
from kbstore.rules import Conclusion, Condition, Difference, Rule, RuleBase, Value

_FOR_EACH_DOUBLING = 0.01
_MOST_DOUBLINGS = 8
_SHORT = 50
"""A rule's length counts from so many characters."""
_ALONE = 0.02
_UNCONFIRMED = 0.025
_CONFIRMED = 4
"""What more rules than these name adds nothing, so that most edits change no other rule's score."""
_COPIED = 0.05
_MOST_COPIES = 8

Thing = tuple[str, Hashable]
"""It is something that a rule names: a value, an input, a word, or all the words of a conclusion."""
_VALUE, _INPUT, _WORD, _SAID = "value", "input", "word", "said"


class Exposure:
    """In a table that collects, rules cannot contradict each other, so mistakes hide where little confirms a rule.

    That is in a long rule, in one like no other, in a value, input or word that few rules have, and in a text that
    was copied.
    """

    def __init__(self, base: RuleBase) -> None:
        self._base = base

    @cached_property
    def _users(self) -> dict[Thing, set[str]]:
        """The keys of the rules that name each thing. A base in which nothing collects never asks."""
        users, postings = defaultdict(set), self._base.postings
        for parts in postings.conditions, postings.conclusions:
            for part, keys in parts.lists(postings.key_array):
                for thing in _things(part):
                    users[thing].update(keys)
        return users

    def update(self, base: RuleBase, difference: Difference) -> set[str]:
        """Follow an edit. Returns the rules that share something rare with an edited one."""
        if not any(base.attributes[name].policy.collects for name in base.usage.concluded):
            vars(self).pop("_users", None)
            self._base = base
            return set()
        users, self._base = self._users, base
        gone, new = (
            [(thing, rule.key) for rule in rules for part in rule.parts for thing in _things(part)]
            for rules in (difference.outgoing, difference.incoming)
        )
        things = {thing for thing, _ in (*gone, *new)}
        reached = self._few(things)
        for thing, key in gone:
            users[thing].discard(key)
        for thing, key in new:
            users[thing].add(key)
        reached |= self._few(things)
        for thing in things:
            if not users[thing]:
                del users[thing]
        return reached

    def of(self, context: RuleContext) -> float:
        """Measure a rule whose table collects."""
        rule, users = context.rule, self._users
        doublings = min(_MOST_DOUBLINGS, log2(max(1, len(rule.premise_text + rule.conclusion_text) / _SHORT)))
        exposure = _FOR_EACH_DOUBLING * doublings + _ALONE * (context.near[0][1] if context.near else 1)
        fewest, is_copy = dict.fromkeys((_VALUE, _INPUT, _WORD), inf), False
        for thing in chain.from_iterable(map(_things, rule.parts)):
            kind, uses = thing[0], len(users[thing])
            if kind == _SAID:
                is_copy |= 1 < uses <= _MOST_COPIES and self._is_copy(rule, thing)
            elif uses <= _CONFIRMED:
                fewest[kind] = min(fewest[kind], uses)
        return round(exposure + sum([_UNCONFIRMED / uses for uses in fewest.values()]) + _COPIED * is_copy, 4)

    def _few(self, things: set[Thing]) -> set[str]:
        limits = ((self._users[thing], _MOST_COPIES if thing[0] == _SAID else _CONFIRMED) for thing in things)
        return {key for keys, limit in limits if len(keys) <= limit for key in keys}

    def _is_copy(self, rule: Rule, thing: Thing) -> bool:
        """Say whether the words that it concludes fit its tests less well than those of another that does."""
        own, (_, said) = _asked(rule), cast(tuple[str, frozenset[str]], thing[1])
        for theirs in (_asked(self._base.by_key[key]) for key in self._users[thing] - {rule.key}):
            quotes_theirs = len(theirs) > 1 and theirs <= said and not own <= said
            if quotes_theirs or (own and len(said & (theirs - own)) > 1 and not said & (own - theirs)):
                return True
        return False


def _things(part: Condition | Conclusion) -> list[Thing]:
    name = part.attribute
    if isinstance(part, Conclusion):
        said = _words(part.value)
        return [(_SAID, (name, said)), *[(_WORD, word) for word in said]] if said else []
    words = [(_WORD, word) for value in part.values for word in _words(value)]
    return [(_INPUT, name), *[(_VALUE, (name, value)) for value in part.values], *words]


def _asked(rule: Rule) -> set[str]:
    return {word for test in rule.conditions for value in test.values for word in _words(value)}


def _words(value: Value) -> frozenset[str]:
    return _lowered(value[:]) if isinstance(value, str) else frozenset()


@lru_cache(maxsize=2**13)
def _lowered(text: str) -> frozenset[str]:
    return frozenset(word.lower() for word in words_in(text) if len(word) > 2)
