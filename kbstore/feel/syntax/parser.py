"""The grammar of FEEL, read by precedence climbing."""

from collections.abc import Callable
from decimal import Decimal, DecimalException
from typing import TypeVar

from kbstore import limits
from kbstore.errors import LimitError
from kbstore.feel.runtime.types import Type
from kbstore.feel.runtime.values import DECIMAL, too_large
from kbstore.feel.syntax import tree
from kbstore.feel.syntax.names import ENDINGS
from kbstore.feel.syntax.reader import Reader
from kbstore.feel.syntax.tokens import unquote
from kbstore.feel.syntax.tree import Node

Root = TypeVar("Root", bound=Node)

OPEN, OR, AND, COMPARE, INSTANCE, SUM, PRODUCT, POWER, SIGN, POSTFIX = range(10)
COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
LEVELS = {
    "or": OR,
    "and": AND,
    "instance": INSTANCE,
    "+": SUM,
    "-": SUM,
    "*": PRODUCT,
    "/": PRODUCT,
    "**": POWER,
}
LEVELS |= dict.fromkeys((*COMPARISONS, "in", "between"), COMPARE)
_CONSTANTS = {"true": True, "false": False, "null": None}
_AFTER_A_RANGE = ENDINGS | {"", ",", ")", "]", "}", "=", "!=", ".", "instance"}


