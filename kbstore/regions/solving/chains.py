"""This module says what the base itself asks of a variable: its declaration, or a rule that concludes it."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cache

from kbstore.feel.syntax.tree import Call, Literal, Name, Node
from kbstore.regions.solving.goals import ALWAYS, NEVER, TRUE, Atom, Bound, Goals, Is, either, every, terms_of
from kbstore.regions.solving.names import Names, literal, variables
from kbstore.regions.solving.translation import Translation
from kbstore.rules import Attribute, Computed, Condition, Formula, Kind, Policy, Rule, Value, in_range
from kbstore.rules.formulas import NULL

Subject = str | Is
"""It is an attribute, or a claim that one with several values has a certain one."""


class Chains:
    """Unless it `follows` them, a concluded attribute may have any value."""

    def __init__(self, names: Names, translation: Translation, follows: bool) -> None:
        self._names, self._base, self._translation = names, names.base, translation
        self._follows = follows
        self._offers: dict[str, list[tuple[Rule, Value]]] = defaultdict(list)
        for rule in self._base if follows else ():
            for conclusion in rule.conclusions:
                self._offers[conclusion.attribute].append((rule, conclusion.value))
        orders = {rule.key: (rule.signature, rule.key) for rule in self._base if follows}
        for name, offers in self._offers.items():
            if self._base.attributes[name].policy is not Policy.FIRST:
                offers.sort(key=lambda offer: orders[offer[0].key])
        self.subjects, self.goals = cache(self._subjects), cache(self._goals)

    def unbeaten(self, rule: Rule, name: str) -> Goals:
        """Return what keeps the rules that outrank one from firing."""
        policy, offers = self._base.attributes[name].policy, self._offers[name]
        better: Iterable[Rule] = ()
        if policy is Policy.FIRST:
            better = [other for other, _ in offers[: [other.key for other, _ in offers].index(rule.key)]]
        elif policy is Policy.PRIORITY:
            better = [other for other, _ in offers if (other.priority or 0) > (rule.priority or 0)]
        elif policy is Policy.PREFERENCE and not self._base.attributes[name].group:
            order = self._base.attributes[name].values
            own = min((order.index(v) for r, v in offers if r.key == rule.key and v in order), default=0)
            better = [other for other, value in offers if value in order[:own]]
        return every(map(self._translation.fails, better))

    def _subjects(self, atom: Atom) -> list[Subject]:
        found: list[Subject] = [
            owner for term in terms_of(atom) for name in variables(term) if (owner := self._names.owner(name))
        ]
        return [*found, atom] if isinstance(atom, Is) and isinstance(atom.term, Call) else found

    def _goals(self, subject: Subject) -> Goals:
        if isinstance(subject, Is):
            return self._membership(subject)
        attribute = self._base.attributes[subject]
        if subject not in self._base.usage.concluded:
            return self._declared(attribute)
        if not self._follows or self._names.is_several(subject):
            return ALWAYS
        if attribute.policy in (Policy.SUM, Policy.COUNT):
            return self._total(attribute)
        offers, translation = self._offers[subject], self._translation
        options = [
            translation.fires(rule) + self._takes(subject, value) + self.unbeaten(rule, subject)
            for rule, value in offers
        ]
        return either([*options, self._unconcluded(attribute, offers)])

    def _declared(self, attribute: Attribute) -> Goals:
        name, test = attribute.name, self._translation.test
        if attribute.many or isinstance(name, Computed):
            return ALWAYS
        optional = not attribute.required and attribute.default is None
        if attribute.values:
            return test(Condition(name, frozenset(attribute.values), missing=optional), True)
        if spans := attribute.bands or ((attribute.range,) if attribute.range else ()):
            return test(in_range(name, spans, optional, attribute.kind), True)
        return ALWAYS if optional else self._translation.known(Name(name))

    def _unconcluded(self, attribute: Attribute, offers: list[tuple[Rule, Value]]) -> Goals:
        fallback = self._translation.compare(Name(attribute.name), "=", literal(attribute.default))
        if attribute.group:  # A row that leaves it blank may have won.
            return fallback
        return fallback + every(self._translation.fails(rule) for rule, _ in offers)

    def _takes(self, name: str, value: Value) -> Goals:
        term, translation = self._names.offered(value), self._translation
        if self._names.kind(Name(name)) is not Kind.BOOLEAN or not isinstance(value, Formula):
            return translation.compare(Name(name), "=", term)
        truths = [
            translation.gives(Name(name), each) + translation.gives(term, each) for each in (True, False)
        ]
        return either([*truths, translation.null(Name(name)) + translation.null(term)])

    def _total(self, attribute: Attribute) -> Goals:
        """Each rule adds a variable of its own, which is 0 unless it fires."""
        if not attribute.kind.is_number:
            return ALWAYS
        translation, total = self._translation, Name(attribute.name)
        parts: dict[Node | None, Fraction] = {total: Fraction(-1)}
        goals: list[Goals] = []
        offers = [(rule, value) for rule, value in self._offers[attribute.name] if value != NULL]
        unknown: list[Goals] = []
        for number, (rule, value) in enumerate(offers):
            part = Name(f"{attribute.name} #{number}")
            parts[part] = Fraction(1)
            amount = Literal(Decimal(1)) if attribute.policy is Policy.COUNT else self._names.offered(value)
            adds = translation.fires(rule) + translation.compare(part, "=", amount)
            unknown.append(translation.fires(rule) + translation.null(amount) + translation.null(total))
            goals.append(either([adds, (*translation.fails(rule), Bound({part: Fraction(1)}, "="))]))
        summed = (Bound(parts, "="), *every(goals))
        if attribute.policy is Policy.COUNT and attribute.default is None:
            return summed
        summed += either(translation.fires(rule) for rule, _ in offers)
        return either([summed, *unknown, self._unconcluded(attribute, offers)])

    def _membership(self, claim: Is) -> Goals:
        match claim.term:
            case Call(Name("list contains"), (Name(name), Literal() as item)) if claim.value == TRUE and (
                self._follows and self._names.is_several(name) and name in self._base.usage.concluded
            ):
                translation, offers = self._translation, self._offers[name]
                if not claim.holds:
                    return every(
                        translation.fails(rule)
                        for rule, value in offers
                        if self._names.offered(value) == item
                    )
                options = [
                    translation.fires(rule) + translation.compare(self._names.offered(value), "=", item)
                    for rule, value in offers
                ]
                return either(
                    [*options, ALWAYS if literal(self._base.attributes[name].default) == item else NEVER]
                )
        return ALWAYS
