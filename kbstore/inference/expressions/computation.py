"""A computation evaluates the expressions of one case, each at most once and only when it is needed."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from decimal import Context, Decimal
from typing import Any

from kbstore.errors import InputError
from kbstore.inference.decisions import Standing
from kbstore.inference.expressions.plan import Plan
from kbstore.inference.facts import Facts, Values
from kbstore.inference.policies import Decision, Hit, exact_sum
from kbstore.rules import Attribute, Kind, Policy, RuleBase, Value
from kbstore.rules.boxes import NOTHING, Boxed, boxed, held, opened
from kbstore.rules.formulas import NULL, Computed, Formula
from kbstore.rules.sources import Source

_DIGITS = Context(34)

Causes = tuple[Formula, ...]
"""These are the opaque expressions on which something depends."""


class Blocked(Boxed):
    """This stands for a value that cannot be known, because of opaque expressions."""

    causes: Causes


class _Unsupported(Exception):
    """An expression has reached an attribute whose value cannot be known."""


class Computation:
    """Chaining fills in `values`, `conflicts`, `fired` and `unsupported` before an expression reads them."""

    def __init__(
        self,
        base: RuleBase,
        plan: Plan,
        decisions: Mapping[str, Decision],
        facts: Facts,
        now: datetime | None,
    ) -> None:
        self.base, self.plan, self.facts, self._now = base, plan, facts, now
        self.values: dict[str, Values] = {}
        self.conflicts: list[str] = []
        self.fired = 0
        self.unsupported: dict[str, Causes] = {}
        self.void: dict[str, str] = {}
        """These outputs are undecided, each because an attribute has a value outside those declared."""
        self.has_blocked = False
        """This says whether any expression so far could not be evaluated."""
        self.decisions = dict(decisions)
        for decision in {decisions[name] for name in plan.concluding}:
            self.decisions.update(dict.fromkeys(decision.attributes, ComputedDecision(decision, self)))
        self._results: dict[Formula, tuple[Any, tuple[str, ...]]] = {}
        self._reading: dict[str, None] = {}

    def value(self, formula: Formula, attribute: Attribute) -> Value:
        """Evaluate an expression for an attribute. Null is `NOTHING`, and what cannot be known is `Blocked`."""
        result = self._result(formula)[0]
        try:
            return result if isinstance(result, Blocked) else fitted(result, attribute, self.base.is_nested)
        except InputError as error:
            error.cause = f"in {formula[:80]}: {error.cause}"
            raise

    def tested(self, name: Computed) -> Value:
        return self.value(name.formula, self.base.attributes[name])

    def known(self, name: Computed) -> Values:
        """Return the values of a computed attribute, as rules test them."""
        return (value,) if is_value(value := self.tested(name)) else ()

    def read(self, formula: Formula) -> tuple[str, ...]:
        """Return the attributes that went into an expression's value, in the order in which it read them."""
        return self._result(formula)[1]

    def causes(self, formula: Formula) -> Causes:
        result = self._result(formula)[0]
        return result.causes if isinstance(result, Blocked) else ()

    def _result(self, formula: Formula) -> tuple[Any, tuple[str, ...]]:
        if formula not in self._results:
            self._reading = {}
            try:
                if formula.opaque:
                    raise _Unsupported(formula)
                names = _Names(self, self.plan.sources[formula])
                result = formula.expression.evaluate(names, now=self._now, exact=True)
            except _Unsupported as unsupported:
                result = Blocked(formula)
                result.causes = unsupported.args
            except InputError as error:
                # In DMN, one decision that cannot be worked out leaves the others standing.
                if not (self.base.is_exact and isinstance(error, self.plan.out_of_range)):
                    error.cause = f"in {formula[:80]}: {error.cause}"
                    raise
                result = Blocked(formula)
                result.causes = (formula,)
            self.has_blocked |= isinstance(result, Blocked)
            self._results[formula] = result, tuple(self._reading)
        return self._results[formula]

    def read_as(self, name: str) -> Any:
        """Return what an expression gets for one attribute."""
        return self.look_up(name, Source((name,)))

    def look_up(self, name: str, source: Source) -> Any:
        reading = self._reading
        reading.update(dict.fromkeys(source.attributes))
        if causes := [cause for each in source.attributes for cause in self.unsupported.get(each, ())]:
            raise _Unsupported(*dict.fromkeys(causes))
        if not self.void.keys().isdisjoint(source.attributes):
            return None
        state = self.facts, self.values, self.conflicts, self.fired
        value = Standing(self.base.attributes, self.decisions, *state, opened).of(name, source)
        self._reading = reading  # Listing a table's rows may have evaluated other expressions.
        return value


