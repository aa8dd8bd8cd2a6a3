"""A field says what a model makes of a fact before any predicate sees it.

Fields of the types `string`, `integer`, `float`, `double`, `boolean` and `date` give kinds, `VALUES` and `RANGE`.
Ordinal values compare in their listed order, and a threshold on a `float` is rounded to 32 bits. Marks of a missing
value, `missingValueReplacement`, `outliers`, `asMissing` and `asValue` give conditions that accept the replaced facts
too, and `missingValueTreatment="returnInvalid"` gives `REQUIRED`. Under `invalidValueTreatment="returnInvalid"`, the
default, a scorer rejects a value that the dictionary rules out, while kbstore applies the rules and lists the value
in `unknown_values`.
"""

from dataclasses import replace
from functools import cached_property
from math import ceil, floor, inf

from kbstore.errors import InputError
from kbstore.formats.pmml.elements import choice, number, refusal, required, text
from kbstore.formats.pmml.logic import ALWAYS, NEVER, Formula, all_of, any_of, negation
from kbstore.formats.xml import Element
from kbstore.rules import Attribute, Condition, Interval, Kind, Value, in_range
from kbstore.rules.conditions import intervals_of
from kbstore.rules.intervals import union
from kbstore.rules.values import canonical, parse_number

_KINDS = {
    "string": Kind.SYMBOLIC,
    "integer": Kind.INTEGER,
    "float": Kind.NUMERIC,
    "double": Kind.NUMERIC,
    "boolean": Kind.BOOLEAN,
    "date": Kind.DATE,
}
_CLOSURES = ("closedClosed", "closedOpen", "openClosed", "openOpen")


