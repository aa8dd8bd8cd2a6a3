"""Finds the attributes of a base and their kinds, from its declarations and its rules."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from kbstore import limits
from kbstore.errors import InputError
from kbstore.rules.attributes import Attribute, Policy
from kbstore.rules.formulas import Computed
from kbstore.rules.guessing import guess_kinds
from kbstore.rules.kinds import Kind
from kbstore.rules.sources import further_inputs
from kbstore.rules.usage import Usage, form_of
from kbstore.rules.values import check_name, check_text, quote


def resolve_attributes(declared: Iterable[Attribute], usage: Usage) -> dict[str, Attribute]:
    """Every declared or used attribute, with its kind."""
    attributes: dict[str, Attribute] = {}
    for attribute in declared:
        if attributes.setdefault(attribute.name, attribute) != attribute:
            raise InputError(
                f"the attribute {quote(attribute.name)} is declared twice, in different ways; "
                "put all its clauses on one line"
            )
    for name in (*usage.tested, *usage.concluded):
        if name not in attributes:
            attributes[name] = Attribute(name, inferred=True)
    policies: dict[str, Policy] = {}
    for attribute in attributes.values():
        if attribute.group and policies.setdefault(attribute.group, attribute.policy) != attribute.policy:
            raise InputError(
                f"the outputs in the group {quote(attribute.group)} must share one policy; declare it for each"
            )
    used = {n: a for n, a in attributes.items() if n in usage.tested or n in usage.concluded or a.is_declared}
    if usage.formulas:
        used |= {name: Attribute(name, inferred=True) for name in further_inputs(used, usage)}
    typed = {name: _with_kind(attribute, usage) for name, attribute in used.items()}
    if usage.formulas:
        typed |= {
            # Only a declaration keeps "5" from being read back as a number.
            name: replace(used[name], kind=kind, inferred=not usage.forms[name, "quoted number"])
            for name, kind in guess_kinds(used, typed, usage).items()
        }
    return {name: _checked(attribute, usage) for name, attribute in typed.items()}


def with_kinds_kept(attributes: Mapping[str, Attribute], usage: Usage) -> dict[str, Attribute]:
    """Declare each kind that only comparisons can imply, where those were merged into a single value."""

    def is_implied(name: str) -> bool:
        return bool(usage.forms[name, "range"] or (usage.formulas and not usage.forms[name, "word"]))

    return {
        name: replace(a, inferred=False) if a.inferred and a.kind.is_discrete and not is_implied(name) else a
        for name, a in attributes.items()
    }


def _with_kind(attribute: Attribute, usage: Usage) -> Attribute:
    if not attribute.inferred:
        return attribute
    forms = {
        f for f in ("range", "bool", "word", "quoted number", "number") if usage.forms[attribute.name, f]
    }
    forms |= {form_of(value) for value in (*attribute.values, attribute.default) if value is not None}
    if compared := [
        kind for kind in Kind if "range" in forms and usage.forms[attribute.name, f"{kind} range"]
    ]:
        return replace(attribute, kind=compared[-1])
    if attribute.range or attribute.policy in (Policy.SUM, Policy.MIN, Policy.MAX):
        return replace(attribute, kind=Kind.NUMERIC)
    # Rule text writes these two bare, so only a declaration can keep their kind.
    if forms == {"bool"}:
        return replace(attribute, kind=Kind.BOOLEAN, inferred=False)
    if "quoted number" in forms and "word" not in forms:
        return replace(attribute, kind=Kind.SYMBOLIC, inferred=False)
    return replace(attribute, kind=Kind.NUMERIC if forms == {"number"} else Kind.SYMBOLIC)


def _checked(attribute: Attribute, usage: Usage) -> Attribute:
    if isinstance(attribute.name, Computed):
        _check_computed(attribute)
    else:
        check_name(attribute.name, "attribute name")
    name = quote(attribute.name)
    check_text(attribute.question, "question")
    if check_text(attribute.path, "path", limits.NAME_CHARACTERS) and attribute.name in usage.concluded:
        raise InputError(f"{name} takes its fact FROM a path, so no rule may conclude it")
    check_text(attribute.group, "group name", limits.NAME_CHARACTERS)
    if (attribute.range or attribute.bands) and not attribute.kind.is_ordered:
        raise InputError(
            f"{name} is {attribute.kind}, so it cannot have a range; "
            "declare it NUMERIC or DATE, or list its VALUES"
        )
    able = {Policy.SUM: attribute.kind.is_number} | dict.fromkeys(
        (Policy.MIN, Policy.MAX), attribute.kind.is_ordered
    )
    if not able.get(attribute.policy, True):
        raise InputError(
            f"{name} is {attribute.kind}, so it cannot have the policy {attribute.policy}; "
            "choose another policy, or conclude numbers"
        )
    for span in filter(None, (attribute.range, *attribute.bands)):
        attribute.check_ends(span)
    if attribute.required and (attribute.default is not None or attribute.name in usage.concluded):
        raise InputError(f"{name} is required, so a case must give it; no rule or default may conclude it")
    default = None if attribute.default is None else attribute.typed(attribute.default)
    values = tuple(dict.fromkeys(map(attribute.typed, attribute.values)))
    return replace(attribute, values=values, default=default)


def _check_computed(attribute: Attribute) -> None:
    allowed = Attribute(attribute.name, attribute.kind, attribute.inferred, attribute.values, attribute.range)
    if attribute != replace(allowed, bands=attribute.bands):
        raise InputError(f"{attribute.name[:80]} is computed, so it can have only a kind, VALUES and a RANGE")
