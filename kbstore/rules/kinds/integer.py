"""Whole numbers."""

from math import ceil

from kbstore.errors import InputError
from kbstore.rules.kinds.discrete import Discrete
from kbstore.rules.kinds.kind import Kind
from kbstore.rules.kinds.numeric import Numeric
from kbstore.rules.values import Value, quote


class Integer(Discrete, Numeric):
    noun = "a whole number"
    ready_types = frozenset({int})
    ready_dtypes = "iu"

    @property
    def undeclared(self) -> Kind:
        return Kind.NUMERIC

    def has(self, value: Value) -> bool:
        return isinstance(value, int) and not isinstance(value, bool)

    def parse(self, value: Value, name: str) -> int:
        if (number := super().parse(value, name)) != int(number):
            raise InputError(f"{quote(name)} is {self}, and {quote(value)} is not {self.noun}")
        return int(number)

    def value_at(self, place: float) -> Value:
        return ceil(place)
