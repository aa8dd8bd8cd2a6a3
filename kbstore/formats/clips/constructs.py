"""Rules as CLIPS constructs. Each depends on its own rule alone, so that one can be replaced."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from kbstore.errors import InputError
from kbstore.formats.clips.runtime import RUNTIME
from kbstore.formats.decisions import Table, exporting, require_testable, tables
from kbstore.inference.policies import Hit
from kbstore.rules import Condition, Interval, Policy, Rule, RuleBase, Value
from kbstore.rules.conditions import is_negative
from kbstore.rules.values import canonical, in_order

# Below the host's own rules, which may still be asserting the facts of a case.
_RULE_SALIENCE = -1000
_SETTLING_SALIENCE = -1001


class Construct(NamedTuple):
    name: str
    source: str


def runtime(prefix: str, *more: str) -> list[str]:
    """The source of each construct that does not depend on the base."""
    return "\n\n".join([RUNTIME, *more]).replace("kb-", f"{prefix}-").split("\n\n")


def literal(value: Value | None) -> str:
    if isinstance(value, str):
        if "\b" in value:
            raise InputError(f"CLIPS would alter {value[:60]!r}, as it acts on a backspace")
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if value is None or isinstance(value, bool):
        return {None: "nil", True: "TRUE", False: "FALSE"}[value]
    if not isinstance(value, int | float):
        raise InputError(f"CLIPS has no dates, such as {value}")
    if abs(value) < 2**63:
        return canonical(value)
    if float(value) != value:
        raise InputError(f"the number {value} has more digits than CLIPS keeps")
    return repr(float(value))


def _symbol(text: str) -> str:
    """Different texts give different symbols, and none holds a delimiter."""
    return "".join(c if c.isalnum() or c in "-_." else f"%{ord(c):x}%" for c in text)


class Translator:
    """A rule's construct depends on the rule, its position, the attributes, and which of them are concluded."""

    def __init__(self, base: RuleBase, prefix: str) -> None:
        self._base = base
        self._prefix = prefix
        self._strata = tables(base)
        self._table = {o.name: table for stratum in self._strata for table in stratum for o in table.outputs}

    def rule(self, rule: Rule, position: int) -> Construct:
        with exporting(rule):
            patterns = [pattern for condition in rule.conditions for pattern in self._patterns(condition)]
            actions = []
            for table in dict.fromkeys(self._table[conclusion.attribute] for conclusion in rule.conclusions):
                hits = table.hits([(position, rule)])
                actions += [self._offer(table, hit, number) for number, hit in enumerate(hits)]
            # Where no policy can overrule a value, it is a fact at once. That is what lets cycles run.
            for conclusion in rule.conclusions:
                policy = self._table[conclusion.attribute].policy
                if not (policy.picks or policy.aggregates):
                    fact = self._fact(
                        conclusion.attribute, f"(value {literal(conclusion.value)}) (concluded TRUE)"
                    )
                    actions.append(f"(assert {fact})")
            patterns = [f"({self._prefix}-case (id ?case))", *dict.fromkeys(patterns)]
            return self._defrule(f"rule-{_symbol(rule.key)}", rule.note, _RULE_SALIENCE, patterns, actions)

    def control(self) -> Iterator[Construct]:
        """A rule for each stratum, which settles it once the one before is settled and no rule can fire."""
        after: list[str] = []
        for stratum in self._strata:
            first = stratum[0].outputs[0]
            with exporting(first):
                actions = [action for table in stratum for action in self._settling(table)]
                actions += ["(retract ?open)"] * (stratum is self._strata[-1])
                patterns = [f"?open <- ({self._prefix}-case (id ?case))", *after]
                after = [self._settled(first.name)]
            yield self._defrule(f"settle-{_symbol(first.name)}", "", _SETTLING_SALIENCE, patterns, actions)

    def _defrule(
        self, name: str, note: str, salience: int, patterns: list[str], actions: list[str]
    ) -> Construct:
        name = f"{self._prefix}-{name}"
        head = f"(defrule {name} {literal(note)}" if note else f"(defrule {name}"
        return Construct(
            name, "\n  ".join([head, f"(declare (salience {salience}))", *patterns, "=>", *actions]) + ")"
        )

    def _fact(self, name: str, slots: str = "") -> str:
        return f"({self._prefix}-fact (case ?case) (attribute {literal(name)}){slots and ' '}{slots})"

    def _settled(self, name: str) -> str:
        return f"({self._prefix}-result (case ?case) (attribute {literal(name)}))"

    def _patterns(self, condition: Condition) -> Iterator[str]:
        name = condition.attribute
        require_testable(self._base.attributes[name])
        if is_negative(condition) and name in self._table:
            yield self._settled(name)
        if condition.only_missing:
            yield f"(not {self._fact(name)})"
        elif condition.intervals:
            yield f"(exists {self._fact(name, _numeric([*map(_within, condition.intervals)]))})"
        elif condition.is_finite:
            yield f"(exists {self._fact(name, self._among(name, condition.values))})"
        else:
            yield f"(exists {self._fact(name)})"
            if condition.values:
                yield f"(not {self._fact(name, self._among(name, condition.values))})"

    def _among(self, name: str, values: frozenset[Value]) -> str:
        attribute, listed = self._base.attributes[name], in_order(values)
        if listed and not attribute.kind.is_number:
            return f"(value {'|'.join(map(literal, listed))})"
        # A pattern would tell 3 from 3.0.
        return _numeric([f"(= ?value {literal(value)})" for value in listed])

    def _offer(self, table: Table, hit: Hit, number: int) -> str:
        rank = table.rank(hit) if table.policy.picks or table.policy is Policy.OUTPUT_ORDER else ()
        if table.policy in (Policy.RULE_ORDER, Policy.OUTPUT_ORDER):
            rank = *rank, hit.slot, number
        slots: dict[str, Sequence[Value | None]] = {
            "decision": [table.outputs[0].name],
            "rule": [hit.rule.key],
            "row": [hit.row.get(output.name) for output in table.outputs],
            "rank": rank,
            "weight": [hit.weight] if table.policy is Policy.VOTE else [],
        }
        given = " ".join(
            f"({slot} {' '.join(map(literal, values))})" for slot, values in slots.items() if values
        )
        return f"(assert ({self._prefix}-hit (case ?case) {given}))"

    def _settling(self, table: Table) -> Iterator[str]:
        yield f"(bind ?winners ({self._prefix}-winners ?case {literal(table.outputs[0].name)} {table.policy}))"
        for column, output in enumerate(table.outputs, start=1):
            name, default = literal(output.name), literal(table.default(output))
            yield f"({self._prefix}-conclude ?case {name} {table.policy} ?winners {column} {default})"


def _numeric(tests: list[str]) -> str:
    test = tests[0] if len(tests) == 1 else f"(or {' '.join(tests or ['FALSE FALSE'])})"
    return f"(value ?value&:(numberp ?value)&:{test})"


def _within(interval: Interval) -> str:
    ends = [
        (">" + "=" * interval.low_closed, interval.low),
        ("<" + "=" * interval.high_closed, interval.high),
    ]
    tests = [f"({sign} ?value {literal(end)})" for sign, end in ends if abs(end) != inf]
    return tests[0] if len(tests) == 1 else f"(and {' '.join(tests)})"