class Parser(Reader):
    """Each method reads one form of the grammar, and leaves the cursor behind it."""

    open_ranges = 0

    def whole(self, read: Callable[[], Root], expected: str = "an operator or the end") -> Root:
        """The tree of the whole text. A chain such as `a + b + c` deepens it without nesting in the text."""
        try:
            node = read()
        except RecursionError:
            raise LimitError(
                f"too many levels in an expression: the limit is {limits.EXPRESSION_DEPTH}"
            ) from None
        self.expect("", expected)
        level: list[Node] = [node]
        depth = 1
        while level := [child for one in level for child, _ in tree.children(one)]:
            depth += 1
            limits.require(depth, limits.EXPRESSION_DEPTH, "levels in an expression")
        return node

    def unary_tests(self) -> tree.UnaryTests:
        if self.token.kind == "end" or (self.ahead() == "" and self.take("-")):
            return tree.UnaryTests(())
        if self.ahead() == "(" and self.take("not"):
            self.advance()
            tests = self.tests(self.test())
            self.expect(")", "',' or ')'")
            if self.token.text == "":
                return tree.UnaryTests(tests, negated=True)
            self.place = 0  # It was the function, as in `not(a) and b`.
        return tree.UnaryTests(self.tests(self.test()))

    def tests(self, first: Node) -> tuple[Node, ...]:
        tests = [first]
        while self.take(","):
            tests.append(self.test())
        return tuple(tests)

    def test(self, level: int = OPEN) -> Node:
        if self.token.text in COMPARISONS:
            return tree.Comparison(self.advance().text, self.expression(SUM))
        return self.expression(level)

    def expression(self, level: int = OPEN, first: Node | None = None) -> Node:
        """An expression whose operators bind at least as tightly as `level`. Its first value may be read already."""
        if first is None and self.take("-"):
            left = _negated(self.expression(SIGN))
        else:
            left = self.postfix(first or self.primary())
        while LEVELS.get(self.token.text, -1) >= level:
            left = self.infix(left, self.advance().text)
        return left

    def infix(self, left: Node, operator: str) -> Node:
        tighter = LEVELS[operator] + 1
        match operator:
            case "and" | "or":
                operands = [left, self.expression(tighter)]
                while self.take(operator):
                    operands.append(self.expression(tighter))
                return joined(operator, operands)
            case "between":
                low = self.expression(tighter)
                self.expect("and")
                return tree.Between(left, low, self.expression(tighter))
            case "instance":
                self.expect("of")
                return tree.InstanceOf(left, self.type())
            case "in" if self.take("("):
                first = self.test()
                if self.token.text != ",":
                    return tree.In(left, (self.expression(tighter, self.parenthesis(first)),))
                tests = self.tests(first)
                self.expect(")", "',' or ')'")
                return tree.In(left, tests)
            case "in":
                return tree.In(left, (self.test(tighter),))
        return tree.Binary(operator, left, self.expression(tighter))

    def postfix(self, node: Node) -> Node:
        while True:
            if self.take("."):
                node = tree.Path(node, self.name(keywords=True))
            elif self.take("("):
                node = self.call(node)
            elif not (self.open_ranges and self.ahead() in _AFTER_A_RANGE) and self.take("["):
                node = tree.Filter(node, self.expression())
                self.expect("]")
            else:
                return node

    def call(self, function: Node) -> Node:
        if self.tokens[self.new_name_end()].text != ":":
            return tree.Call(function, self.series(self.test, ")"))
        named = self.series(lambda: (self.key(declare=False), self.test()), ")")
        return tree.Call(function, tuple(value for _, value in named), tuple(name for name, _ in named))

    def primary(self) -> Node:
        kind, text, _, _ = self.token
        if kind == "number":
            return tree.Literal(_number(self.advance().text))
        if kind == "string":
            return tree.Literal(unquote(self.advance().text))
        if kind == "symbol":
            return self.bracketed()
        if self.known_name()[0] > self.place:
            return tree.Name(self.name())
        if text in _CONSTANTS:
            return tree.Literal(_CONSTANTS[self.advance().text])
        if text in ("for", "some", "every"):
            return self.loop(self.advance().text)
        if text in ("and", "or") and self.ahead() == "(":
            return tree.Name(self.advance().text)
        if self.take("if"):
            condition = self.expression()
            self.expect("then")
            then = self.expression()
            self.expect("else")
            return tree.If(condition, then, self.expression())
        if self.take("function"):
            self.expect("(")
            parameters = self.series(self.parameter, ")")
            external = self.ahead() == "{" and self.take("external")
            return tree.Lambda(parameters, self.expression(), external)
        return tree.Name(self.name("a value"))

    def bracketed(self) -> Node:
        if self.take("("):
            return self.parenthesis(self.test())
        if self.take("{"):
            return tree.Context(self.series(lambda: (self.key(), self.test()), "}"))
        if self.take("]"):
            return self.interval(self.expression(SUM), False)
        if self.take("@"):
            if self.token.kind != "string":
                raise self.error("a date, time or duration in double quotes")
            return tree.Temporal(unquote(self.advance().text))
        self.expect("[", "a value")
        # In `[]1..2]]` the second bracket opens a range.
        if self.token.text == "]" and not self.starts_a_range():
            self.advance()
            return tree.List(())
        first = self.test()
        if self.token.text == "..":
            return self.interval(first, True)
        items = self.tests(first)
        self.expect("]", "',' or ']'")
        return tree.List(items)

    def starts_a_range(self) -> bool:
        return self.ahead() == "@" or self.tokens[self.place + 1].kind in ("number", "string")

    def parenthesis(self, first: Node) -> Node:
        if self.token.text == "..":
            return self.interval(first, False)
        self.expect(")")
        return first

    def interval(self, start: Node, start_included: bool) -> Node:
        self.expect("..")
        self.open_ranges += 1
        end = self.expression(SUM)
        self.open_ranges -= 1
        if self.token.text not in ("]", ")", "["):
            raise self.error("']' or ')' to end the range")
        return tree.Interval(start, end, start_included, self.advance().text == "]")

    def parameter(self) -> tuple[str, Type | None]:
        return self.new_name(), self.type() if self.take(":") else None

    def loop(self, keyword: str) -> Node:
        variables: list[tuple[str, Node, Node | None]] = []
        while not variables or self.take(","):
            name = self.new_name("in")
            self.expect("in")
            variables.append((name, self.expression(), self.expression() if self.take("..") else None))
        self.expect("return" if keyword == "for" else "satisfies")
        return tree.Loop(keyword, tuple(variables), self.expression())


def joined(operator: str, operands: list[Node]) -> Node:
    """The `and` or `or` of some operands, as one flat node."""
    flat: list[Node] = []
    for one in operands:
        flat.extend(one.operands if isinstance(one, tree.Logic) and one.operator == operator else [one])
    return tree.Logic(operator, tuple(flat)) if len(flat) > 1 else flat[0]


def _number(text: str) -> Decimal:
    try:
        return DECIMAL.create_decimal(text)
    except DecimalException:
        raise too_large() from None


def _negated(node: Node) -> Node:
    if isinstance(node, tree.Literal) and isinstance(node.value, Decimal):
        return tree.Literal(DECIMAL.minus(node.value))
    return tree.Negation(node)
