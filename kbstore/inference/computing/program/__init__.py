"""A program is a base with expressions, written out as Python functions in the order of its strata.

`inputs` writes the reading of a case and `steps` the strata, both through the `ports` of their attributes. A step
serves while nothing is in doubt and its policy has nothing to weigh. Otherwise it hands its stratum to the chain.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from kbstore.caching import cached_property
from kbstore.generating import Script
from kbstore.inference.computing.program.inputs import Inputs
from kbstore.inference.computing.program.ports import new_script
from kbstore.inference.computing.program.steps import Steps
from kbstore.inference.network import Network
from kbstore.inference.strata import Scope

T = TypeVar("T")
PART = 30
"""One function holds so many inputs or strata. In a large base, most parts then share their compiled form."""


class Program:
    """Its functions take the rules that are alive last, and return those that stay so, or None if they give up."""

    def __init__(self, network: Network, scope: Scope) -> None:
        assert network.plan
        self._network, self.scope, base = network, scope, network.base
        self.reads_clock, self.has_required = network.plan.reads_clock, bool(base.required)
        self.inputs = frozenset(base.inputs)
        self.nested = self._reading(is_nested=True) if base.is_nested and base.inputs else None
        """This takes each input from its path, if the case is one of plain objects and ordinary values."""
        strata = range(len(scope.strata))
        self.steps = _written("chain, known, values, now, alive", strata, Steps(network, scope.strata).lines)

    @staticmethod
    def of(network: Network, scope: Scope) -> "Program":
        """Return the program of a scope, which all copies of a network share."""
        assert network.plan
        programs = network.plan.programs
        program: Program = programs.get(id(scope)) or programs.setdefault(id(scope), Program(network, scope))
        return program

    @cached_property
    def flat(self) -> Callable[..., Any]:
        """This takes each input from under its own name."""
        return self._reading(is_nested=False)

    def _reading(self, is_nested: bool) -> Callable[..., Any]:
        return _written(
            "facts, case, known, alive", self._network.base.inputs, Inputs(self._network, is_nested).lines
        )


def _written(
    parameters: str, items: Sequence[T], write: Callable[[Script, Sequence[T]], Iterable[str]]
) -> Callable[..., Any]:
    """Return a function with the lines for some items. It calls a part of its own for each further batch of them."""
    script = new_script()
    lines = list(write(script, items[:PART]))
    for start in range(PART, len(items), PART):
        part = script.bind(_written(parameters, items[start : start + PART], write))
        lines.append(f"if (alive := {part}({parameters})) is None: return None")
    return script.define(parameters, [*lines, "return alive"])
