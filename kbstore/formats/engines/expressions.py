"""Expressions in the language of another engine, where that gives the same result.

CLIPS and GoRules both get `+ - * /`, comparisons, `between`, `in`, `and`, `or`, `not`, `if`, `get or else`, `abs`,
`min` and `max` of two numbers, `floor`, `ceiling`, `decimal`, `round half up`, `round down`, `starts with`, `ends
with`, `contains`, `+` on text, and a date's `.year`, `.month` and `.day`. Only CLIPS gets `round up` and `round
half down`, and only GoRules `upper case` and `lower case`. Each gives what kbstore gives, also for a missing fact
or a division by zero.

Arithmetic is decimal, and exact up to 15 digits in CLIPS and 28 in zen-engine. A quotient may only be compared,
rounded or scaled by a power of ten. Lists, attributes of the kind `ANY`, the clock, opaque expressions, and
computed conclusions under `vote`, `preference` or `output-order` are refused.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import TYPE_CHECKING, NamedTuple

from kbstore import limits
from kbstore.errors import InputError
from kbstore.rules import Attribute, Formula, Kind, Policy, RuleBase, Value, quote

if TYPE_CHECKING:
    from kbstore.feel.syntax.tree import Node

_TYPES = {"numeric": "number", "integer": "number", "symbolic": "text", "boolean": "truth", "date": "date"}
_LITERALS = {Decimal: "number", str: "text", bool: "truth", date: "date"}
_ORDERS = ("<", "<=", ">", ">=")
ROUNDINGS = ("floor", "ceiling", "decimal", "round up", "round down", "round half up", "round half down")
# An operation is named by its operator or function and the types of its operands. Null in gives null out.
_RESULTS = {
    **dict.fromkeys([f"{sign} number number" for sign in ("+", "-", "*", "/", "min", "max")], "number"),
    **dict.fromkeys([f"{name} number number" for name in ROUNDINGS], "number"),
    **dict.fromkeys(["- number", "abs number", "year date", "month date", "day date"], "number"),
    **dict.fromkeys([f"{sign} {each} {each}" for sign in _ORDERS for each in ("number", "date")], "truth"),
    **dict.fromkeys([f"{name} text text" for name in ("starts with", "ends with", "contains")], "truth"),
    **dict.fromkeys(["+ text text", "upper case text", "lower case text"], "text"),
    "not truth": "truth",
}


@dataclass(frozen=True)
class Dialect:
    """A dialect is one engine's language. Its patterns have `{0}` and `{1}` for their operands."""

    engine: str
    patterns: Mapping[str, str]
    """Besides the operations, there are `null`, `=`, `if`, `and`, `or` and `either`, which all accept null."""
    literal: Callable[[Value], str]
    attribute: Callable[[Attribute], str]
    """This gives the code for the one value of an attribute, or for null."""


class _Code(NamedTuple):
    text: str
    type: str
    """It is empty for the literal null."""
    nulls: tuple[str, ...] = ()
    """If one of these tests holds, the value is null and the text must not be run."""
    is_cut: bool = False
    """The number may be an endless fraction, which each engine cuts at another place."""


