"""A plan is what can be known about the expressions of a base before any case comes."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, time
from typing import Any

from kbstore.errors import InputError
from kbstore.inference.decisions import nested
from kbstore.inference.expressions.nesting import picked
from kbstore.inference.index import Index
from kbstore.rules import Conclusion, Condition, Kind
from kbstore.rules.boxes import Boxed, opened, understood
from kbstore.rules.formulas import Computed, Formula
from kbstore.rules.sources import Sources, prefixes


class Plan:
    def __init__(self, index: Index) -> None:
        from kbstore import feel

        self.from_python, self.to_python = feel.from_python, feel.to_python
        self.out_of_range = feel.OutOfRangeError
        self.programs: dict[int, Any] = {}
        """Each scope that has answered a case has its program here, under its identity."""
        self._base = base = index.base
        self._sources = Sources(base.attributes)
        self.sources = {formula: self._sources.of(formula) for formula in base.reads}
        self._roots = {root for each in self.sources.values() for root in each}
        self.reads_clock = any(formula.expression.reads.clock for formula in base.reads)
        self.concluding: dict[str, dict[Formula, int]] = {}
        """An attribute has the formulas that conclude it, each with its rules."""
        for name in {name for name, _ in base.usage.formulas if not isinstance(name, Computed)}:
            offered = index.offered(name, index.live)
            self.concluding[name] = {v: rules for v, rules in offered.items() if isinstance(v, Formula)}
        self.tested = {name.formula: index.testing(name) for name in base.computed}
        """The formula of each computed attribute has the rules that test it."""
        self.reading = dict.fromkeys(base.read, 0)
        """An attribute has the rules whose expressions name it."""
        for users in (self.tested, *self.concluding.values()):
            for formula, rules in users.items():
                for name in base.reads[formula]:
                    self.reading[name] |= rules

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"programs": {}}

    def names_read(self, formula: Formula) -> set[str] | None:
        """Return the attributes that an expression reads, if each of its paths leads through just one of them.

        Otherwise it needs a value to be put together, or it is opaque, or it makes a function that reads facts later.
        """
        from kbstore.feel import tree

        expression, sources = formula.expression, self.sources[formula]
        names = {name for source in sources.values() for name in source.attributes}
        if (
            formula.opaque
            or any(source.is_group for source in sources.values())
            or any(prefix in names for name in names for prefix in prefixes(name)[1:])
            or any(isinstance(node, tree.Lambda) for node, _ in tree.walk(expression.tree))
        ):
            return None
        for path in (*expression.reads.paths, *((name,) for name in expression.reads.filter_names)):
            starts = (".".join(path[: length + 1]) for length in range(len(path)))
            if path[0] in sources and (names.isdisjoint(starts) or any("." in name for name in path[1:])):
                return None
        return names

    def read_by(self, parts: Iterable[Condition | Conclusion]) -> set[str]:
        """Return the attributes that the expressions in these parts of a rule name."""
        return {name for part in parts if (formula := formula_of(part)) for name in self._base.reads[formula]}

    def spread(self, facts: Mapping[str, Any]) -> dict[str, Any]:
        """Give each attribute its part of the facts, whether they come nested or under dotted names."""
        if self._base.is_nested:
            return picked(self._base, facts)
        attributes, below = self._base.attributes, self._sources.below
        case = dict(facts)
        for name, value in facts.items():
            if name in below and (name in attributes or prefixes(name)[-1] in self._roots):
                whole = _whole(value)
                if not isinstance(whole, str | int | float):
                    parts = {part: _part(whole, part[len(name) + 1 :]) for part in below[name]}
                    case = {**parts, **case}
                    if name not in attributes:
                        del case[name]
            elif isinstance(name, str) and name not in attributes:
                owner = next((prefix for prefix in prefixes(name) if prefix in attributes), None)
                if owner and attributes[owner].kind is Kind.ANY:
                    path = name[len(owner) + 1 :].split(".")
                    part = (
                        understood(value) if isinstance(value, str) and attributes[owner].inferred else value
                    )
                    case[owner] = nested(_whole(case.get(owner)), path, part)
                    del case[name]
        return case


def formula_of(part: Condition | Conclusion) -> Formula | None:
    """Return the expression that a condition tests or a conclusion gives, if there is one."""
    if isinstance(part, Conclusion):
        return part.value if isinstance(part.value, Formula) else None
    return part.attribute.formula if isinstance(part.attribute, Computed) else None


def _whole(value: Any) -> Any:
    if isinstance(value, tuple) and len(value) < 2:  # It has been read already.
        value = value[0] if value else None
    return understood(value) if isinstance(value, str) and not isinstance(value, Boxed) else opened(value)


def _part(whole: Any, path: str) -> Any:
    if whole is None:
        return None
    if isinstance(whole, Mapping):
        first, _, rest = path.partition(".")
        return whole.get(path) if path in whole or not rest else _part(whole.get(first), rest)
    from kbstore import feel

    # A path also leads through each item of a list, and to the parts of a date.
    node: feel.tree.Node = feel.tree.Name("whole")
    for name in path.split("."):
        node = feel.tree.Path(node, name)
    return feel.Expression(node).evaluate({"whole": whole}, exact=True)


def clock(now: date | None) -> datetime:
    """Return the moment that a caller means, by default this one. A date stands for its midnight."""
    if now is None:
        return datetime.now().astimezone()
    if not isinstance(now, date):
        raise InputError(f"now must be a date or a datetime, not {now!r}")
    return now if isinstance(now, datetime) else datetime.combine(now, time())


def moment(given: Any) -> datetime | None:
    """Read a clock from a date, a datetime or ISO text."""
    if isinstance(given, str):
        try:
            return datetime.fromisoformat(given.strip())
        except ValueError:
            raise InputError(f"now must be a moment such as 2026-03-01T09:00, not {given[:60]!r}") from None
    when: date | None = given
    return None if when is None else clock(when)
