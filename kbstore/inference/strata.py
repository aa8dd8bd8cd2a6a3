"""A base is settled in strata, each after those that it depends on."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from kbstore.inference.facts import Values
from kbstore.inference.index import Index
from kbstore.inference.policies import Decision
from kbstore.rules import Computed, Policy, Value
from kbstore.rules.values import in_order


@dataclass(frozen=True, slots=True)
class Stratum:
    """A stratum is a set of attributes that are settled together, after all that their rules test."""

    names: tuple[str, ...]
    decisions: tuple[Decision, ...]
    rules: int
    looped: tuple[str, ...]
    """The stratum's own rules test these of its attributes."""
    outcomes: tuple[tuple[Value, int], ...]
    """Each value has the rules behind it, if the stratum is one attribute and its policy has no work to do."""
    exclusive: bool
    """This says whether two of those values are a conflict."""
    default: Values
    """This holds if none of those rules fires."""
    computed: tuple[Computed, ...] = ()
    """Its rules test these computed attributes."""

    @classmethod
    def of(
        cls,
        names: tuple[str, ...],
        index: Index,
        needs: Mapping[str, Iterable[str]],
        position: Mapping[str, int],
    ) -> "Stratum":
        """Make the stratum of some attributes, given what each output needs and its position among them."""
        attributes = index.base.attributes
        groups: dict[tuple[str, str], list[str]] = {}
        for name in sorted(names, key=position.__getitem__):
            group = attributes[name].group
            groups.setdefault((group, "" if group else name), []).append(name)
        decisions = tuple(
            Decision([attributes[name] for name in members], concluding(index, members), index.rules)
            for members in groups.values()
        )
        tested = {other for name in names for other in needs[name]}
        looped = tuple(name for name in names if name in tested)
        policy = decisions[0].policy
        is_plain = len(names) == 1 and not looped and policy in (Policy.CONFLICT, Policy.COLLECT)
        masks = (index.outcomes.get(names[0]) or {}) if is_plain else {}
        outcomes = tuple((value, masks[value]) for value in in_order(set(masks)))
        computed = tuple(sorted(name for name in tested if isinstance(name, Computed)))
        rules, default = concluding(index, names), tuple(decisions[0].fallback.values())
        return cls(names, decisions, rules, looped, outcomes, not policy.collects, default, computed)


@dataclass(frozen=True, slots=True)
class Scope:
    """A scope is the part of a base that bears on a goal."""

    strata: tuple[Stratum, ...]
    rules: int
    outputs: tuple[str, ...]


def concluding(index: Index, names: Iterable[str]) -> int:
    """Return the rules that conclude any of some attributes."""
    mask = 0
    for name in names:
        mask |= index.concluding.get(name, 0)
    return mask
