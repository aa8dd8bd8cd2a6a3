"""The source that settles strata. It puts each output in `values` for the caller, and in `known` for expressions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from kbstore.errors import InputError
from kbstore.generating import Script
from kbstore.inference.computing.program.ports import IS_ORDINARY, Port, Unforeseen
from kbstore.inference.computing.program.rows import Rows, Task
from kbstore.inference.facts import Values
from kbstore.inference.network import Network, Stratum
from kbstore.rules import Computed, Kind, Policy
from kbstore.rules.boxes import NOTHING, opened, plain


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f" {line}" for line in lines)


class Steps:
    def __init__(self, network: Network, strata: Sequence[Stratum]) -> None:
        assert network.plan
        self._network, self._plan, self._strata = network, network.plan, strata
        self._port = cache(partial(Port, network))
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
        yield from ["try:", *_indented(tests), "except Unforeseen:"] if tests else ()
        yield from [" " + handing_over(False), "else:"] if tests else ()
        ports = list(map(self._port, stratum.decisions[0].attributes))
        if stratum.decisions[0].policy.aggregates or any(port.is_several and port.is_read for port in ports):
            lines = [handing_over(True)]
        else:
            lines = ["try:", " before = alive", *_indented(self._deciding(script, stratum, ports))]
            lines += ["except Unforeseen:", " alive = before", " " + handing_over(True)]
        yield from _indented(lines) if tests else lines

    def _test(self, script: Script, stratum: Stratum, name: Computed) -> Iterator[str]:
        rules = script.bind(self._network.index.testing(name) & stratum.rules)
        # One evaluation serves all the strata that test it.
        mark = script.bind((name,)) if self._uses[name] > 1 else ""
        yield f"if alive & {rules}{mark and f' and {mark} not in known'}:"
        yield f" result = {script.bind(Task(self._plan, name.formula))}.evaluate(known, now)"
        yield from _indented(self._taking(script, self._port(name), is_output=False))
        yield from [f" known[{mark}] = True"] * bool(mark)

    def _deciding(self, script: Script, stratum: Stratum, ports: list[Port]) -> Iterator[str]:
        decision, index = stratum.decisions[0], self._network.index
        rows = Rows(self._plan, decision, ports, index.live)
        kept, work_out = script.bind(rows.kept), script.bind(rows.of)
        only = index.rules(stratum.rules)[0][1] if stratum.rules.bit_count() == 1 else None
        if only and not only.conditions and len(only.conclusions) == len(ports) == len(rows.computed) == 1:
            # It is a definition, so there is nothing to look up.
            yield f"result = {script.bind(rows.of(stratum.rules)[-1])}.evaluate(known, now)"
            yield from self._taking(script, ports[0], is_output=True)
            return
        yield f"hits = alive & {script.bind(stratum.rules)}"
        if decision.policy is Policy.FIRST:
            row = f"{kept}.get((hits & -hits).bit_length()) or {work_out}(hits & -hits)"
        else:
            row = f"hits.bit_count() < 2 and {kept}.get(hits.bit_length()) or {work_out}(hits)"
        yield f"outputs, read, allowed{''.join(f', task{n}' for n in range(len(rows.computed)))} = {row}"
        yield "values |= outputs"
        yield from ["known |= read"] * any(port.is_read for port in ports)
        yield from ["alive &= allowed"] * any(port.is_tested for port in ports)
        for number, port in enumerate(rows.computed):
            yield f"if task{number}:"
            yield f" result = task{number}.evaluate(known, now)"
            yield from _indented(self._taking(script, port, is_output=True))

    def _taking(self, script: Script, port: Port, is_output: bool) -> Iterator[str]:
        """Write what gives an attribute the `result` of an expression."""
        name = script.bind(port.name)
        keeping = f"values[{name}] = (value,); known[{name}] = result; " * is_output + port.testing(script)
        yield f"if result is None: {f'values.pop({name}, None); ' * is_output}{port.missing(script)}"
        if port.takes(Kind.NUMERIC):
            yield f"elif type(result) is Decimal and {IS_ORDINARY.replace('value', '(value := float(result))')}:"
            yield from [
                " if value.is_integer() and result == (whole := int(value)): value = whole"
            ] * is_output
            yield f" {keeping}"
        if kinds := ["str"] * port.takes(Kind.SYMBOLIC) + ["bool"] * port.takes(Kind.BOOLEAN):
            yield f"elif {' or '.join(f'type(result) is {kind}' for kind in kinds)}: value = result; {keeping}"
        if port.takes_holders and is_output:
            yield "elif type(result) is list or type(result) is dict:"
            yield f" value = {script.bind(self._copy)}(result); {keeping}"
        state = "values, known" if is_output else "{}, {}"
        yield f"else: alive &= {script.bind(partial(self._box, port))}(result, {state})"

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