class Expressions:
    """This translates the expressions of a base, and refuses any that the engine might compute otherwise."""

    def __init__(self, base: RuleBase, dialect: Dialect) -> None:
        self._base, self._dialect = base, dialect
        self._cut: set[str] = set()
        stratum = {name: number for number, names in enumerate(base.strata) for name in names}
        concluded = [each for each in base.usage.formulas if each[0] in stratum]
        for name, formula in sorted(concluded, key=lambda each: stratum[each[0]]):
            try:
                if self._code(formula.expression.tree).is_cut:
                    self._cut.add(name)
            except InputError:
                continue  # It is refused with its rule.

    def text(self, formula: Formula, attribute: Attribute) -> str:
        """Return the code for an expression that gives an attribute its value, or null."""
        try:
            if formula.opaque:
                raise InputError("it is opaque")
            code = self._code(formula.expression.tree)
            if code.type and attribute.policy is not Policy.COUNT and code.type != _type(attribute):
                raise InputError(f"it does not give {attribute.kind.noun}")
            if attribute.policy in (Policy.VOTE, Policy.PREFERENCE, Policy.OUTPUT_ORDER):
                raise InputError(f"the policy {attribute.policy} ranks values before they are computed")
            if attribute.policy is Policy.SUM:
                _require_uncut([code])
        except InputError as error:
            error.cause = f"{self._dialect.engine} cannot compute {formula[:80]}: {error.cause}"
            raise
        text = self._closed(code)
        if code.type and attribute.kind is Kind.INTEGER and attribute.policy is not Policy.COUNT:
            is_whole = self._fill("=", text, self._closed(self._strict("floor", [code, self._literal(0)])))
            return self._fill("if", is_whole, text, self._fill("null"))
        return text

    def _fill(self, pattern: str, *parts: str) -> str:
        text = self._dialect.patterns[pattern].format(*parts)
        limits.require(len(text), limits.EXPRESSION_CHARACTERS, "characters in one expression")
        return text

    def _closed(self, code: _Code) -> str:
        if not code.nulls:
            return code.text
        test, *others = code.nulls
        for other in others:
            test = self._fill("either", test, other)
        return self._fill("if", test, self._fill("null"), code.text)

    def _nullable(self, text: str, type_: str, is_cut: bool = False) -> _Code:
        return _Code(text, type_, (self._fill("=", text, self._fill("null")),), is_cut)

    def _literal(self, value: Value) -> _Code:
        return _Code(self._dialect.literal(value), _LITERALS.get(type(value), "number"))

    def _code(self, node: "Node") -> _Code:
        from kbstore.feel import Expression, to_text, tree
        from kbstore.feel.reads import path_of

        match node:
            case tree.Literal(None):
                return self._nullable(self._fill("null"), "")
            case tree.Literal(Decimal() as number):
                if Decimal(repr(float(number))) != number:
                    raise InputError(f"{number} has too many digits")
                return self._literal(float(number))
            case tree.Literal(str() | bool() as value):
                return self._literal(value)
            case tree.Temporal() | tree.Call(tree.Name("date"), (tree.Literal(),)):
                if type(day := Expression(node).evaluate()) is date:
                    return self._literal(day)
            case tree.Name() | tree.Path() if attribute := self._base.attributes.get(".".join(path_of(node))):
                if attribute.many or attribute.policy.collects:
                    raise InputError(f"{quote(attribute.name)} is a list")
                type_ = "number" if attribute.policy is Policy.COUNT else _type(attribute)
                return self._nullable(self._dialect.attribute(attribute), type_, attribute.name in self._cut)
            case tree.Path(target, name):
                return self._strict(name, [self._code(target)])
            case tree.Negation(operand):
                return self._strict("-", [self._code(operand)])
            case tree.Binary("!=", left, right):
                return self._strict("not", [self._code(tree.Binary("=", left, right))])
            case tree.Binary("=", left, right):
                sides, _ = self._alike(left, right)
                return _Code(self._fill("=", *map(self._closed, sides)), "truth")
            case tree.Binary(sign, left, right):
                return self._binary(sign, left, right)
            case tree.Logic(word, operands):
                first, *others = map(self._truth, operands)
                for other in others:
                    first = self._fill(word, first, other)
                return self._nullable(first, "truth")
            case tree.If(condition, then, otherwise):
                test = self._fill("=", self._truth(condition), self._dialect.literal(True))
                return self._choice(test, then, otherwise)
            case tree.Call(tree.Name("get or else"), (value, default), ()):
                return self._choice(
                    self._code(tree.Binary("=", value, tree.Literal(None))).text, default, value
                )
            case tree.Between(value, low, high):
                return self._member(value, tree.Interval(low, high))
            case tree.In(value, (test,)):
                return self._member(value, test)
            case tree.In(value, tests):
                return self._code(tree.Logic("or", tuple(tree.In(value, (test,)) for test in tests)))
            case tree.Call(tree.Name(name), arguments, ()) if name in ROUNDINGS and arguments:
                places = arguments[1:] or (tree.Literal(Decimal(0)),)
                if places in [(tree.Literal(Decimal(count)),) for count in range(10)]:
                    return self._strict(name, [*map(self._code, (arguments[0], *places))])
            case tree.Call(tree.Name(name), arguments, ()):
                return self._strict(name, [*map(self._code, arguments)])
        raise InputError(f"it has nothing like {to_text(node)[:60]}")

    def _truth(self, node: "Node") -> str:
        if (code := self._code(node)).type not in ("truth", ""):
            raise InputError(f"a {code.type} stands where true or false must")
        return self._closed(code)

    def _alike(self, *nodes: "Node") -> tuple[list[_Code], str]:
        codes = [*map(self._code, nodes)]
        if len(types := sorted({code.type for code in codes} - {""})) > 1:
            raise InputError(f"it mixes a {types[0]} with a {types[1]}")
        return codes, "".join(types)

    def _choice(self, test: str, then: "Node", otherwise: "Node") -> _Code:
        sides, type_ = self._alike(then, otherwise)
        text = self._fill("if", test, *map(self._closed, sides))
        is_cut = any(side.is_cut for side in sides)
        return (
            self._nullable(text, type_, is_cut)
            if any(s.nulls for s in sides)
            else _Code(text, type_, (), is_cut)
        )

    def _member(self, value: "Node", test: "Node") -> _Code:
        from kbstore.feel import tree

        match test:
            case tree.Comparison(sign, operand):
                return self._code(tree.Binary(sign, value, operand))
            case tree.Interval(start, end, start_included, end_included):
                above = self._binary(">" + "=" * start_included, value, start)
                below = self._binary("<" + "=" * end_included, value, end)
                return _Code(self._fill("and", above.text, below.text), "truth", above.nulls + below.nulls)
            case tree.List(items) if items and all(isinstance(item, tree.Literal) for item in items):
                return self._code(tree.In(value, items))
        return self._code(tree.Binary("=", value, test))

    def _binary(self, sign: str, left: "Node", right: "Node") -> _Code:
        from kbstore.feel import tree

        first, second = codes = [self._code(left), self._code(right)]
        code = self._strict(sign, codes)
        if code.type != "number":
            return code
        factor = right.value if isinstance(right, tree.Literal) and isinstance(right.value, Decimal) else None
        digits = int("".join(map(str, factor.normalize().as_tuple().digits))) if factor else 0
        if sign not in "*/" or digits != 1:  # Moving the point changes no digit.
            _require_uncut(codes)
        if sign != "/":
            return code
        by_zero = () if factor else (self._fill("=", second.text, self._dialect.literal(0)),)
        ends = digits and 10**9 % digits == 0
        return code._replace(nulls=code.nulls + by_zero, is_cut=first.is_cut or not ends)

    def _strict(self, name: str, operands: Sequence[_Code]) -> _Code:
        operation = " ".join([name, *(operand.type or "null" for operand in operands)])
        if operation not in _RESULTS or operation not in self._dialect.patterns:
            raise InputError(
                f"it has nothing like {name} of ({', '.join(o.type or 'null' for o in operands)})"
            )
        result = _RESULTS[operation]
        nulls = dict.fromkeys(test for operand in operands for test in operand.nulls)
        is_cut = result == "number" and name not in ROUNDINGS and any(each.is_cut for each in operands)
        return _Code(self._fill(operation, *(each.text for each in operands)), result, tuple(nulls), is_cut)


def _type(attribute: Attribute) -> str:
    if attribute.kind not in _TYPES:
        raise InputError(f"{quote(attribute.name)} may hold anything; declare its kind")
    return _TYPES[attribute.kind]


def _require_uncut(codes: Sequence[_Code]) -> None:
    if any(code.is_cut for code in codes):
        raise InputError("it goes on from a quotient, whose last digits differ; divide last, or round first")
