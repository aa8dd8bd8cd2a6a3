"""The one line of text that a tree has."""

import re
from decimal import Decimal

from kbstore.feel.runtime.types import Type
from kbstore.feel.runtime.values import number_text
from kbstore.feel.syntax import tree
from kbstore.feel.syntax.names import is_plain
from kbstore.feel.syntax.parser import COMPARE, INSTANCE, LEVELS, OPEN, POSTFIX, SIGN, SUM
from kbstore.feel.syntax.reader import KEYWORD_FUNCTIONS
from kbstore.feel.syntax.tokens import quote
from kbstore.feel.syntax.tree import Node

TEST = OPEN - 1  # The level of `< 5`, which stands bare only in some places.
_BARE_TYPES = {"date and time", "years and months duration", "days and time duration", "function"}


def to_text(node: Node, *, backticks: bool = True) -> str:
    """The canonical text of a tree, which parses back to it with no names known.

    Without `backticks` it is standard FEEL, for engines that know the names.
    """
    return _Printer(backticks).text(node)


def _both(left: str, right: str) -> str:
    """`left and right`, without spelling a name such as `date and time` by accident."""
    clash = left.endswith(("date", "days", "years")) and re.match("time|months", right)
    return f"{left} and ({right})" if clash else f"{left} and {right}"


class _Printer:
    def __init__(self, backticks: bool) -> None:
        self.backticks = backticks

    def name(self, name: str) -> str:
        return name if is_plain(name) or not self.backticks else quote(name, "`")

    def key(self, key: str) -> str:
        return key if is_plain(key) else quote(key)

    def type(self, kind: Type) -> str:
        if kind.fields:
            return f"context<{', '.join(f'{self.key(key)}: {self.type(part)}' for key, part in kind.fields)}>"
        if kind.item and kind.name == "function":
            return f"function<{', '.join(map(self.type, kind.parameters))}> -> {self.type(kind.item)}"
        if kind.item:
            return f"{kind.name}<{self.type(kind.item)}>"
        return kind.name if kind.name in _BARE_TYPES else ".".join(map(self.name, kind.name.split(".")))

    def tests(self, nodes: tuple[Node, ...]) -> str:
        return ", ".join([self.text(node, TEST) for node in nodes])

    def text(self, node: Node, needed: int = OPEN) -> str:
        text, level = self.operation(node) or (self.closed(node), POSTFIX)
        return text if level >= needed else f"({text})"

    def operation(self, node: Node) -> tuple[str, int] | None:
        """The text and the level of a node that may need parentheses."""
        text = self.text
        match node:
            case tree.Literal(Decimal() as number):
                return number_text(number), SIGN
            case tree.Negation(operand):
                return f"-{text(operand, SIGN)}", SIGN
            case tree.Binary(operator, left, right):
                level = LEVELS[operator]
                sides = (SUM, SUM) if level == COMPARE else (level, level + 1)
                return f"{text(left, sides[0])} {operator} {text(right, sides[1])}", level
            case tree.Logic(operator, operands):
                line, *rest = [text(operand, LEVELS[operator] + 1) for operand in operands]
                for part in rest:
                    line = _both(line, part) if operator == "and" else f"{line} or {part}"
                return line, LEVELS[operator]
            case tree.Between(value, low, high):
                return f"{text(value, SUM)} between {_both(text(low, SUM), text(high, SUM))}", COMPARE
            case tree.In(value, tests):
                bare = len(tests) == 1 and not isinstance(tests[0], tree.Comparison)
                return (
                    f"{text(value, SUM)} in {text(tests[0], SUM) if bare else f'({self.tests(tests)})'}",
                    COMPARE,
                )
            case tree.InstanceOf(value, kind):
                return f"{text(value, SUM)} instance of {self.type(kind)}", INSTANCE
            case tree.Comparison(operator, operand):
                return f"{operator} {text(operand, SUM)}", TEST
            case tree.If(condition, then, otherwise):
                return f"if {text(condition)} then {text(then)} else {text(otherwise)}", OPEN
            case tree.Loop(keyword, variables, body):
                heads = [
                    f"{self.name(name)} in {text(start, OPEN + 1)}"
                    + (f"..{text(end, OPEN + 1)}" if end else "")
                    for name, start, end in variables
                ]
                return (
                    f"{keyword} {', '.join(heads)} {'return' if keyword == 'for' else 'satisfies'} {text(body)}",
                    OPEN,
                )
            case tree.Lambda(parameters, body, external):
                heads = [
                    self.name(name) + (f": {self.type(kind)}" if kind else "") for name, kind in parameters
                ]
                return f"function({', '.join(heads)}) {'external ' * external}{text(body)}", OPEN
        return None

    def closed(self, node: Node) -> str:
        text = self.text
        match node:
            case tree.Literal(value):
                return (
                    quote(value)
                    if isinstance(value, str)
                    else "null"
                    if value is None
                    else str(value).lower()
                )
            case tree.Temporal(spelling):
                return f"@{quote(spelling)}"
            case tree.Name(name):
                return self.name(name)
            case tree.Path(target, name):
                return f"{text(target, POSTFIX)}.{self.name(name)}"
            case tree.Filter(target, condition):
                return f"{text(target, POSTFIX)}[{text(condition)}]"
            case tree.Call(function, arguments, names):
                bare = (
                    isinstance(function, tree.Name) and function.name in KEYWORD_FUNCTIONS and function.name
                )
                named = ", ".join(
                    f"{self.name(name)}: {text(one, TEST)}"
                    for name, one in zip(names, arguments, strict=False)
                )
                return f"{bare or text(function, POSTFIX)}({named or self.tests(arguments)})"
            case tree.Interval(start, end, start_included, end_included):
                return f"{'(['[start_included]}{text(start, SUM)}..{text(end, SUM)}{')]'[end_included]}"
            case tree.List(items):
                return f"[{self.tests(items)}]"
            case tree.Context(entries):
                return (
                    "{" + ", ".join([f"{self.key(key)}: {text(value, TEST)}" for key, value in entries]) + "}"
                )
            case tree.UnaryTests((tree.Call(tree.Name("not")) as call,), False):
                return f"({text(call)})"
            case tree.UnaryTests(tests, negated):
                return f"not({self.tests(tests)})" if negated else self.tests(tests) or "-"
        raise TypeError(f"{node!r} is not a node")
