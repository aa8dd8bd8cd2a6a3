"""Reads what a caller gives as a fact into the values that rules use."""

import datetime
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from kbstore.errors import InputError
from kbstore.rules import Kind, RuleBase, Value, quote
from kbstore.rules.amounts import parse_amount
from kbstore.rules.boxes import Boxed, Exact, Typed, boxed, held, opened, understood
from kbstore.rules.conditions import intervals_of
from kbstore.rules.formulas import Computed, Formula
from kbstore.rules.values import UNKNOWN, check_text, fold, in_order, parse_number

Values = tuple[Value, ...]
"""These are all the values of one attribute. There is usually one."""
Facts = Mapping[str, Values]
"""The known attributes, each with one value or more."""


_SEPARATOR = re.compile("[,;]")


class Vocabulary:
    """The values that one attribute is known to take."""

    def __init__(self, base: RuleBase, name: str, named: Counter[Value]) -> None:
        self.attribute = base.attributes[name]
        self.name = name
        self._base = base
        self._named = named
        self.is_exact = self.attribute.exact or (base.is_exact and not self.attribute.is_declared)
        self._is_read = name in base.read
        self._compared = bool(base.usage.forms[name, "range"]) or (
            self._is_read and self.attribute.kind.is_ordered
        )

    @cached_property
    def known(self) -> dict[Value, None]:
        """An ordered set: the declared values, then the others that the base names."""
        attribute = self.attribute
        default = () if attribute.default is None else (attribute.default,)
        named = {value for value in self._named if not isinstance(value, Formula)}
        return dict.fromkeys((*attribute.values, *attribute.kind.all_values, *in_order({*named, *default})))

    @cached_property
    def familiar(self) -> dict[str, Values]:
        """Each word that the base knows has what it is read as, so that most facts need no reading."""
        if self.is_exact or not self.attribute.kind.is_text or isinstance(self.name, Computed):
            return {}
        words = (word for word in self.known if type(word) is str and self.knows(word))
        return {word: (word,) for word in words if self.match(word) == word}

    @property
    def is_continuous(self) -> bool:
        """Whether numbers or dates that the base never names are to be expected."""
        attribute = self.attribute
        return not attribute.values and (
            self._compared or bool(attribute.range or attribute.bands) or attribute.kind.is_discrete
        )

    @property
    def admits_words(self) -> bool:
        """Rules that name only `doors = 2` and `doors = 4` do not make `5more` a mistake."""
        attribute = self.attribute
        return attribute.inferred and not (self._compared or attribute.range or attribute.policy.aggregates)

    @cached_property
    def is_indicator(self) -> bool:
        """Whether all its numbers lie from 0 to 1, as those of a learner's one-hot column do."""
        if self._is_read:
            return False
        tests = {test for rule in self._base for test in rule.conditions if test.attribute == self.name}
        spans = [self.attribute.range, *(span for test in tests for span in intervals_of(test))]
        ends = [end for span in spans if span for end in (span.low, span.high) if abs(end) != math.inf]
        return all(
            at is not None and 0 <= at <= 1 for at in (*ends, *map(self.attribute.kind.place, self.known))
        )

    def knows(self, value: Value) -> bool:
        is_open = self.is_continuous or (self._is_read and not self.attribute.values)
        return not self.attribute.is_outside_range(value) and (is_open or value in self.known)

    def doubt(self, value: Value) -> str:
        """What to tell a user about a value that the base does not know."""
        name = quote(self.name)
        if self.attribute.is_outside_range(value):
            return f"{quote(value)} is outside the range {self.attribute.range_text} of {name}"
        words = {fold(word): word for word in self.known if isinstance(word, str)}
        nearest = get_close_matches(fold(self.attribute.kind.spell(value)), words, n=1)
        hint = f", but knows {quote(words[nearest[0]])}" if nearest else ""
        return f"the base does not know {name} = {quote(value)}{hint}"

    def read(self, given: Any) -> Values:
        """No values at all for None, NaN, a blank or another mark of a gap."""
        if getattr(given, "ndim", None) == 1:
            given = list(given)
        several = self.attribute.many or self.attribute.policy.collects
        if (self.is_exact or self.attribute.kind is Kind.ANY) and not several:
            # A list is one value here. Only a short tuple is a fact that has been read before.
            given = given if isinstance(given, tuple) and len(given) < 2 else [given]
        if isinstance(given, str) and several and not self.is_one(given):
            given = _SEPARATOR.split(given)
        if not isinstance(given, list | tuple | set | frozenset):
            value = self._one(given)
            return () if value is None else (value,)
        values = {value for value in map(self._one, given) if value is not None}
        if len(values) > 1 and not several:
            name = quote(self.name)
            raise InputError(f"{name} takes one value, not {len(values)}; declare it MANY to give several")
        return tuple(in_order(values))

    def is_one(self, text: str) -> bool:
        """Whether its commas are part of one value, and separate nothing."""
        if self.attribute.kind.is_number:
            return parse_amount(text.strip()) is not None
        return self.match(text) is not None

    def _one(self, given: Any) -> Value | None:
        if self.is_exact:
            return self._exactly(given)
        return self._anything(given) if self.attribute.kind is Kind.ANY else self._as_kind(given)

    def _as_kind(self, given: Any) -> Value | None:
        value = self._plain(given)
        return None if value is None else self.attribute.kind.read(value, self)

    def _exactly(self, given: Any) -> Value | None:
        """Text is never trimmed or folded, and a value of another type equals nothing that a rule names."""
        kind = self.attribute.kind
        if isinstance(given, Typed):
            given = given.meant(is_text=kind.is_text)
        if kind.is_text and type(given) is str:
            return check_text(given)
        if not (kind.is_text or kind is Kind.ANY or isinstance(given, Boxed | Exact)):
            # A declared kind refuses what it cannot read. A guessed one must not lose the value.
            if not self.attribute.inferred:
                return self._as_kind(given[0] if isinstance(given, list) and len(given) == 1 else given)
            with suppress(InputError):
                if isinstance(given, str) and (value := self._as_kind(given)) is not None:
                    return value
        value = self._anything(given)
        if value is None or kind is Kind.ANY or isinstance(value, Boxed) or kind.has(value):
            return value
        return day if type(day := opened(value)) is datetime.date and kind.has(day) else boxed(day)

    def _anything(self, given: Any) -> Value | None:
        """Text stays text if the kind is declared. Otherwise it is whatever it spells, as it may have been typed."""
        if isinstance(given, Boxed | Exact):
            return given
        if isinstance(given, np.generic):
            given = _unboxed(given)
        if isinstance(given, str) and self.attribute.inferred and not self.is_exact:
            given = understood(given) if given.strip() not in ("", UNKNOWN) else None
        try:
            value = None if type(given).__name__ == "NAType" else boxed(given).content
        except InputError as error:
            error.cause = f"{quote(self.name)}: {error.cause}"
            raise
        if value is None:
            return None
        return check_text(value) if isinstance(value, str) else held(value)

    def _plain(self, given: Any) -> Value | None:
        if isinstance(given, np.generic | np.ndarray) and not given.ndim:
            given = _unboxed(given)
        if isinstance(given, str):
            return str.__str__(given)
        # pandas' missing values go by name, since importing pandas takes longer than most runs.
        if given is None or type(given).__name__ in ("NAType", "NaTType"):
            return None
        if isinstance(given, int):
            return given if isinstance(given, bool) else int(given)
        if isinstance(given, Decimal):
            return None if given.is_nan() else str(given)
        if isinstance(given, Real):
            return None if math.isnan(given) else float(given)
        if isinstance(given, datetime.datetime) and given.time() == datetime.time():
            # Spreadsheets and pandas give a date as its midnight.
            return str(given if str(given) in self.known else given.date())
        if isinstance(given, datetime.date | datetime.time) or type(given).__name__ == "Interval":
            return str(given)  # The intervals of pandas.cut are labels.
        raise InputError(
            f"{quote(self.name)} cannot take a value of type {type(given).__name__}; "
            "give text, a number, a boolean or a date"
        )

    def match(self, text: str) -> Value | None:
        """Find the known word that the text stands for, if there is one."""
        if text in self.known:
            return text
        if text.strip() in self.known:
            return text.strip() or None
        return self._folded.get(fold(text))

    @cached_property
    def _folded(self) -> dict[str, Value]:
        return unique_by_fold(value for value in self.known if isinstance(value, str) and value.strip())


def _unboxed(scalar: Any) -> Any:
    """`item` alone would make a float32's 0.1 more than 0.1, and a fine timestamp a count of nanoseconds."""
    if scalar.dtype.kind in "mM":
        return scalar.astype(f"{scalar.dtype.kind}8[us]").item()
    return float(str(scalar)) if scalar.dtype.kind == "f" else scalar.item()


def unique_by_fold(texts: Iterable[str]) -> dict[str, Any]:
    """Each text under its folded form, unless another has that form too."""
    pairs = [(fold(text), text) for text in texts]
    counts = Counter(folded for folded, _ in pairs)
    return {folded: text for folded, text in pairs if counts[folded] == 1}


def as_count(value: Value) -> Value:
    """Rules test a count of symbols as text, like its attribute's other values. Callers get the number."""
    number = parse_number(value) if isinstance(value, str) else None
    return value if number is None else number
