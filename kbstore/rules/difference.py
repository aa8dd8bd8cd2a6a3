"""What differs between two states of a base."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress
from operator import is_not
from typing import Any

from kbstore.rules.attributes import Attribute
from kbstore.rules.base import RuleBase
from kbstore.rules.rule import Rule
from kbstore.rules.text.writing import attribute_text


@dataclass(frozen=True)
class Difference:
    """A difference lists the rules and attributes in which two states of a base differ."""

    added: tuple[Rule, ...] = ()
    """Only the new state has these rules."""
    removed: tuple[Rule, ...] = ()
    """Only the old state has these rules."""
    changed: tuple[tuple[Rule, Rule], ...] = ()
    """Each rule before and after."""
    attributes: tuple[tuple[Attribute | None, Attribute | None], ...] = ()
    """Each attribute before and after; None where it did not exist."""
    reordered: bool = False
    """Whether the order is other than the old one with the added rules at its end."""
    reworded: tuple[tuple[Rule, Rule], ...] = ()
    """Equal rules whose text differs, as with their conditions in another order. They count as no change."""

    @property
    def outgoing(self) -> tuple[Rule, ...]:
        return *self.removed, *(before for before, _ in self.changed)

    @property
    def incoming(self) -> tuple[Rule, ...]:
        return *(after for _, after in self.changed), *self.added

    def to_json(self) -> dict[str, Any]:
        return {
            "added": [{"rule": rule.key, "text": rule.text} for rule in self.added],
            "removed": [{"rule": rule.key, "text": rule.text} for rule in self.removed],
            "changed": [
                {"rule": new.key, "before": old.text, "after": new.text} for old, new in self.changed
            ],
            "attributes": [{"before": old, "after": new} for old, new in self.declarations],
            "reordered": self.reordered,
        }

    @property
    def declarations(self) -> list[tuple[str | None, str | None]]:
        """The `ATTRIBUTE` lines that changed, before and after."""
        pairs = [
            [attribute_text(a) if a and a.is_declared else None for a in pair] for pair in self.attributes
        ]
        return [(before, after) for before, after in pairs if before != after]

    def __bool__(self) -> bool:
        return bool(self.added or self.removed or self.changed or self.attributes or self.reordered)


def difference(old: RuleBase, new: RuleBase) -> Difference:
    """Quick where `new` came from `old.edited`, since untouched rules are the same objects."""
    # Only the stretch between the common start and the common end needs look-ups by key.
    shorter = min(len(old), len(new))
    start = _common_length(old.rules, new.rules, shorter)
    end = _common_length(reversed(old.rules), reversed(new.rules), shorter - start)
    before, after = old.rules[start : len(old) - end], new.rules[start : len(new) - end]

    added = tuple([rule for rule in after if rule.key not in old.by_key])
    removed = tuple([rule for rule in before if rule.key not in new.by_key])
    pairs = [(was, rule) for rule in after if (was := old.by_key.get(rule.key, rule)) is not rule]
    changed = tuple((was, rule) for was, rule in pairs if not was.is_written_as(rule))
    reworded = tuple((was, rule) for was, rule in pairs if was.text != rule.text and was.is_written_as(rule))
    expected = [rule.key for rule in (*before, *added) if rule.key in new.by_key]
    reordered = bool(added and end) or expected != [rule.key for rule in after]
    return Difference(added, removed, changed, _declared(old, new), reordered, reworded)


def _common_length(first: Iterable[Rule], second: Iterable[Rule], most: int) -> int:
    return next(compress(range(most), map(is_not, first, second)), most)


def _declared(old: RuleBase, new: RuleBase) -> tuple[tuple[Attribute | None, Attribute | None], ...]:
    pairs = ((old.attributes.get(n), new.attributes.get(n)) for n in {**old.attributes, **new.attributes})
    return tuple((before, after) for before, after in pairs if before != after)
