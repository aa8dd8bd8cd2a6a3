"""The values that rules name for each attribute."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from math import isfinite
from typing import TYPE_CHECKING, Any, TypeVar, cast

from kbstore.findings.context.groups import Groups
from kbstore.rules import Attribute, Condition, Formula, Kind, Rule, RuleBase, Value
from kbstore.rules.keyed import Bag, users
from kbstore.rules.postings import Postings

if TYPE_CHECKING:
    from kbstore.findings.context.comparison import Comparison

Users = dict[Value, list[str] | Bag]
"""For each value, a rule's key for each time that the rule names it."""
Groupings = dict[Callable[[str], Iterable[Any]], Groups[Any, str]]
"""These are an attribute's texts, as each function that was asked for groups them."""

K = TypeVar("K", bound=Hashable)


class Column:
    """The uses of one attribute, in conditions and conclusions. Bounds count as values, and expressions do not."""

    def __init__(self, comparison: "Comparison", name: str, users: Users, groupings: Groupings) -> None:
        base = comparison.base
        self.name = name
        self.attribute: Attribute = base.attributes[name]
        """This is the attribute."""
        self.has_ranges = bool(base.usage.forms[name, "range"])
        self._users, self._comparison, self._groupings = users, comparison, groupings
        kind = self.attribute.kind
        # 2.5 and 2.50 are one number, and a message must not depend on which was seen first.
        values = [float(value) if isinstance(value, float) else value for value in users]
        self.uses: Mapping[Value, int] = dict(zip(values, map(len, users.values()), strict=True))
        """How often each value is named. Its order depends on past edits, so a check must not."""
        self.numbers: Mapping[float, int] = cast(Mapping[float, int], self.uses if kind.is_number else {})
        """These are its `uses` if it holds numbers, and otherwise empty."""
        self.words: Mapping[str, int] = cast(Mapping[str, int], self.uses if kind.is_text else {})
        """These are the `uses` of its values that are text."""
        if kind is Kind.ANY:
            self.words = {value: count for value, count in self.uses.items() if isinstance(value, str)}
        self.suspected: set[str] = set()
        """The keys of the rules to which `check_values` gave a reason here. It is for `check_base` to read."""

    def grouped(self, keys_of: Callable[[str], Iterable[K]]) -> Groups[K, str]:
        """Group the `words` by the keys that a function gives. After an edit it is asked only about new ones."""
        if keys_of not in self._groupings:
            self._groupings[keys_of] = Groups(keys_of, self.words)
        return self._groupings[keys_of]

    def is_habit(self, words: Collection[str]) -> bool:
        """Say whether so many of its words have some trait that the trait is meant."""
        return len(words) > 20 or len(words) > max(2, len(self.words) / 3)

    def keys(self, value: Value) -> list[str]:
        return sorted(set(self._users[value]))

    def rules(self, value: Value) -> list[Rule]:
        """The rules that name a value."""
        return [self._comparison.base.by_key[key] for key in self.keys(value)]


def users_of(rules: RuleBase | Sequence[Rule]) -> dict[str, Users]:
    postings = rules.postings if isinstance(rules, RuleBase) else Postings(rules)
    found: dict[str, Users] = defaultdict(lambda: defaultdict(list))

    def put(name: str, value: Value, keys: list[str] | Bag) -> None:
        if value not in found[name]:
            found[name][value] = keys.copy()
        else:
            found[name][value].extend(keys)

    for condition, keys in users(postings, postings.conditions):
        for value in _named(condition):
            put(condition.attribute, value, keys)
    for conclusion, keys in users(postings, postings.conclusions):
        if not isinstance(conclusion.value, Formula):
            put(conclusion.attribute, conclusion.value, keys)
    return found


def _named(condition: Condition) -> Iterable[Value]:
    ends = {end for interval in condition.intervals for end in interval[:2] if isfinite(end)}
    return map(condition.kind.value_at, ends) if ends else condition.values