class Field:
    """It joins an entry of the data dictionary with that of the mining schema."""

    def __init__(self, data: Element, mining: Element) -> None:
        self.name = required(data, "name")
        self.element, self._mining = data, mining
        self.optype = mining.get("optype") or data.get("optype")
        # The first versions of PMML have no types.
        self.type = data.get("dataType") or ("double" if self.optype == "continuous" else "string")
        self.kind = _KINDS.get(self.type, Kind.SYMBOLIC)
        self.is_required = mining.get("missingValueTreatment") == "returnInvalid"
        self.on_invalid = choice(
            mining, "invalidValueTreatment", ("returnInvalid", "asIs", "asMissing", "asValue")
        )

    def require_known_type(self) -> None:
        if self.type not in _KINDS:
            raise refusal(self.element, f"the dataType {self.type[:60]!r} of the field {self.name[:60]!r}")

    def value(self, written: str, element: Element) -> Value:
        """Read a value in the field's type. A threshold of a whole number may be a fraction."""
        if self.kind.is_text:
            return written
        plain = written.strip()
        try:
            if self.kind.is_number:
                return Kind.NUMERIC.parse(canonical(Kind.NUMERIC.parse(plain, self.name)), self.name)
            return self.kind.parse({"1": "true", "0": "false"}.get(plain, plain), self.name)
        except InputError as error:
            error.line = element.line
            raise

    @cached_property
    def values(self) -> tuple[Value, ...]:
        """These are the valid values that the dictionary lists, in its order."""
        return self._listed("valid")

    def _listed(self, role: str) -> tuple[Value, ...]:
        entries = [one for one in self.element.all("Value") if (one.get("property") or "valid") == role]
        if role != "valid" and not self.kind.is_text:  # A mark such as NA is no value of these kinds.
            entries = [one for one in entries if self.kind.is_number and _is_number(one.get("value"))]
        return tuple(self.value(required(one, "value"), one) for one in entries)

    @cached_property
    def _intervals(self) -> list[Interval]:
        found = []
        for one in self.element.all("Interval") if self.kind.is_number else ():
            closure = choice(one, "closure", _CLOSURES)
            low, high = number(one, "leftMargin"), number(one, "rightMargin")
            closed = closure.startswith("closed"), closure.endswith("Closed")
            found.append(Interval(-inf if low is None else low, inf if high is None else high, *closed))
        return found

    def _among(self, values: tuple[Value, ...]) -> Formula:
        return Condition(self.name, frozenset(values)) if values else NEVER

    @cached_property
    def _missing(self) -> Formula:
        return any_of(Condition(self.name, missing=True), self._among(self._listed("missing")))

    @cached_property
    def invalid(self) -> Formula:
        """It holds for the facts that the dictionary rules out."""
        valid = any_of(self._among(self.values), in_range(self.name, self._intervals))
        unlisted = negation(valid) if self.values or self._intervals else NEVER
        return all_of(any_of(unlisted, self._among(self._listed("invalid"))), negation(self._missing))

    @cached_property
    def _replacements(self) -> list[tuple[Formula, Value | None]]:
        """Each entry has some facts, and the value that stands for them, which is None if it is missing."""
        mining = self._mining
        written = text(mining, "missingValueReplacement")
        for_missing = None if written is None else self.value(written, mining)
        found = [(self._missing, for_missing)]
        if self.on_invalid == "asMissing":
            found.append((self.invalid, for_missing))
        elif self.on_invalid == "asValue":
            found.append((self.invalid, self.value(required(mining, "invalidValueReplacement"), mining)))
        outliers = choice(mining, "outliers", ("asIs", "asMissingValues", "asExtremeValues"))
        for sign, name in (("<", "lowValue"), (">", "highValue")):
            if outliers != "asIs" and self.kind.is_number and (end := number(mining, name)) is not None:
                beyond = in_range(self.name, [Interval.compared(sign, end)])
                facts = all_of(beyond, negation(self.invalid), negation(self._missing))
                found.append((facts, end if outliers == "asExtremeValues" else for_missing))
        return found

    @cached_property
    def _kept(self) -> Formula:
        return all_of(*(negation(facts) for facts, _ in self._replacements))

    @cached_property
    def unknown(self) -> Formula:
        """It holds for the facts that predicates see as missing."""
        return any_of(*(facts for facts, value in self._replacements if value is None))

    def passing(self, test: Condition) -> Formula:
        """Return the facts that pass a test, once missing, invalid and extreme ones have been replaced."""
        replaced = [facts for facts, v in self._replacements if v is not None and test.holds((v,))]
        kept = all_of(test, self._kept)
        return any_of(kept, *replaced) if replaced else kept

    def fitted(self, test: Condition) -> Condition:
        """Drop the parts of a test that hold no value of the field's kind, such as (2..3) of whole numbers."""
        if not self.kind.is_discrete:
            return test
        if test.intervals:
            spans = (self._whole(span) for span in test.intervals if not self.kind.is_empty(span))
            return in_range(self.name, spans, test.missing, self.kind)
        whole = frozenset(
            value for value in test.values if not isinstance(value, float) or value.is_integer()
        )
        return replace(test, values=whole)

    def _whole(self, span: Interval) -> Interval:
        """Move an end that is a fraction in to the nearest whole number, if the field takes no others."""
        low, high, low_closed, high_closed = span
        if self.kind.is_discrete and low % 1 > 0:
            low, low_closed = ceil(low), True
        if self.kind.is_discrete and high % 1 > 0:
            high, high_closed = floor(high), True
        return Interval(low, high, low_closed, high_closed)

    def can_pass(self, test: Condition, *, valid: bool) -> bool:
        """Say whether any fact of the field's kind passes, or with `valid`, any that the model answers."""
        facts = all_of(test, negation(self.invalid) if valid and self.refuses_some else ALWAYS)
        if not isinstance(facts, Condition):
            return False
        if self.kind.all_values:
            return facts.missing or any(facts.holds((value,)) for value in self.kind.all_values)
        return all_of(self.fitted(facts)) is not NEVER

    @property
    def refuses_some(self) -> bool:
        """Say whether there are values for which the model gives no answer."""
        return self.on_invalid == "returnInvalid" and self.invalid is not NEVER

    @property
    def attribute(self) -> Attribute:
        """The field is declared with the values that it is meant to take, the marks of a gap included."""
        attribute = Attribute(self.name, self.kind, required=self.is_required)
        marks = self._listed("missing")
        if self._intervals:
            listed = intervals_of(Condition(self.name, frozenset(self.values + marks)))
            if spans := union([*self._intervals, *listed]):
                span = spans[0]._replace(high=spans[-1].high, high_closed=spans[-1].high_closed)
                return replace(attribute, range=None if span == Interval() else self._whole(span))
        return replace(attribute, values=self.values and self.values + marks)


def _is_number(written: str) -> bool:
    return parse_number(written) is not None
