"""How much room a rule leaves for a mistake that no pattern would show."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import chain, permutations
from math import log2

from kbstore.findings.context.views import SMALL_BASE, RuleContext
from kbstore.findings.text.words import words_in
from kbstore.rules import RuleBase, Value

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


class Exposure:
    """In a table that collects, rules cannot contradict each other, so mistakes hide where little confirms a rule.

    That is in a long rule, in one like no other, in a value, input or word that few rules have, and in a text that
    was copied. The last two need counts over the whole base, and are left out in a large one.
    """

    def __init__(self, base: RuleBase) -> None:
        self._rules = base.rules if len(base) <= SMALL_BASE else ()

    def of(self, context: RuleContext) -> float:
        if not context.collects:
            return 0
        rule = context.rule
        doublings = min(_MOST_DOUBLINGS, log2(max(1, len(rule.premise_text + rule.conclusion_text) / _SHORT)))
        nearest = context.near[0][1] if context.near else 1
        return round(_FOR_EACH_DOUBLING * doublings + _ALONE * nearest + self._counted.get(rule.key, 0), 4)

    @cached_property
    def _counted(self) -> dict[str, float]:
        values, inputs, asked, words = {}, {}, {}, {}
        concluding: dict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
        for rule in self._rules:
            key = rule.key
            values[key] = {(test.attribute, value) for test in rule.conditions for value in test.values}
            inputs[key] = {test.attribute for test in rule.conditions}
            asked[key] = set[str]().union(*[_words(value) for _, value in values[key]])
            words[key] = set(asked[key])
            for conclusion in rule.conclusions:
                if said := _words(conclusion.value):
                    words[key] |= said
                    concluding[conclusion.attribute, said].append(key)
        found: dict[str, float] = defaultdict(float)
        for key, uses in chain(_fewest_uses(values), _fewest_uses(inputs), _fewest_uses(words)):
            found[key] += _UNCONFIRMED / uses
        for key in {key for (_, said), keys in concluding.items() for key in _copies(said, keys, asked)}:
            found[key] += _COPIED
        return found


def _fewest_uses(named: Mapping[str, Collection[Hashable]]) -> Iterator[tuple[str, int]]:
    """Yield each rule that names something rare, with the number of rules that name its rarest thing."""
    uses = Counter(chain.from_iterable(named.values()))
    for key, things in named.items():
        if things and (fewest := min(map(uses.__getitem__, things))) <= _CONFIRMED:
            yield key, fewest


def _copies(said: frozenset[str], keys: list[str], asked: Mapping[str, set[str]]) -> Iterator[str]:
    """Among the rules that conclude some words, yield those whose tests they fit less well than another's."""
    for key, other in permutations(keys, 2) if len(keys) <= _MOST_COPIES else ():
        own, theirs = asked[key], asked[other]
        quotes_theirs = len(theirs) > 1 and theirs <= said and not own <= said
        if quotes_theirs or (own and len(said & (theirs - own)) > 1 and not said & (own - theirs)):
            yield key


def _words(value: Value) -> frozenset[str]:
    return _lowered(value[:]) if isinstance(value, str) else frozenset()


@lru_cache(maxsize=2**13)
def _lowered(text: str) -> frozenset[str]:
    return frozenset(word.lower() for word in words_in(text) if len(word) > 2)
