"""A row is what follows from the rules that win a decision. It is worked out when they first do."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from kbstore.errors import InputError
from kbstore.generating import Script
from kbstore.inference.bitsets import slots_of
from kbstore.inference.computing.program.ports import Port, Unforeseen, new_script
from kbstore.inference.expressions.plan import Plan
from kbstore.inference.facts import Values
from kbstore.inference.policies import Decision
from kbstore.rules import Formula, Policy, Value
from kbstore.rules.boxes import opened
from kbstore.rules.formulas import NULL
from kbstore.rules.values import in_order

MOST_ROWS = 4096
"""A decision keeps no more rows than this, as each may hold a mask of all the rules."""


class Task:
    """A task evaluates an expression, in a step's own lines or in a function that is compiled when first needed."""

    __slots__ = ("_plan", "evaluate", "formula")

    def __init__(self, plan: Plan, formula: Formula) -> None:
        self._plan, self.formula = plan, formula
        self.evaluate: Callable[[Mapping[str, Any], datetime | None], Any] = self._compile

    def lines(self, script: Script) -> list[str]:
        """Write what sets `result`."""
        if (names := self._plan.names_read(self.formula)) is not None:
            with suppress(
                InputError, OverflowError, RecursionError
            ):  # The chain reports it, if a case gets here.
                return self.formula.expression.statements(script, names, self._refusal)
        return ["raise Unforeseen"]

    def _compile(self, known: Mapping[str, Any], now: datetime | None) -> Any:
        script = new_script()
        self.evaluate = script.define("known, now", [*self.lines(script), "return result"])
        return self.evaluate(known, now)

    def _refusal(self, error: InputError) -> Exception:
        if isinstance(error, self._plan.out_of_range):
            return Unforeseen()  # It may leave the other decisions standing.
        error.cause = f"in {self.formula[:80]}: {error.cause}"
        return error


class Rows:
    def __init__(self, plan: Plan, decision: Decision, ports: list[Port], live: int) -> None:
        self._plan, self._decision, self._ports, self._live = plan, decision, ports, live
        self._offers: dict[int, dict[str, Value]] = {}
        self._tasks: dict[Formula, Task] = {}
        self.computed = [port for port in ports if plan.concluding.get(port.name, {}).keys() - {NULL}]
        self.kept: dict[int, tuple[Any, ...]] = {}
        """A rule that has won alone has its row under its slot plus one, and zero stands for no rule."""

    def of(self, rules: int) -> tuple[Any, ...]:
        """Return the row of the rules that have a say.

        It holds the outputs in their order, the FEEL values of those that expressions read, and the rules that they
        allow. Then each of the `computed` ports has its task, or None. An output with a task has no value yet.
        """
        decision, is_alone = self._decision, rules.bit_count() < 2
        if not (is_alone or decision.policy in (Policy.COLLECT, Policy.RULE_ORDER)):
            raise Unforeseen
        offers = list(map(self._offer, slots_of(rules)))
        values: dict[str, Values] = {}
        known, allowed, tasks = {}, self._live, {}
        for port in self._ports:
            name = port.name
            offered = dict.fromkeys([offer[name] for offer in offers if name in offer])
            if not offered and name in decision.fallback:
                offered = {decision.fallback[name]: None}
            offered.pop(NULL, None)
            if Formula in map(type, offered):
                if not is_alone:
                    raise Unforeseen
                (formula,) = (value for value in offered if isinstance(value, Formula))
                values[name], tasks[name] = (), self._tasks.setdefault(formula, Task(self._plan, formula))
                continue
            is_sorted = decision.policy is Policy.COLLECT and len(offered) > 1
            if held := tuple(in_order(set(offered)) if is_sorted else offered):
                values[name] = held
            if held and port.is_read:
                known[name] = self._plan.from_python(opened(held[0]))
            if port.is_tested:
                allowed &= port.allowed(held)
        row = values, known, allowed, *(tasks.get(port.name) for port in self.computed)
        if is_alone and len(self.kept) < MOST_ROWS:
            self.kept[rules.bit_length()] = row
        return row

    def _offer(self, slot: int) -> dict[str, Value]:
        if slot not in self._offers:
            hit, *more = self._decision.hits(1 << slot)
            if more:
                raise Unforeseen
            self._offers[slot] = hit.row
        return self._offers[slot]
