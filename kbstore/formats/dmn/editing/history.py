"""Decides which rules a file is to have, so that no change that someone else made in it is lost.

A file is taken for an edit of the revision that it is nearest to, and one that was put back exactly as an earlier
revision had it counts as unchanged. Another model is refused.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count

from kbstore.errors import InputError, StaleError
from kbstore.formats.dmn.reading import Reading
from kbstore.formats.dmn.spelling import allowed_text
from kbstore.rules import Attribute, Condition, Rule, RuleBase, quote
from kbstore.rules.merge import Clash, merge
from kbstore.rules.reconcile import old_keys

_MOST_NAMED = 10
_LONGEST_TEXT = 300


def tests_of(rule: Rule) -> frozenset[Condition]:
    """Give a rule's conditions, but for those that anything passes."""
    return frozenset(c for c in rule.conditions if c.values or not (c.negated and c.missing))


def stated(attribute: Attribute) -> tuple[object, ...]:
    """Give the part of a declaration that a table holds."""
    return attribute.policy, attribute.default, allowed_text(attribute)


def some(names: list[str]) -> str:
    """List the first few of some names."""
    more = f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more


class File:
    """This compares the rules of a file with those of bases."""

    def __init__(self, reading: Reading) -> None:
        self.base = reading.base
        self.tables = {o.name: at for at, decision in enumerate(reading.decisions) for o in decision.outputs}

    def by_table(self, base: RuleBase) -> RuleBase:
        """Sort rules by their tables, since a file has no order but that within each."""
        rules = sorted(base, key=lambda rule: self.tables.get(rule.conclusions[0].attribute, -1))
        return base.arranged(rule.key for rule in rules)

    def keyed_as(self, other: RuleBase) -> RuleBase:
        """Give the file's rules in their order. A row with no id takes the key that it has in another base."""
        if not self.base.generated_keys:
            return self.base
        keys = old_keys(other, self.base)
        fresh = (key for n in count(1) if (key := f"row{n}") not in other.by_key and key not in keys)
        rules = [replace(rule, key=keys.get(rule.key) or next(fresh)) for rule in self.base]
        return RuleBase.of_canonical(rules, self.base.attributes.values())

    def differences(self, other: RuleBase) -> list[str]:
        """Name what is not the same in the file and in a base."""
        own, other = self.by_table(self.keyed_as(other)), self.by_table(other)

        def content(rule: Rule | None) -> object:
            return rule and (tests_of(rule), rule.content[1:])

        keys = {**other.by_key, **own.by_key}
        found = [
            f"rule {quote(k)}" for k in keys if content(own.by_key.get(k)) != content(other.by_key.get(k))
        ]
        found += [
            f"the declaration of {quote(name)}"
            for name, attribute in other.attributes.items()
            if name in own.attributes and stated(attribute) != stated(own.attributes[name])
        ]
        if [key for key in own.by_key if key in other.by_key] != [k for k in other.by_key if k in own.by_key]:
            found.append("the order of the rows")
        return found

    def target(self, base: RuleBase, history: Iterable[RuleBase]) -> tuple[RuleBase, RuleBase, list[str]]:
        """Give the file's rules under the base's keys, the rules that it is to have, and notes.

        The file is taken for an edit of the nearest state in the `history`, and of several the earliest.
        """
        start, theirs = None, list[str]()
        for state in history:
            found = self.differences(state)
            if not found:
                return self.keyed_as(state), base, []
            if start is None or len(found) < len(theirs):
                start, theirs = state, found
        known = base if start is None else start
        own = self.keyed_as(known)
        shared = own.by_key.keys() & known.by_key.keys()
        if set(own.outputs).isdisjoint(known.outputs) or 2 * len(shared) < min(len(own), len(known)):
            raise InputError(
                "it is another model than the one that these rules came from, so nothing was written; "
                "give --into the file that was imported"
            )
        if start is None:
            return own, base, []
        attributes = [
            start.attributes[name] if name in start.attributes and _alike(start.attributes[name], a) else a
            for name, a in own.attributes.items()
        ]
        file = RuleBase.of_canonical(own.rules, attributes)
        merged, clashes = merge(*map(self.by_table, (start, base, file)))
        if clashes:
            raise _refusal(clashes)
        return own, merged, [f"The file has changes that the base lacks, and they stay: {some(theirs)}."]


def _alike(first: Attribute, second: Attribute) -> bool:
    return stated(first) == stated(second) and first.kind.undeclared is second.kind.undeclared


def _refusal(clashes: tuple[Clash, ...]) -> StaleError:
    lines = ["the file was changed since its import, and that clashes with edits in the base"]
    for clash in clashes[:_MOST_NAMED]:
        lines.append(f"The {clash.what} {quote(clash.name) if clash.name else 'of the rows'}")
        sides = {"it was:      ": clash.ancestor, "the base has:": clash.ours, "the file has:": clash.theirs}
        longest = _LONGEST_TEXT if clash.what == "order" else None
        lines += [f"  {side} {(text or f'(no such {clash.what})')[:longest]}" for side, text in sides.items()]
    lines += [f"There are {len(clashes) - _MOST_NAMED:,} more."] * (len(clashes) > _MOST_NAMED)
    return StaleError("\n".join([*lines, "Nothing was written. Make the base and the file agree on these."]))
