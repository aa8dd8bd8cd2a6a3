"""This module turns conditions and expressions into goals. Any case that passes a test meets its goals."""

from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cache
from math import floor
from typing import Any

from kbstore.feel import to_text
from kbstore.feel.syntax.tree import (
    Between,
    Binary,
    Call,
    If,
    In,
    InstanceOf,
    Literal,
    Logic,
    Loop,
    Name,
    Negation,
    Node,
)  # fmt: skip
from kbstore.regions.solving.goals import (
    ALWAYS,
    FALSE,
    NEVER,
    NULL,
    TRUE,
    Bound,
    Goals,
    Is,
    Sum,
    added,
    either,
    every,
)  # fmt: skip
from kbstore.regions.solving.names import Names, constant, evaluated, literal
from kbstore.regions.solving.scales import place_of
from kbstore.regions.solving.shapes import OPPOSITE, is_truth, passing, ranges, strict
from kbstore.rules import Condition, Kind, Rule
from kbstore.rules.values import in_order

_ITEM = "each item"


class Translation:
    def __init__(self, names: Names) -> None:
        self._names = names
        self.test, self.gives = cache(self._test), cache(self._gives)
        self._constant = cache(constant)

    def fires(self, rule: Rule) -> Goals:
        return every(self.test(test, True) for test in sorted(rule.conditions, key=lambda c: c.signature))

    def fails(self, rule: Rule) -> Goals:
        return either(self.test(test, False) for test in sorted(rule.conditions, key=lambda c: c.signature))

    def _test(self, test: Condition, passes: bool) -> Goals:
        term = self._names.tested(test.attribute)
        named: list[Node]
        options: list[Goals]
        if self._names.is_several(test.attribute):
            named = [Call(Name("list contains"), (term, literal(value))) for value in in_order(test.values)]
            named += [Loop("some", ((_ITEM, term, None),), each) for each in ranges(Name(_ITEM), test)]
            options = [(Is(each, TRUE, passes != test.negated),) for each in named]
        else:
            named = [
                *(Binary("=", term, literal(value)) for value in in_order(test.values)),
                *ranges(term, test),
            ]
            options = [self._settled(each, passes != test.negated) for each in named]
        accepted = either(options) if passes != test.negated else every(options)
        return either([self.known(term) + accepted, self.null(term) if test.missing == passes else NEVER])

    def _settled(self, test: Node, passes: bool) -> Goals:
        """Test a known value. Unlike an expression, a condition simply fails on a value of another type."""
        if isinstance(test, Binary) and test.operator == "=" and isinstance(test.right, Literal):
            if isinstance(test.right.value, bool) and (passes or is_truth(test.left)):
                return self.gives(test.left, test.right.value == passes)
            if not passes and not self._is_ordered(test.left):
                return (Is(test.left, test.right, False),)
        return self.gives(test, passes)

    def _gives(self, node: Node, truth: bool) -> Goals:
        match node:
            case _ if self._is_fixed(node):
                return ALWAYS if self._constant(node)[0] is truth else NEVER
            case Call(Name("not"), (operand,)):
                return self.gives(operand, not truth)
            case Logic(operator, operands):
                parts = [self.gives(operand, truth) for operand in operands]
                return every(parts) if (operator == "and") == truth else either(parts)
            case Binary(operator, left, right) if operator in OPPOSITE:
                return self.compare(left, operator if truth else OPPOSITE[operator], right)
            case Between(value, low, high):
                return self.gives(Logic("and", (Binary(">=", value, low), Binary("<=", value, high))), truth)
            case In(value, tests) if None not in (options := [passing(value, test) for test in tests]):
                return self.gives(Logic("or", tuple(filter(None, options))), truth)
            case If():
                return self.compare(node, "=", Literal(truth))
        return (Is(node, Literal(truth)), *self.known(node))

    def compare(self, left: Node, operator: str, right: Node) -> Goals:
        """Return what makes a comparison true. As in FEEL, null equals null and differs from all else."""
        if operator in (">", ">="):
            return self.compare(right, operator.replace(">", "<"), left)
        if (
            operator in ("=", "!=")
            and not isinstance(left, If)
            and (isinstance(right, If) or self._is_fixed(left))
        ):
            left, right = right, left
        if isinstance(left, If) and self._is_fixed(right):
            otherwise = either([self.gives(left.condition, False), self.null(left.condition)])
            branches = (self.gives(left.condition, True), left.then), (otherwise, left.otherwise)
            return either(taken + self.compare(value, operator, right) for taken, value in branches)
        if self._is_fixed(left) and self._is_fixed(right):
            return ALWAYS if evaluated(Binary(operator, left, right), {}) is True else NEVER
        if operator in ("<", "<="):
            return self._bound(left, operator, right)
        if right == NULL:
            return self.null(left) if operator == "=" else self.known(left)
        if self._is_ordered(left) or self._is_ordered(right):
            if operator == "=":
                return either([self._bound(left, "=", right), self.null(left) + self.null(right)])
            halves = [self.known(one) + self.null(other) for one, other in ((left, right), (right, left))]
            return either([self._bound(right, "<", left), self._bound(left, "<", right), *halves])
        if right in (TRUE, FALSE):
            truth = (right == TRUE) == (operator == "=")
            return either([self.gives(left, truth), NEVER if operator == "=" else self.null(left)])
        if isinstance(right, Literal):
            return (Is(left, right, operator == "="),)
        return (Is(Binary("=", *sorted((left, right), key=to_text)), Literal(operator == "=")),)

    def known(self, node: Node) -> Goals:
        if isinstance(node, Literal):
            return NEVER if node.value is None else ALWAYS
        return every(map(self.known, operands)) if (operands := strict(node)) else (Is(node, NULL, False),)

    def null(self, node: Node) -> Goals:
        if self._is_fixed(node):
            return ALWAYS if self._constant(node)[0] is None else NEVER
        if isinstance(node, InstanceOf):
            return NEVER
        if isinstance(node, Logic):
            return either(map(self.null, node.operands))
        if isinstance(node, Call) and node.function == Name("not") and all(map(is_truth, node.arguments)):
            return either(map(self.null, node.arguments))
        if isinstance(node, Binary) and node.operator in ("=", "!=") and self._is_typed(node):
            return NEVER
        if (operands := strict(node)) and self._is_typed(node):
            options = list(map(self.null, operands))
            if isinstance(node, Binary) and node.operator == "/":
                options.append(self._bound(node.right, "=", Literal(Decimal(0))))
            return either(options)
        return (Is(node, NULL),)

    def _bound(self, left: Node, operator: str, right: Node) -> Goals:
        likes: list[Any] = []
        total = added(self._sum(left, likes), self._sum(right, likes), -1)
        like = next((like for like in likes if isinstance(like, date)), likes[0] if likes else None)
        known = self.known(left) + self.known(right)
        match [term for term in total if term is not None]:
            case [Binary("/", above, below) as ratio] if like is None:
                # Multiplying a ratio out makes it linear, for each sign of the divisor.
                divisor = self._sum(below, likes)
                product = added(added({}, self._sum(above, likes), total[ratio]), divisor, total.get(None, 0))
                return known + either(
                    (
                        self._tightened(added({}, divisor, -sign), "<"),
                        self._tightened(added({}, product, sign), operator),
                    )
                    for sign in (1, -1)
                )
        return (*known, self._tightened(total, operator, like))

    def _tightened(self, total: Sum, operator: str, like: Any = None) -> Bound:
        """Among whole numbers and dates, `a < b` says that `a + 1 <= b`."""
        constant = total.get(None, Fraction(0))
        if operator == "=" or not all(
            term is None or (factor.denominator == 1 and self._names.kind(term).is_discrete)
            for term, factor in total.items()
        ):
            return Bound(total, operator, like)
        least = floor(constant) + 1 if operator == "<" else -floor(-constant)
        return Bound(total | {None: Fraction(least)}, "<=", like)

    def _sum(self, node: Node, likes: list[Any]) -> Sum:
        """Write a term as a sum, and note its constants that are no numbers."""
        if self._is_fixed(node) and (place := place_of(value := self._constant(node)[0])) is not None:
            likes += [] if isinstance(value, Decimal) else [value]
            return {None: place}
        match node:
            case Negation(operand):
                return added({}, self._sum(operand, likes), -1)
            case Binary("+" | "-" as operator, left, right) if self._is_ordered(node):
                return added(self._sum(left, likes), self._sum(right, likes), 1 if operator == "+" else -1)
            case Binary("*" | "/" as operator, left, right):
                first, second = self._sum(left, likes), self._sum(right, likes)
                if second.keys() == {None} and second[None]:
                    return added({}, first, second[None] if operator == "*" else 1 / second[None])
                if operator == "*":
                    if first.keys() == {None}:
                        return added({}, second, first[None])
                    node = Binary("*", *sorted((left, right), key=to_text))
        return {node: Fraction(1)}

    def _is_fixed(self, node: Node) -> bool:
        return bool(self._constant(node))

    def _is_ordered(self, node: Node) -> bool:
        match node:
            case _ if self._is_fixed(node):
                return place_of(self._constant(node)[0]) is not None
            case Binary("+", left, right):  # Texts can be added too.
                return self._is_ordered(left) or self._is_ordered(right)
            case Binary("-" | "*" | "/" | "**") | Negation():
                return True
        return self._names.kind(node).is_ordered

    def _is_typed(self, node: Node) -> bool:
        """Say whether only a missing fact or a division by zero can make it null."""
        if isinstance(node, Binary) and node.operator != "**":
            return self._is_typed(node.left) and self._is_typed(node.right)
        if operands := strict(node):
            return not isinstance(node, Binary) and all(map(self._is_typed, operands))
        return self._is_fixed(node) or self._names.kind(node) is not Kind.ANY
