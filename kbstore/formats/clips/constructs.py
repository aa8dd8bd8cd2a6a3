"""Rules as CLIPS constructs. Each depends on its own rule alone, so that one can be replaced."""

from collections.abc import Iterator, Sequence
from datetime import date
from math import inf
from typing import NamedTuple

from kbstore.errors import InputError
from kbstore.formats.clips.arithmetic import FUNCTIONS, PATTERNS
from kbstore.formats.clips.runtime import RUNTIME
from kbstore.formats.decisions import Table, exporting, tables
from kbstore.formats.engines.expressions import Dialect, Expressions
from kbstore.formats.engines.rows import offered, require_plain
from kbstore.formats.engines.waits import Wait, waits
from kbstore.inference.expressions.plan import formula_of
from kbstore.inference.policies import Hit
from kbstore.rules import Computed, Condition, Formula, Interval, Kind, Policy, Rule, RuleBase, Value
from kbstore.rules.conditions import is_negative
from kbstore.rules.values import canonical, in_order

# Below the host's own rules, which may still be asserting the facts of a case.
_WAITING_SALIENCE = -1000
_RULE_SALIENCE = -1001
_SETTLING_SALIENCE = -1002


class Construct(NamedTuple):
    name: str
    source: str


def runtime(prefix: str, *more: str) -> list[str]:
    """The source of each construct that does not depend on the base."""
    return "\n\n".join([RUNTIME, FUNCTIONS, *more]).replace("kb-", f"{prefix}-").split("\n\n")


