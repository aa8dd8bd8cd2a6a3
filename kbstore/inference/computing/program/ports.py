"""A port is what one attribute needs to pass a value between expressions, rules and the caller."""

import math
from bisect import bisect_right
from decimal import Context, Decimal
from typing import Any

from kbstore.caching import cached_property
from kbstore.errors import InputError
from kbstore.generating import Script
from kbstore.inference.bitsets import without
from kbstore.inference.columns import cuts_of
from kbstore.inference.expressions.computation import fitted
from kbstore.inference.facts import Values
from kbstore.inference.network import Network
from kbstore.rules import Kind, Value
from kbstore.rules.boxes import NOTHING

FEW_TESTS = 256
"""Up to so many values or rules, a port has the mask for each at hand. Past that it asks the index."""


class Unforeseen(Exception):
    """The case needs more than a step has worked out."""


SMALL = range(256)
"""These whole numbers are converted by looking them up."""
spelt = Context(capitals=1).to_sci_string
_HELPERS: dict[str, Any] = {
    each.__name__: each for each in (TypeError, repr, int, float, bisect_right, Unforeseen, InputError)
}
_HELPERS |= {
    "DECIMALS": [*map(Decimal, SMALL)],
    "spelt": spelt,
    "multiply": Context(34).multiply,
    "HUNDREDTH": Decimal("0.01"),
}


def new_script() -> Script:
    from kbstore import feel

    return Script(feel.HELPERS | _HELPERS)


class Port:
    def __init__(self, network: Network, name: str) -> None:
        self._index, self._is_nested = network.index, network.base.is_nested
        self.name, self.attribute = name, network.base.attributes[name]
        self.is_read = name in network.base.read
        self.is_tested = bool(network.index.testing(name))
        self.is_several = self.attribute.many or self.attribute.policy.collects

    def takes(self, kind: Kind) -> bool:
        return self.attribute.kind in (kind, Kind.ANY)

    @property
    def takes_holders(self) -> bool:
        """A list or a context passes as it is, unless rules test it, which they do in its box."""
        return self.attribute.kind is Kind.ANY and not self.is_tested

    def allowed(self, values: Values) -> int:
        """Return the rules that the attribute does not fail, if it has exactly these values."""
        return without(self._index.live, self._index.rejected(self.name, values, values))

    def testing(self, script: Script, value: str) -> str:
        """Write the statement that drops the rules that a text, a truth or a number fails, given its source."""
        if not self.is_tested:
            return "pass"
        match self._masks:
            case [only], _:
                return f"alive &= {script.bind(only)}"
            case list(masks), cuts:
                return f"alive &= {script.bind(masks)}[bisect_right({script.bind(cuts)}, {value})]"
            case dict(masks), other if set(masks.values()) <= {other}:
                return f"alive &= {script.bind(other)}"
            case dict(masks), other:
                return f"alive &= {script.bind(masks)}.get({value}, {script.bind(other)})"
        return f"alive &= {script.bind(self.allowed)}(({value},))"

    @cached_property
    def _masks(self) -> tuple[Any, Any]:
        """These are the rules that each stretch between some cuts allows, or each named value and any other."""
        index, kind = self._index, self.attribute.kind
        if kind is Kind.NUMERIC and (rules := index.testing(self.name)).bit_count() <= FEW_TESTS:
            tests = (
                test
                for _, rule in index.rules(rules)
                for test in rule.conditions
                if test.attribute == self.name
            )
            cuts = sorted({-math.inf, *(cut for test in tests for cut in cuts_of(test))})
            return [self.allowed((cut,)) for cut in cuts], cuts[1:]
        if not kind.is_ordered and len(named := index.named.get(self.name, ())) <= FEW_TESTS:
            return {value: self.allowed((value,)) for value in named}, self.allowed((NOTHING,))
        return None, None

    def missing(self, script: Script) -> str:
        """Write the statement that drops the rules that fail while the attribute has no value."""
        return f"alive &= {script.bind(self.allowed(()))}" if self.is_tested else "pass"

    def held(self, result: Any) -> Value:
        """Return an expression's result as the attribute holds it."""
        return fitted(result, self.attribute, self._is_nested)
