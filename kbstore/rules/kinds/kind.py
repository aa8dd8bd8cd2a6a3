"""What every kind of value can be asked.

A new kind must define `has` and `parse`, and `_read` if a fact may be written more freely than a rule's
value. It lists its values by `all_values` if they are few, and otherwise makes one up by `other`. An ordered
kind sets `is_ordered`, and maps each value to a place on a number line by `place` and `value_at`. The index,
batches, gaps and example cases work on those places. If nothing lies between neighbours, as with 4 and 5, it
is a `Discrete`. Name it beside `NUMERIC` in `Kind`, for the type checker.
"""

from collections.abc import Collection, Iterable, Iterator
from math import inf, nextafter
from operator import gt
from typing import ClassVar, Protocol

from kbstore.rules.intervals import Interval, Intervals, union
from kbstore.rules.values import GAPS, Value, canonical, check_text, spell

_KINDS: dict[str, "Kind"] = {}


class Context(Protocol):
    """What a base knows about the attribute whose fact is being read."""

    name: str

    @property
    def admits_words(self) -> bool: ...

    @property
    def is_indicator(self) -> bool: ...

    def match(self, text: str) -> Value | None: ...


class _Listed(type):
    def __iter__(cls) -> Iterator["Kind"]:
        return iter(_KINDS.values())

    def __contains__(cls, name: object) -> bool:
        return name in _KINDS

    def __len__(cls) -> int:
        return len(_KINDS)

    def __getitem__(cls, name: str) -> "Kind":
        return {kind.name: kind for kind in cls}[name]


class Kind(str, metaclass=_Listed):
    """A kind of value. Like a member of a `StrEnum`, it equals its name, and `Kind("numeric")` finds it."""

    SYMBOLIC: ClassVar["Kind"]
    """Its values are words or codes."""
    NUMERIC: ClassVar["Kind"]
    """Its values are numbers."""
    BOOLEAN: ClassVar["Kind"]
    """Its values are true and false."""
    ANY: ClassVar["Kind"]
    """Its values may be of any type, including lists and dicts."""
    INTEGER: ClassVar["Kind"]
    """Its values are whole numbers."""
    DATE: ClassVar["Kind"]
    """Its values are days."""

    name: str
    value: str
    noun = "any text"
    """What to call one of its values when asking for one."""
    is_text = False
    """Whether any text is a value."""
    is_ordered = False
    """Whether its values have places on a number line, so that they can be compared and measured."""
    is_number = False
    """Whether its values are numbers, which can be added up and are their own places."""
    is_discrete = False
    """Whether each value has a next one, so that a range may hold few or none."""
    literal = ""
    """A regular expression for its values at the ends of a range in rule text."""
    all_values: tuple[Value, ...] = ()
    """Every value, if there are only a few."""
    ready_types: frozenset[type] = frozenset()
    """The Python types whose numbers the engine may take as facts without reading them."""
    ready_dtypes = ""
    """The NumPy kinds of column whose numbers a batch may take as facts without reading each."""
    dtype: str | None = None
    """The pandas type of a column of answers, unless they are numbers or plain objects."""

    def __new__(cls, name: str) -> "Kind":
        if name not in Kind:
            raise ValueError(f"{name!r} is not a valid Kind")
        return _KINDS[name]

    @classmethod
    def register(cls, name: str) -> "Kind":
        """Make the one object of this class, which goes by the name in rule text, files and stores."""
        kind = _KINDS[name] = str.__new__(cls, name)
        kind.name, kind.value = name.upper(), name
        return kind

    @staticmethod
    def of(value: Value) -> "Kind":
        """Find the first kind that has this Python value. Anything else can stand as text."""
        return next((kind for kind in Kind if kind.has(value)), Kind.SYMBOLIC)

    def __reduce__(self) -> tuple[type["Kind"], tuple[str]]:
        return Kind, (self.value,)

    def __repr__(self) -> str:
        return f"<Kind.{self.name}: {self.value!r}>"

    @property
    def undeclared(self) -> "Kind":
        """The kind that its literals suggest where nothing is declared."""
        return self

    def has(self, value: Value) -> bool:
        """Say whether a Python value is of this kind as it stands."""
        raise NotImplementedError

    def parse(self, value: Value, name: str) -> Value:
        """Turn what a rule says of the named attribute into a value, or raise `InputError`."""
        raise NotImplementedError

    def read(self, fact: Value, context: Context) -> Value | None:
        """Turn a fact, which may be written more freely, into a value. A mark of a gap gives None."""
        if isinstance(fact, str) and (not (fact := check_text(fact.strip())) or fact.lower() in GAPS):
            return None
        return self._read(fact, context)

    def _read(self, fact: Value, context: Context) -> Value:
        return self.parse(fact, context.name)

    def spell(self, value: Value) -> str:
        """Write a value so that `parse` reads it back."""
        return spell(value)

    def other(self, known: Collection[Value]) -> Value | None:
        """Make up a value that is none of the known ones, if there is one."""
        return next((value for value in self.all_values if value not in known), None)

    def place(self, value: Value) -> float | None:
        """Find a value on the number line. Distance is measured there, and a range's ends are places."""
        return None

    def value_at(self, place: float) -> Value:
        """Undo `place`. A place between two values gives the later."""
        return place

    def spell_place(self, place: float) -> str:
        """Write an end of a range, in the same way for all equal ends."""
        return canonical(place if abs(place) == inf else self.value_at(place))

    def step(self, place: float, towards: float) -> float:
        """Find the next place that has a value, going towards `inf` or `-inf`. Nothing lies between."""
        return nextafter(place, towards)

    def ends(self, span: Interval) -> tuple[float, float]:
        """Find the first and last places in a range. If it holds no value, the first is the greater."""
        low, high, low_closed, high_closed = span
        return low if low_closed else self.step(low, inf), high if high_closed else self.step(high, -inf)

    def is_empty(self, span: Interval) -> bool:
        """Say whether a range holds no value."""
        return gt(*self.ends(span)) if self.is_discrete else span.is_empty

    def plainest(self, spans: Iterable[Interval]) -> Intervals:
        """Give the same values in the fewest ranges, with the plainest ends."""
        return union(spans)

    def example(self, span: Interval) -> Value | None:
        """Choose a plain value in a range, unless it is too narrow to hold any."""
        return self.example_at_edge(span)

    def example_at_edge(self, span: Interval) -> Value | None:
        """Choose a plain value near where a range begins, or near its end if it has no beginning."""
        first, last = self.ends(span)
        return self.value_at(last if span.low == -inf else first) if first <= last else None
