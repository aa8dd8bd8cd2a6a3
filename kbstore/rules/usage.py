"""Counts of how rules use attributes, which an edit can update without reading the other rules."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from kbstore.rules.conditions import Condition, is_negative
from kbstore.rules.formulas import Computed, Formula
from kbstore.rules.kinds import Kind
from kbstore.rules.rule import Conclusion, Rule
from kbstore.rules.values import Quoted, Value, is_number

_Part = TypeVar("_Part", Condition, Conclusion)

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
        tests: defaultdict[str, list[Condition]] = defaultdict(list)
        results: list[Conclusion] = []
        for rule in rules:
            results += rule.conclusions
            for result in rule.conclusions:
                tests[result.attribute] += rule.conditions
        # Attributes are listed in the order in which they first appear.
        for name in dict.fromkeys([c.attribute for r in rules if r.conclusions for c in r.conditions]):
            usage.tested[name] = 0
            if isinstance(name, Computed):
                usage.formulas[name, name.formula] = 0
        for output, conditions in tests.items():
            # Ranges are seldom equal, but where they end makes no difference here.
            ranges = Counter([(c.attribute, c.missing, c.kind) for c in conditions if c.intervals])
            for (name, missing, kind), count in ranges.items():
                usage._count_range(name, missing, kind, output, count)
            for condition, count in _tally([c for c in conditions if not c.intervals]):
                usage.count_test(condition, output, count)
        for result, count in _tally(results):
            usage.count_result(result, count)
        return usage

    def count_test(self, test: Condition, output: str, count: int) -> None:
        """Count in so many conclusions about an output that follow from a condition."""
        if test.intervals:
            self._count_range(test.attribute, test.missing, test.kind, output, count)
            return
        self._link(test.attribute, output, is_negative(test), count)
        for value in test.values:
            self._count(test.attribute, value, count)

    def count_result(self, result: Conclusion, count: int) -> None:
        self.concluded[result.attribute] += count
        if isinstance(result.value, Formula):
            self.formulas[result.attribute, result.value] += count
        else:
            self._count(result.attribute, result.value, count)

    def _count_range(self, name: str, missing: bool, kind: Kind, output: str, count: int) -> None:
        self._link(name, output, missing, count)
        self.forms[name, "range"] += count
        self.forms[name, f"{kind.undeclared} range"] += count

    def _link(self, name: str, output: str, negative: bool, count: int) -> None:
        self.tested[name] += count
        self.links[name, output, negative] += count
        if isinstance(name, Computed):
            self.formulas[name, name.formula] += count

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


def _tally(parts: list[_Part]) -> Iterable[tuple[_Part, int]]:
    """Rules share their parts, so each object is looked at once."""
    identities = list(map(id, parts))
    return zip(dict(zip(identities, parts, strict=True)).values(), Counter(identities).values(), strict=True)


def form_of(value: Value) -> str:
    """What a value says about its attribute's kind."""
    if isinstance(value, bool):
        return "bool"
    if not is_number(value):
        return "word"
    return "quoted number" if isinstance(value, Quoted) else "number"
