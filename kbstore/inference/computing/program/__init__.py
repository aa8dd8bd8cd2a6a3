"""A program is a base with expressions, written out as Python functions in the order of its strata.

`inputs` writes the reading of a case and `steps` the strata, both through the `ports` of their attributes. A step
serves while nothing is in doubt and its policy has nothing to weigh. Otherwise it hands its stratum to the chain.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from kbstore.generating import Script
from kbstore.inference.computing.program.inputs import Inputs
from kbstore.inference.computing.program.ports import new_script
from kbstore.inference.computing.program.steps import Steps
from kbstore.inference.network import Network, Scope

T = TypeVar("T")
PART = 30
"""One function holds so many inputs or strata. In a large base, most parts then share their compiled form."""


class Program:
    """Each part takes the rules that are alive and returns those that stay so, or None to end the program."""

    def __init__(self, network: Network, scope: Scope) -> None:
        assert network.plan
        self.network, self.scope, base = network, scope, network.base
        self.reads_clock, self.has_required = network.plan.reads_clock, bool(base.required)
        self.inputs = frozenset(base.inputs)
        self.aliases = frozenset(
            name for name in base.inputs if base.attributes[name].path not in ("", None, name)
        )
        """A fact may come under one of these names instead of at its path."""
        self.nested = self._reading(is_nested=True) if base.is_nested else []
        self._flat: list[Callable[..., Any]] | None = None
        strata = range(len(scope.strata))
        self.steps = _parts("chain, known, values, now, alive", strata, Steps(network, scope.strata).lines)

    @staticmethod
    def of(network: Network, scope: Scope) -> "Program":
        """Return the program of a scope, which all copies of a network share."""
        assert network.plan
        programs = network.plan.programs
        program: Program = programs.get(id(scope)) or programs.setdefault(id(scope), Program(network, scope))
        return program

    @property
    def flat(self) -> list[Callable[..., Any]]:
        """These parts take each input from under its own name, as `nested` takes it from its path."""
        if self._flat is None:
            self._flat = self._reading(is_nested=False)
        return self._flat

    def _reading(self, is_nested: bool) -> list[Callable[..., Any]]:
        inputs = Inputs(self.network, is_nested)
        return _parts("facts, case, known, alive", self.network.base.inputs, inputs.lines)


def _parts(
    parameters: str, items: Sequence[T], write: Callable[[Script, Sequence[T]], Iterable[str]]
) -> list[Callable[..., Any]]:
    parts = []
    for start in range(0, len(items), PART):
        script = new_script()
        parts.append(script.define(parameters, [*write(script, items[start : start + PART]), "return alive"]))
    return parts
