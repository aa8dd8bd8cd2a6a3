"""Parsed expressions and unary tests, ready to evaluate."""

from collections.abc import Callable, Container, Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import Any, Generic, TypeVar

from kbstore.errors import InputError, not_found
from kbstore.feel.compiler.lookups import FACTS, Code
from kbstore.feel.compiler.nodes import Compiler
from kbstore.feel.compiler.source import Source
from kbstore.feel.functions import BUILT_IN
from kbstore.feel.reads import Reads, reads
from kbstore.feel.rewriting import as_condition, pass_functions
from kbstore.feel.runtime.python import CALLER, from_python, hand_over, to_python
from kbstore.feel.runtime.run import SIZED, Run
from kbstore.feel.runtime.types import CLASSES
from kbstore.feel.runtime.values import FAULTS, explained
from kbstore.feel.syntax.parser import Parser
from kbstore.feel.syntax.printer import to_text
from kbstore.feel.syntax.tree import INPUT, Node, UnaryTests
from kbstore.generating import Script

Facts = Mapping[str, Any]
Root = TypeVar("Root", bound=Node)
_NOTHING: Mapping[str, Any] = {}


class _Parsed(Generic[Root]):
    """A tree with the names that it was read with. It is compiled on first use, and safe to share."""

    def __init__(self, tree: Root, names: Iterable[str] = ()) -> None:
        self.tree: Root = tree
        """The syntax tree, which `guess_types` takes."""
        self._known = frozenset(names)

    @cached_property
    def text(self) -> str:
        """The canonical text, on one line."""
        return to_text(self.tree)

    @cached_property
    def reads(self) -> Reads:
        """What it needs from outside itself."""
        return reads(self.tree, self._known)

    def check(self) -> None:
        """Raise a NotFoundError, which suggests the nearest, for a function, type or name that is not known."""
        for what, used, known in (
            ("function", self.reads.unknown_functions, {*BUILT_IN, *self._known}),
            ("type", self.reads.unknown_types, set(CLASSES)),
            ("name", self.reads.names, self._known),
        ):
            for name in used:
                if name not in known:
                    raise not_found(what, name, sorted(known))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.text!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self.text, self._known)

    @cached_property
    def _code(self) -> Code:
        compiler = Compiler(self._known)
        if isinstance(self.tree, UnaryTests):
            return compiler.code(as_condition(self.tree, INPUT), ("?",))
        return compiler.code(self.tree, ())

    def _run(self, facts: Facts, now: datetime | None, exact: bool, tested: Any = None) -> Any:
        run = CALLER.get() or Run()
        if now is not None and run.clock is None:
            run.clock = from_python(now)
        try:
            value = self._code({FACTS: facts, 0: None if tested is None else from_python(tested)}, run)
            if type(value) is bool:
                return value
            return hand_over(value, exact, run) if type(value) in SIZED else to_python(value, exact)
        except FAULTS as fault:
            raise explained(fault) from None


class Expression(_Parsed[Node]):
    """An expression. Two are equal when their canonical texts are."""

    def evaluate(self, facts: Facts = _NOTHING, *, now: datetime | None = None, exact: bool = False) -> Any:
        """The value for some facts, with numbers as int or float, or as Decimal if `exact`. An absent fact is null.

        Facts may be `int`, `float`, `Decimal`, `str`, `bool`, None, dates, times, `timedelta`, `Months`, lists, dicts
        and callables. The float 0.1 means exactly 0.1, and NaN means null.

        `now` is what `now()` and `today()` read; without it, the system's clock is read once.
        """
        return self._run(facts, now, exact)

    def statements(
        self, script: Script, names: Container[str], refusal: Callable[[InputError], Exception]
    ) -> list[str]:
        """Write the lines that evaluate it inside a larger function, whose helpers must include `HELPERS`.

        They set `result` from the facts in `known` and the clock in `now`, and convert and copy nothing. The facts
        are FEEL values, and null ones are left out. A path such as `a.b` is one fact if it is among `names`.
        On an error, the lines raise what `refusal` makes of it.
        """
        compiler = Compiler(self._known, names, Source(script))
        return list(compiler.source.statements(compiler.term(self.tree, ()), refusal))


class Tests(_Parsed[UnaryTests]):
    """The unary tests of an input entry."""

    def matches(self, value: Any, facts: Facts = _NOTHING, *, now: datetime | None = None) -> bool:
        """Whether a value passes. If that is unknown, as for null and `< 5`, it does not."""
        return self._run(facts, now, False, value) is True


def parse(text: str, names: Iterable[str] = ()) -> Expression:
    """Read an expression. `names` are those of the facts and functions, where they are known.

    Comments, as `// ...` and `/* ... */`, are skipped. A call of an unknown or `external` function still parses, and
    raises an error only when it is reached. Nothing is random, so `uuid` and `random number` are unknown.
    """
    known = frozenset(names)
    parser = Parser(text, known)
    return Expression(pass_functions(parser.whole(parser.expression), known), known)


def parse_tests(text: str, names: Iterable[str] = ()) -> Tests:
    """Read unary tests. Blank text is `-`."""
    known = frozenset(names)
    parser = Parser(text, known)
    return Tests(parser.whole(parser.unary_tests, "',', an operator or the end"), known)


def _restore(kind: type[_Parsed[Any]], text: str, known: frozenset[str]) -> _Parsed[Any]:
    # Canonical text is read with no names known.
    return kind((parse_tests if kind is Tests else parse)(text).tree, known)
