"""The source that settles strata. It puts each output in `values` for the caller, and in `known` for expressions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

from kbstore.generating import Script
from kbstore.inference.computing.program.affixes import affixes_among
from kbstore.inference.computing.program.ports import Port, Unforeseen
from kbstore.inference.computing.program.results import concluded, numbers_of, tested
from kbstore.inference.computing.program.rows import Rows, Task
from kbstore.inference.network import Network
from kbstore.inference.strata import Stratum
from kbstore.rules import Computed, Formula, Policy

SMALL_BASE = 100
"""Up to so many rules, all expressions are compiled at once, into the steps themselves."""
FEW_RULES = 16
"""Up to so many rules, it is quicker to try each than to look the winner up."""


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f" {line}" for line in lines)


def _key(formula: Formula) -> str:
    """Return the key of a tested expression in `known`. No attribute's name holds a NUL."""
    return f"\0{formula}"


class Steps:
    def __init__(self, network: Network, strata: Sequence[Stratum]) -> None:
        assert network.plan
        self._network, self._plan, self._strata = network, network.plan, strata
        self._port = cache(partial(Port, network))
        self._is_small = len(network.base) <= SMALL_BASE
        self._concluded = {formula for each in self._plan.concluding.values() for formula in each}
        self._uses = Counter(name for stratum in strata for name in stratum.computed)

    def lines(self, script: Script, positions: Sequence[int]) -> Iterator[str]:
        for position in positions:
            yield from self._step(script, position)
        script.objects["NUMBERS"] = numbers_of(script)

    def _step(self, script: Script, position: int) -> list[str]:
        stratum, network = self._strata[position], self._network
        handing_all, handing_rows = (
            f"if (alive := chain.settle({script.bind(position)}, alive, {each})) is None: return None"
            for each in (False, True)
        )
        if (
            stratum.looped
            or stratum.decisions[1:]
            or not network.base.limited.isdisjoint(network.tested_by(stratum))
        ):
            return [handing_all]
        ports = list(map(self._port, stratum.decisions[0].attributes))
        if stratum.decisions[0].policy.aggregates or any(port.is_several and port.is_read for port in ports):
            lines = [handing_rows]
        else:
            rows = Rows(self._plan, stratum.decisions[0], ports, network.index.live)
            lines = [
                "try:",
                *_indented(self._deciding(script, stratum, rows)),
                "except Unforeseen:",
                f" {handing_rows}",
            ]
            if rows.computed and any(port.is_tested for port in ports):
                # A task may give up when other outputs have already dropped some rules.
                lines = ["before = alive", *lines[:-1], " alive = before", lines[-1]]
        if not stratum.computed:
            return lines
        tests = self._tests(script, stratum)
        return [
            "try:",
            *_indented(tests),
            "except Unforeseen:",
            f" {handing_all}",
            "else:",
            *_indented(lines),
        ]

    def _tests(self, script: Script, stratum: Stratum) -> Iterator[str]:
        ports = ((name, self._port(name)) for name in stratum.computed if name.formula not in self._concluded)
        grouped: set[str] = set()
        for group in affixes_among(self._plan, ports, self._network.index.live):
            grouped.update(group.names)
            yield f"alive &= {script.bind(group.allowed)}(known.get({script.bind(group.subject)}))"
        for name in stratum.computed:
            yield from () if name in grouped else self._test(script, stratum, name)

    def _test(self, script: Script, stratum: Stratum, name: Computed) -> Iterator[str]:
        rules = script.bind(self._network.index.testing(name) & stratum.rules)
        # One evaluation serves all the strata that test it, and the rules that also conclude it.
        key, is_shared = script.bind(_key(name.formula)), self._uses[name] > 1
        yield f"if alive & {rules}" + f" and {key} not in known" * is_shared + ":"
        yield from _indented(self._evaluating(script, Task(self._plan, name.formula)))
        yield from _indented(tested(script, self._plan, self._port(name)))
        yield from [f" known[{key}] = result"] * (is_shared or name.formula in self._concluded)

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
                task = tasks[rows.computed.index(port := self._port(name))]
                if rule & self._plan.tested.get(task.formula, 0):
                    lines.append(f"result = known[{script.bind(_key(task.formula))}]")
                else:
                    lines += self._evaluating(script, task)
                lines += concluded(script, self._plan, port)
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
            yield from _indented(concluded(script, self._plan, port))
