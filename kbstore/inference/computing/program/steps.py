"""The source that settles strata. It puts each output in `values` for the caller, and in `known` for expressions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from kbstore.errors import InputError
from kbstore.generating import Script
from kbstore.inference.computing.program.ports import Port, Unforeseen
from kbstore.inference.computing.program.rows import Rows, Task
from kbstore.inference.facts import Values
from kbstore.inference.network import Network, Stratum
from kbstore.rules import Computed, Kind, Policy
from kbstore.rules.boxes import NOTHING, opened, plain

SMALL_BASE = 100
"""Up to so many rules, all expressions are compiled at once, into the steps themselves."""
FEW_RULES = 16
"""Up to so many rules, it is quicker to try each than to look the winner up."""


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f" {line}" for line in lines)


class Steps:
    def __init__(self, network: Network, strata: Sequence[Stratum]) -> None:
        assert network.plan
        self._network, self._plan, self._strata = network, network.plan, strata
        self._port = cache(partial(Port, network))
        self._is_small = len(network.base) <= SMALL_BASE
        self._uses = Counter(name for stratum in strata for name in stratum.computed)

    def lines(self, script: Script, positions: Sequence[int]) -> Iterator[str]:
        for position in positions:
            yield from self._step(script, position)

    def _step(self, script: Script, position: int) -> Iterator[str]:
        stratum, limited = self._strata[position], self._network.base.limited

        def handing_over(is_tested: bool) -> str:
            return f"if (alive := chain.settle({script.bind(position)}, alive, {is_tested})) is None: return None"

        if (
            stratum.looped
            or stratum.decisions[1:]
            or not limited.isdisjoint(self._network.tested_by(stratum))
        ):
            yield handing_over(False)
            return
        tests = [line for name in stratum.computed for line in self._test(script, stratum, name)]
        yield from [
            "try:",
            *_indented(tests),
            "except Unforeseen:",
            " " + handing_over(False),
            "else:",
        ] * bool(tests)
        ports = list(map(self._port, stratum.decisions[0].attributes))
        if stratum.decisions[0].policy.aggregates or any(port.is_several and port.is_read for port in ports):
            lines = [handing_over(True)]
        else:
            rows = Rows(self._plan, stratum.decisions[0], ports, self._network.index.live)
            # A task may give up when the outputs before it have already dropped some rules.
            is_partial = bool(rows.computed) and any(port.is_tested for port in ports)
            lines = ["before = alive"] * is_partial + [
                "try:",
                *_indented(self._deciding(script, stratum, rows)),
            ]
            lines += ["except Unforeseen:", *[" alive = before"] * is_partial, " " + handing_over(True)]
        yield from _indented(lines) if tests else lines

    def _test(self, script: Script, stratum: Stratum, name: Computed) -> Iterator[str]:
        rules = script.bind(self._network.index.testing(name) & stratum.rules)
        # One evaluation serves all the strata that test it.
        mark = script.bind((name,)) if self._uses[name] > 1 else ""
        yield f"if alive & {rules}{mark and f' and {mark} not in known'}:"
        yield from _indented(self._evaluating(script, Task(self._plan, name.formula)))
        yield from _indented(self._taking(script, self._port(name), is_output=False))
        yield from [f" known[{mark}] = True"] * bool(mark)

    def _evaluating(self, script: Script, task: Task) -> list[str]:
        return (
            task.lines(script) if self._is_small else [f"result = {script.bind(task)}.evaluate(known, now)"]
        )

    def _deciding(self, script: Script, stratum: Stratum, rows: Rows) -> Iterable[str]:
        is_first = stratum.decisions[0].policy is Policy.FIRST
        if stratum.rules.bit_count() <= (FEW_RULES if is_first and self._is_small else 1):
            with suppress(Unforeseen):
                return list(self._trying(script, stratum, rows))
        return self._looking_up(script, stratum, rows, is_first)

    def _trying(self, script: Script, stratum: Stratum, rows: Rows) -> Iterator[str]:
        """Write a branch for each rule in turn, and one for none."""
        opening = "if"
        for slot, rule in self._network.index.rules(stratum.rules):
            if not rule.conditions:
                last = 1 << slot
                break
            yield f"{opening} alive & {script.bind(1 << slot)}:"
            yield from _indented(self._row(script, rows, 1 << slot))
            opening = "elif"
        else:
            last = 0
        lines = self._row(script, rows, last)
        yield from lines if opening == "if" else ["else:", *_indented(lines)]

    def _row(self, script: Script, rows: Rows, rule: int) -> list[str]:
        outputs, read, allowed, *tasks = rows.of(rule)
        lines = [f"alive &= {script.bind(allowed)}"] * (allowed != self._network.index.live)
        for name, values in outputs.items():
            if not values:
                lines += self._evaluating(script, tasks[rows.computed.index(port := self._port(name))])
                lines += self._taking(script, port, is_output=True)
                continue
            lines.append(f"values[{script.bind(name)}] = {script.bind(values)}")
            lines += [f"known[{script.bind(name)}] = {script.bind(read[name])}"] if name in read else []
        return lines or ["pass"]

    def _looking_up(self, script: Script, stratum: Stratum, rows: Rows, is_first: bool) -> Iterator[str]:
        kept, work_out = script.bind(rows.kept), script.bind(rows.of)
        yield f"hits = alive & {script.bind(stratum.rules)}" + "; hits &= -hits" * is_first
        row = (
            f"{'hits.bit_count() < 2 and ' * (not is_first)}{kept}.get(hits.bit_length()) or {work_out}(hits)"
        )
        yield f"outputs, read, allowed{''.join(f', task{n}' for n in range(len(rows.computed)))} = {row}"
        yield "values |= outputs; known |= read; alive &= allowed"
        for number, port in enumerate(rows.computed):
            yield f"if task{number}:"
            yield f" result = task{number}.evaluate(known, now)"
            yield f" if result is None: del values[{script.bind(port.name)}]"
            yield from _indented(self._taking(script, port, is_output=True))

    def _taking(self, script: Script, port: Port, is_output: bool) -> Iterator[str]:
        """Write what gives an attribute the `result` of an expression."""
        name = script.bind(port.name)
        keeping = f"values[{name}] = (value,); known[{name}] = result; " * is_output + port.testing(script)
        boxing = f"alive &= {script.bind(partial(self._box, port))}(result, {'values, known' if is_output else '{}, {}'})"
        yield f"if result is None: {port.missing(script)}"
        if port.takes(Kind.NUMERIC):
            # Text is the quickest way out of a decimal, and a float holds a short number exactly.
            yield "elif type(result) is Decimal and 'E' not in (text := spelt(result)) and result.adjusted() < 15:"
            yield " if (value := WHOLE.get(text)) is None and (value := float(text)).is_integer():"
            yield "  if len(text) < 16 or result == int(value): value = int(value)"
            yield f" {keeping}"
        if kinds := ["str"] * port.takes(Kind.SYMBOLIC) + ["bool"] * port.takes(Kind.BOOLEAN):
            yield f"elif {' or '.join(f'type(result) is {kind}' for kind in kinds)}: value = result; {keeping}"
        if port.takes_holders and is_output:
            yield "elif type(result) is list or type(result) is dict:"
            yield f" value = {script.bind(self._copy)}(result); {keeping}"
        yield f"else: {boxing}"

    def _copy(self, result: Any) -> Any:
        try:
            return self._plan.to_python(result)
        except InputError:
            raise Unforeseen from None

    def _box(self, port: Port, result: Any, values: dict[str, Values], known: dict[str, Any]) -> int:
        """Take a result that does not fit the attribute as it is, and return the rules that it allows."""
        try:
            value = port.held(result)
            shown = plain(value)
        except InputError:
            raise Unforeseen from None  # The chain says which expression is at fault.
        if value is NOTHING:
            values.pop(port.name, None)
            return port.allowed(())
        values[port.name], known[port.name] = (shown,), self._plan.from_python(opened(value))
        return port.allowed((value,))
