"""Keeps the outputs of a group together when one of them is declared anew.

A policy that is declared for one output becomes that of its whole group. A file that would take an output out of its
group just by giving it a new policy is refused.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from kbstore.errors import InputError
from kbstore.rules.attributes import Attribute
from kbstore.rules.values import quote


class Declaration(NamedTuple):
    """An attribute as someone declared it, and whether they spoke of what it shares with its group."""

    attribute: Attribute
    names_group: bool
    names_policy: bool

    @classmethod
    def of(cls, attribute: Attribute) -> "Declaration":
        return cls(attribute, names_group=bool(attribute.group), names_policy=True)


def with_groups(old: Mapping[str, Attribute], declarations: Iterable[Declaration]) -> list[Attribute]:
    """The attributes to declare. An output stays in its group, and a policy for it is one for the group."""
    policies = {attribute.group: attribute.policy for attribute in old.values()}
    stated: dict[str, Attribute] = {}
    new: dict[str, Attribute] = {}
    for attribute, names_group, names_policy in declarations:
        if not names_group and attribute.name in old:
            attribute = replace(attribute, group=old[attribute.name].group)
        new[attribute.name] = attribute
        if names_policy:
            stated[attribute.name] = attribute
            policies[attribute.group] = attribute.policy
    for name, attribute in {**old, **new}.items():
        shared = policies.get(attribute.group, attribute.policy)
        if attribute.group and name not in stated and attribute.policy is not shared:
            new[name] = replace(attribute, policy=shared)
    return list(new.values())


def require_groups_kept(old: Mapping[str, Attribute], new: Mapping[str, Attribute]) -> None:
    """Refuse a file that gives an output a new policy and, by saying no more, takes it out of its group."""
    for name, after in new.items():
        before = old.get(name, after)
        if before.group and not after.group and after.policy not in (before.policy, Attribute(name).policy):
            others = [
                other for other in new if other != name and other in old and old[other].group == before.group
            ]
            if others:
                raise InputError(
                    f"the policy {after.policy} would take {quote(name)} out of its group with "
                    f"{', '.join(map(quote, others))}; declare each with POLICY {after.policy} GROUP "
                    f"{quote(before.group)}, or give {quote(name)} a GROUP of its own"
                )