def literal(value: Value | None) -> str:
    if isinstance(value, str):
        if "\b" in value:
            raise InputError(f"CLIPS would alter {value[:60]!r}, as it acts on a backspace")
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if value is None or isinstance(value, bool):
        return {None: "nil", True: "TRUE", False: "FALSE"}[value]
    if isinstance(value, date):
        return f'"{value}"'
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
        patterns = {name: pattern.replace("kb-", f"{prefix}-") for name, pattern in PATTERNS.items()}
        self._expressions = Expressions(
            base, Dialect("CLIPS", patterns, literal, lambda a: f"({prefix}-value ?case {literal(a.name)})")
        )

    def rule(self, rule: Rule, position: int) -> Construct:
        with exporting(rule):
            require_plain(self._base, rule)
            plain = [condition for condition in rule.conditions if not formula_of(condition)]
            patterns = [pattern for condition in plain for pattern in self._patterns(condition)]
            read = [name for part in rule.parts if (f := formula_of(part)) for name in self._base.reads[f]]
            patterns += [self._settled(name) for name in read if name in self._table]
            decided = dict.fromkeys(self._table[conclusion.attribute] for conclusion in rule.conclusions)
            actions = [action for table in decided for action in self._actions(table, rule, position)]
            # A pattern would compute as the case is asserted, before the host's rules have supplied facts.
            actions = [action for condition in rule.conditions for action in self._guard(condition)] + actions
            patterns = [f"({self._prefix}-case (id ?case))", *dict.fromkeys(patterns)]
            return self._defrule(f"rule-{_symbol(rule.key)}", rule.note, _RULE_SALIENCE, patterns, actions)

    def control(self) -> Iterator[Construct]:
        """A rule for each stratum, which settles it once the one before is settled and no rule can fire."""
        yield from map(self._waiting, waits(self._base))
        after: list[str] = []
        for stratum in self._strata:
            first = stratum[0].outputs[0]
            with exporting(first):
                actions = [action for table in stratum for action in self._settling(table)]
                actions += ["(retract ?open)"] * (stratum is self._strata[-1])
                patterns = [f"?open <- ({self._prefix}-case (id ?case))", *after]
                after = [self._settled(first.name)]
            yield self._defrule(f"settle-{_symbol(first.name)}", "", _SETTLING_SALIENCE, patterns, actions)

    def _waiting(self, wait: Wait) -> Construct:
        def mark(name: str) -> str:
            return f"({self._prefix}-withheld (case ?case) (attribute {literal(name)}))"

        causes = [f"(not {self._fact(name)})" for name in wait.required]
        causes += [f"(and {mark(name)} (not {self._fact(name)}))" for name in wait.earlier]
        patterns = [f"({self._prefix}-case (id ?case))", f"(or {' '.join(causes)})"]
        actions = [f"(assert {mark(name)})" for name in wait.outputs]
        return self._defrule(
            f"settle-%wait-{_symbol(wait.outputs[0])}", "", _WAITING_SALIENCE, patterns, actions
        )

    def _actions(self, table: Table, rule: Rule, position: int) -> list[str]:
        actions = [
            self._offer(table, hit, number) for number, hit in enumerate(table.hits([(position, rule)]))
        ]
        # Where no policy can overrule a value, it is a fact at once. That is what lets cycles run.
        for conclusion in () if table.policy.picks or table.policy.aggregates else rule.conclusions:
            if self._table[conclusion.attribute] is table and not formula_of(conclusion):
                slots = f"(value {literal(conclusion.value)}) (concluded TRUE)"
                actions.append(f"(assert {self._fact(conclusion.attribute, slots)})")
        if not self._base.required:
            return actions
        is_withheld = f"({self._prefix}-is-withheld ?case {literal(table.outputs[0].name)})"
        return [f"(if (not {is_withheld}) then {' '.join(actions)})"]

    def _guard(self, condition: Condition) -> Iterator[str]:
        """Yield the actions that leave a rule if it fails a test on an expression."""
        if not isinstance(name := condition.attribute, Computed):
            return
        yield f"(bind ?value {self._expressions.text(name.formula, self._base.attributes[name])})"
        tests = [f"({self._prefix}-equal ?value {literal(value)})" for value in in_order(condition.values)]
        test = _any(tests + [_within(interval, condition.kind) for interval in condition.intervals])
        test = f"(not {test})" if condition.negated else test
        yield f"(if (not (if (eq ?value nil) then {literal(condition.missing)} else {test})) then (return))"

    def _value(self, output: str, value: Value | None) -> str:
        if not isinstance(value, Formula):
            return literal(value)
        return f"({self._prefix}-offer {self._expressions.text(value, self._base.attributes[output])})"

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
        if is_negative(condition) and name in self._table:
            yield self._settled(name)
        if condition.only_missing:
            yield f"(not {self._fact(name)})"
        elif not condition.negated:
            spans = [_within(interval, condition.kind) for interval in condition.intervals]
            slots = _passing(spans, condition.kind) if spans else self._among(name, condition.values)
            passing = self._fact(name, slots)
            yield (
                f"(not (and {self._fact(name)} (not {passing})))"
                if condition.missing
                else f"(exists {passing})"
            )
        else:
            if not condition.missing:
                yield f"(exists {self._fact(name)})"
            if condition.values:
                yield f"(not {self._fact(name, self._among(name, condition.values))})"

    def _among(self, name: str, values: frozenset[Value]) -> str:
        attribute, listed = self._base.attributes[name], in_order(values)
        if listed and not attribute.kind.is_number:
            return f"(value {'|'.join(map(literal, listed))})"
        # A pattern would tell 3 from 3.0.
        return _passing([f"(= ?value {literal(value)})" for value in listed], Kind.NUMERIC)

    def _offer(self, table: Table, hit: Hit, number: int) -> str:
        row = [self._value(output.name, offered(table, hit).get(output.name)) for output in table.outputs]
        rank = table.rank(hit) if table.policy.picks or table.policy is Policy.OUTPUT_ORDER else ()
        if table.policy in (Policy.RULE_ORDER, Policy.OUTPUT_ORDER):
            rank = *rank, hit.slot, number
        slots: dict[str, Sequence[Value | None]] = {
            "decision": [table.outputs[0].name],
            "rule": [hit.rule.key],
            "rank": rank,
            "weight": [hit.weight] if table.policy is Policy.VOTE else [],
        }
        given = " ".join(
            f"({slot} {' '.join(map(literal, values))})" for slot, values in slots.items() if values
        )
        return f"(assert ({self._prefix}-hit (case ?case) {given} (row {' '.join(row)})))"

    def _settling(self, table: Table) -> Iterator[str]:
        yield f"(bind ?winners ({self._prefix}-winners ?case {literal(table.outputs[0].name)} {table.policy}))"
        for column, output in enumerate(table.outputs, start=1):
            name, default = literal(output.name), literal(table.default(output))
            yield f"({self._prefix}-conclude ?case {name} {table.policy} ?winners {column} {default})"


def _any(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"(or {' '.join(tests or ['FALSE FALSE'])})"


def _passing(tests: list[str], kind: Kind) -> str:
    return f"(value ?value&:({'numberp' if kind.is_number else 'stringp'} ?value)&:{_any(tests)})"


def _within(interval: Interval, kind: Kind) -> str:
    ends = [
        (">" + "=" * interval.low_closed, interval.low),
        ("<" + "=" * interval.high_closed, interval.high),
    ]
    pattern = "({} ?value {})" if kind.is_number else "({} (str-compare ?value {}) 0)"
    tests = [pattern.format(sign, literal(kind.value_at(end))) for sign, end in ends if abs(end) != inf]
    return tests[0] if len(tests) == 1 else f"(and {' '.join(tests)})"
