"""The value of an attribute or a group as DMN gives it: one value, a context, a list of either, or None."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from kbstore.inference.facts import Facts, as_count
from kbstore.inference.policies import Decision
from kbstore.rules import Attribute, Policy
from kbstore.rules.sources import Source, entry_of


class Standing(NamedTuple):
    """This is what a case has settled so far."""

    attributes: Mapping[str, Attribute]
    decisions: Mapping[str, Decision]
    facts: Facts
    values: Facts
    conflicts: Sequence[str]
    fired: int
    convert: Callable[[Any], Any]
    """This turns a held value into the form that the reader wants."""

    def of(self, name: str, source: Source) -> Any:
        if source.is_group:
            return self._group(name, source.attributes)
        whole = self._attribute(name) if name in source.attributes else None
        for part in sorted(source.attributes, key=len):
            if part != name and (value := self._attribute(part)) is not None:
                whole = nested(whole, part[len(name) + 1 :].split("."), value)
        return whole

    def _attribute(self, name: str) -> Any:
        attribute, decision = self.attributes[name], self.decisions.get(name)
        values = self.values.get(name) or self.facts.get(name, ())
        if name in self.conflicts:
            return None
        if decision and decision.policy.collects:
            hits = [hit.row[name] for hit in decision.winners(decision.hits(self.fired)) if name in hit.row]
            return list(map(self.convert, [*self.facts.get(name, ()), *hits] or values))
        if not values:
            return None
        if attribute.policy is Policy.COUNT:
            return as_count(values[0])
        several = attribute.many or attribute.policy.collects
        return list(map(self.convert, values)) if several else self.convert(values[0])

    def _group(self, group: str, names: Sequence[str]) -> Any:
        decision = next((self.decisions[name] for name in names if name in self.decisions), None)
        hits = decision.winners(decision.hits(self.fired)) if decision else []
        if decision and decision.policy.collects:
            rows = [hit.row for hit in hits] or [decision.fallback] * bool(decision.fallback)
            return [{entry_of(group, name): self.convert(row.get(name)) for name in names} for row in rows]
        context = {entry_of(group, name): self._attribute(name) for name in names}
        if any(name in self.conflicts for name in (decision.attributes if decision else ())):
            return None
        return context if hits or any(value is not None for value in context.values()) else None


def nested(whole: Any, path: Sequence[str], value: Any) -> Any:
    """Return a copy of a context with a value put at a path. Anything but a context or None stays as it is."""
    if not path:
        return value
    if not isinstance(whole, Mapping | None):
        return whole
    context = dict(whole or {})
    context[path[0]] = nested(context.get(path[0]), path[1:], value)
    return context