class _Names(Mapping[str, Any]):
    """An expression gets each fact when it asks, so a branch that it does not take depends on nothing."""

    def __init__(self, computation: Computation, sources: Mapping[str, Source]) -> None:
        self._computation, self._sources = computation, sources

    def __getitem__(self, name: str) -> Any:
        if (value := self._computation.look_up(name, self._sources[name])) is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._sources)

    def __len__(self) -> int:
        return len(self._sources)


def is_value(value: Value) -> bool:
    return value is not NOTHING and not isinstance(value, Blocked)


def fitted(result: Any, attribute: Attribute, is_nested: bool) -> Value:
    """Hold a result as the attribute's kind does. As in DMN, one that does not fit a declared kind is null."""
    kind, is_loose = attribute.kind, attribute.inferred or is_nested
    if not (is_loose or kind is Kind.ANY) and isinstance(result, list) and len(result) == 1:
        result = result[0]
    if isinstance(result, str | bool | date) and not isinstance(result, datetime) and kind.has(result):
        return result
    value = held(result)
    if kind is Kind.ANY or value is NOTHING or attribute.policy is Policy.COUNT:
        return value
    if isinstance(result, Decimal) and kind.is_number and _parses(kind, value):
        return value
    # A guessed kind must not lose a value. In a box, it equals nothing that a rule names.
    return boxed(result) if is_loose and not attribute.policy.aggregates else NOTHING


def _parses(kind: Kind, value: Value) -> bool:
    try:
        kind.parse(value, "")
    except InputError:
        return False
    return True


class ComputedDecision(Decision):
    """This is a decision for one case, whose hits hold the values of their expressions."""

    def __init__(self, decision: Decision, computation: Computation) -> None:
        vars(self).update(vars(decision))
        self._computation = computation
        if self.policy.aggregates:
            self.is_ranked = False  # A null has no rank.
        self._unread = float("inf")  # Ranks may depend on the case, so none are kept.

    def hits(self, rules: int) -> list[Hit]:
        hits = super().hits(rules)
        for row in (hit.row for hit in hits):
            for name, value in list(row.items()):
                if value == NULL and self.policy.aggregates:
                    del row[name]
                elif isinstance(value, Formula):
                    row[name] = self._computation.value(value, self.attributes[name])
        return hits

    def settle(self, rules: int, given: Facts) -> tuple[dict[str, Values], list[str]]:
        settled, conflicts = self.contest(rules, given)
        kept = {name: real for name, values in settled.items() if (real := tuple(filter(is_value, values)))}
        return kept, conflicts

    def contest(self, rules: int, given: Facts) -> tuple[dict[str, Values], list[str]]:
        """Settle as any decision does, with null and the unknowable as values like the others."""
        return super().settle(rules, given)

    def _combined(self, name: str, offered: list[Any], given: Values) -> Values:
        if given:
            offered = [value for value in offered if value is not NOTHING]
        elif self.policy in (Policy.SUM, Policy.MIN, Policy.MAX):
            # A total with an unknown term is unknown.
            if unknown := [value for value in offered if not is_value(value)]:
                return (max(unknown, key=lambda value: isinstance(value, Blocked)),)
            if self.policy is Policy.SUM:
                total = exact_sum(map(opened, offered))
                return (held(_DIGITS.divide(total.numerator, total.denominator)),)
        return super()._combined(name, offered, given)
