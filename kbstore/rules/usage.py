"""Counts of how rules use attributes, which an edit can update without reading the other rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from kbstore.rules.conditions import is_negative
from kbstore.rules.formulas import Computed, Formula
from kbstore.rules.rule import Rule
from kbstore.rules.values import Quoted, Value, is_number

TRUTHS = frozenset({"true", "false"})
"""These are words, which also count under the form "truth"."""


@dataclass(frozen=True)
class Usage:
    tested: Counter[str] = field(default_factory=Counter)
    concluded: Counter[str] = field(default_factory=Counter)
    forms: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By attribute and form: "range", a kind of range such as "date range", or what `form_of` gives."""
    links: Counter[tuple[str, str, bool]] = field(default_factory=Counter)
    """By tested attribute, concluded attribute, and whether the test is negative."""
    formulas: Counter[tuple[str, Formula]] = field(default_factory=Counter)
    """By the attribute that gets an expression's value, be it computed or concluded, and that expression."""

    @classmethod
    def of(cls, rules: Sequence[Rule]) -> "Usage":
        usage = cls()
        # Rules share their condition objects, so each is looked at once.
        conditions = {id(c): c for rule in rules for c in rule.conditions}
        pairs = Counter((id(c), o.attribute) for r in rules for o in r.conclusions for c in r.conditions)
        for (identity, output), count in pairs.items():
            condition = conditions[identity]
            name = condition.attribute
            usage.tested[name] += count
            usage.links[name, output, is_negative(condition)] += count
            if isinstance(name, Computed):
                usage.formulas[name, name.formula] += count
            if condition.intervals:
                usage.forms[name, "range"] += count
                usage.forms[name, f"{condition.kind.undeclared} range"] += count
            for value in condition.values:
                usage._count(name, value, count)
        outputs = Counter((o.attribute, type(o.value), o.value) for r in rules for o in r.conclusions)
        for (name, _, value), count in outputs.items():
            usage.concluded[name] += count
            if isinstance(value, Formula):
                usage.formulas[name, value] += count
            else:
                usage._count(name, value, count)
        return usage

    def _count(self, name: str, value: Value, count: int) -> None:
        self.forms[name, form_of(value)] += count
        if value in TRUTHS:
            self.forms[name, "truth"] += count

    def changed(self, removed: Sequence[Rule] = (), added: Sequence[Rule] = ()) -> "Usage":
        less, more = Usage.of(removed), Usage.of(added)
        return Usage(
            self.tested - less.tested + more.tested,
            self.concluded - less.concluded + more.concluded,
            self.forms - less.forms + more.forms,
            self.links - less.links + more.links,
            self.formulas - less.formulas + more.formulas,
        )


def form_of(value: Value) -> str:
    """What a value says about its attribute's kind."""
    if isinstance(value, bool):
        return "bool"
    if not is_number(value):
        return "word"
    return "quoted number" if isinstance(value, Quoted) else "number"
