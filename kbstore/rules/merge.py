"""The three-way merge of two states of a base that have a common ancestor."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeVar

from kbstore.rules.attributes import Attribute
from kbstore.rules.base import RuleBase
from kbstore.rules.ordering import merged_order
from kbstore.rules.text.writing import attribute_text

_T = TypeVar("_T")


@dataclass(frozen=True)
class Clash:
    """Something that the two sides changed in different ways. A text is None where a side has no such thing."""

    what: Literal["rule", "declaration", "order"]
    name: str
    """The rule's key or the attribute's name. It is empty for the order."""
    ancestor: str | None
    ours: str | None
    theirs: str | None


class Merged(NamedTuple):
    base: RuleBase
    """It has their side of each clash, and shares its untouched rules with ours."""
    clashes: tuple[Clash, ...]


def merge(ancestor: RuleBase, ours: RuleBase, theirs: RuleBase) -> Merged:
    """Make in `ours` the changes that lead from `ancestor` to `theirs`: to rules, their order and declarations.

    To undo one past revision, give it as the ancestor, and the revision before it as theirs.
    """
    sides = ancestor, ours, theirs
    rules, clashes = _merged("rule", [side.by_key for side in sides], lambda rule: rule.text)
    declared, disputed = _merged("declaration", [declarations(side) for side in sides], attribute_text)
    order = merged_order(list(ancestor.by_key), list(ours.by_key), list(theirs.by_key), rules.keys())
    if order.dispute:
        disputed.append(Clash("order", "", *(", ".join(keys) for keys in order.dispute)))
    names = merged_order(*(list(side.attributes) for side in sides)).keys
    base = ours.redeclared(
        [declared.get(name) or Attribute(name, inferred=True) for name in names],
        [rule for key, rule in rules.items() if rule is not ours.by_key.get(key)],
        [key for key in ours.by_key if key not in rules],
    )
    return Merged(base.arranged(order.keys), (*clashes, *disputed))


def declarations(base: RuleBase) -> dict[str, Attribute]:
    """The attributes that say something that the rules do not."""
    return {name: attribute for name, attribute in base.attributes.items() if attribute.is_declared}


def _merged(
    what: Literal["rule", "declaration"],
    sides: list[Mapping[str, _T]],
    text: Callable[[_T], str],
) -> tuple[dict[str, _T], list[Clash]]:
    def differ(first: _T | None, second: _T | None) -> bool:
        return first is not second and (first is None or second is None or text(first) != text(second))

    ancestor, ours, theirs = sides
    merged, clashes = dict(ours), []
    for name in {**ancestor, **theirs}:
        was, mine, other = versions = ancestor.get(name), ours.get(name), theirs.get(name)
        if not differ(was, other) or not differ(mine, other):
            continue
        if differ(was, mine):
            if mine == other:  # Both made one change, in other words.
                continue
            clashes.append(Clash(what, name, *(None if v is None else text(v) for v in versions)))
        if other is None:
            del merged[name]
        else:
            merged[name] = other
    return merged, clashes
