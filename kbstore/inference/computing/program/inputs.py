"""The source that reads a case once, for both the rules that test its facts and the expressions that name them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from kbstore import limits
from kbstore.generating import Script
from kbstore.inference.computing.program.ports import SMALL, Port
from kbstore.inference.network import Network
from kbstore.rules import Kind
from kbstore.rules.boxes import opened


class Inputs:
    """The source copies `facts` to `case`, and puts in `known` the FEEL values that expressions read.

    A fact of just the right type is taken as it is. Any other is read by its vocabulary, but for the paths of a nested
    case, which is then given up to be spread under its attributes' names.
    """

    def __init__(self, network: Network, is_nested: bool) -> None:
        assert network.plan
        self._vocabulary, self._plan, self._is_nested = network.vocabulary, network.plan, is_nested
        self._port = partial(Port, network)
        inputs = [network.base.attributes[name] for name in network.base.inputs]
        self._first = inputs[0].name if inputs else None
        self._aliases = frozenset(each.name for each in inputs if each.path and each.path != each.name)

    def lines(self, script: Script, names: Sequence[str]) -> Iterator[str]:
        if self._is_nested and names[0] == self._first:
            # A fact may also come under a dotted path, or under a name that is not its attribute's path.
            is_renamed = f" or not {script.bind(self._aliases)}.isdisjoint(facts)" * bool(self._aliases)
            yield "try:"
            yield f" if type(facts) is not dict or '.' in ''.join(facts){is_renamed}: return None"
            yield "except TypeError: return None"
        objects: dict[tuple[str, ...], str] = {(): "facts"}
        for port in map(self._port, names):
            path = tuple((port.attribute.path or port.name).split(".")) if self._is_nested else (port.name,)
            for length in range(1, len(path)):
                if path[:length] not in objects:
                    owner = objects[path[:length]] = f"part{len(objects)}"
                    yield f"{owner} = {objects[path[: length - 1]]}.get({script.bind(path[length - 1])})"
                    yield f"if type({owner}) is not dict:"
                    yield f" if {owner} is not None: return None"
                    yield f" {owner} = {{}}"
            yield f"value = {objects[path[:-1]]}.get({script.bind(path[-1])})"
            yield from self._taking(script, port)

    def _taking(self, script: Script, port: Port) -> Iterator[str]:
        name, words = script.bind(port.name), self._vocabulary[port.name]
        otherwise = f"alive &= {script.bind(partial(self._read, port))}(value, case, known)"
        otherwise = "return None" if self._is_nested else otherwise
        forms = []
        if port.takes(Kind.SYMBOLIC) and words.is_exact:
            named = script.bind(frozenset(word for word in words.known if type(word) is str))
            is_sound = (
                f"(value in {named} or len(value) <= {limits.VALUE_CHARACTERS} and value.isprintable())"
            )
            forms.append((f"type(value) is str and {is_sound}", "value"))
        elif port.attribute.kind is Kind.SYMBOLIC:
            forms.append((f"type(value) is str and value in {script.bind(words.familiar)}", "value"))
        # A number below 1e15 is the same as an int, a float and a decimal, and is within every limit.
        if port.takes(Kind.NUMERIC) or port.takes(Kind.INTEGER):
            forms += [(f"type(value) is int and 0 <= value < {len(SMALL)}", "DECIMALS[value]")] * port.is_read
            forms.append(("type(value) is int and -(10**15) < value < 10**15", "Decimal(value)"))
        if port.takes(Kind.NUMERIC):
            # Most floats have two decimal places at most, and spelling one is slow.
            is_short = "-1e9 < value < 1e9 and (hundredths := (value * 100.0).__round__()) / 100 == value"
            forms += [
                (f"type(value) is float and {is_short}", "multiply(hundredths, HUNDREDTH)")
            ] * port.is_read
            forms.append(("type(value) is float and -1e15 < value < 1e15", "Decimal(repr(value))"))
        if port.takes(Kind.BOOLEAN):
            forms.append(("type(value) is bool", "value"))
        yield f"if value is None: {port.missing(script)}"
        for test, exact in () if port.is_several else forms:
            yield f"elif {test}:"
            yield (
                f" case[{name}] = value; {port.testing(script, 'value')}"
                + f"; known[{name}] = {exact}" * port.is_read
            )
        if port.takes_holders and not port.is_several:
            yield "elif type(value) is list or type(value) is dict:"
            yield f" try: case[{name}] = known[{name}] = {script.bind(self._plan.from_python)}(value)"
            yield f" except InputError: {otherwise}"  # Its message names the attribute.
        yield f"else: {otherwise}"

    def _read(self, port: Port, given: Any, case: dict[str, Any], known: dict[str, Any]) -> int:
        values = case[port.name] = self._vocabulary[port.name].read(given)
        if values and port.is_read:
            known[port.name] = self._plan.from_python(
                [*map(opened, values)] if port.is_several else opened(values[0])
            )
        return port.allowed(values)
