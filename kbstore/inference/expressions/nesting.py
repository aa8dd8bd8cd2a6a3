"""In a nested base, each input takes its fact from a path in the case, and nothing else in the case counts."""

from collections.abc import Mapping
from typing import Any

from kbstore.inference.decisions import nested
from kbstore.rules import Attribute, Kind, RuleBase
from kbstore.rules.boxes import Typed, boxed, opened


def picked(base: RuleBase, facts: Mapping[str, Any]) -> dict[str, Any]:
    """Return the facts by attribute. One may also come under its attribute's name, or under a dotted path."""
    whole: dict[str, Any] = {}
    for name in sorted((name for name in facts if isinstance(name, str)), key=len):
        if (value := _bare(facts[name])) is not None:
            whole = nested(whole, name.split("."), value)
    case = {}
    for name in base.inputs:
        attribute = base.attributes[name]
        path = attribute.path or name
        if name in facts and not isinstance(facts[name], Mapping):
            case[name] = _as_given(facts[name], attribute)
        elif isinstance(facts.get(path), Typed):
            case[name] = facts[path]
        elif (value := part_of(whole, name if name in facts else path)) is not None:
            case[name] = _as_given(list(value) if isinstance(value, tuple) else value, attribute)
    return case


def part_of(whole: Any, path: str) -> Any:
    """Follow a dotted path through objects. Anything else has no parts."""
    for key in path.split("."):
        whole = whole.get(key) if isinstance(whole, Mapping) else None
    return whole


def _bare(value: Any) -> Any:
    if isinstance(value, tuple) and len(value) < 2:  # It has been read already.
        value = value[0] if value else None
    return opened(value.meant(is_text=False) if isinstance(value, Typed) else value)


def _as_given(value: Any, attribute: Attribute) -> Any:
    """A value of another type is not converted. In a box, it equals nothing that a rule names."""
    if attribute.kind.is_number or attribute.kind is Kind.BOOLEAN:
        others = (bool,) if attribute.kind.is_number else (int, float)
        return boxed(value) if type(value) in (str, list, dict, *others) else value
    return value
