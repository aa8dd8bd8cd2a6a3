"""Reads ZEN's expressions and unary cells."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from kbstore import limits

_TOKEN = re.compile(
    r"""\s*+(\d[\d_]*+(?:\.(?!\.)\d*+)?(?:e[+-]?\d{1,2})?|"[^"]*+"|'[^']*+'|`[^`]*+`|not\ in\b"""
    r"""|[A-Za-z_$\#][\w$\#]*+|\.\.|\?\?|[=!<>]=|\S)""",
    re.ASCII,
)
_NAME = re.compile(r"[A-Za-z_$#][\w$#]*", re.ASCII)
_CONSTANTS = {"true": True, "false": False, "null": None}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in", "not in")
_BINDING = {
    "or": 1,
    "and": 2,
    **dict.fromkeys(COMPARISONS, 3),
    "+": 4,
    "-": 4,
    "*": 6,
    "/": 6,
    "%": 6,
    "^": 7,
    "??": 8,
}
_NOT, _SIGN = 5, 9
_TESTING = frozenset(
    {"contains", "startsWith", "endsWith", "matches", "isNumeric", "all", "some", "none", "one"}
)
_LISTING = frozenset({"flatten", "filter", "map", "flatMap", "split", "keys", "values", "extract"})


class Untranslatable(Exception):
    """FEEL cannot be made to say exactly this, so it is kept as opaque text."""


class Zen(NamedTuple):
    """This is a node of an expression. Its value is a literal's, or a name, or which ends a range includes."""

    operator: str
    parts: tuple["Zen", ...] = ()
    value: Any = None


INPUT = Zen("name", value="$")


def literal(value: object) -> Zen:
    return Zen("literal", value=value)


@lru_cache(maxsize=2**12)
def parse(text: str, unary: bool = False) -> Zen:
    """Read an expression. A `unary` one is a cell, which becomes a test of `$`."""
    parser = _Parser(text)
    node = parser.cell() if unary else parser.expression()
    parser.expect("")
    return node


def _joined(word: str, left: Zen, right: Zen) -> Zen:
    is_chain = word in ("and", "or") and left.operator == word
    return Zen(word, (*(left.parts if is_chain else (left,)), right))


def _role(node: Zen) -> str:
    """Say what a cell without a comparison does: `==` or `in` compare it with the input, and `bool` does not."""
    match node.operator:
        case "list" | "slice" | "range":
            return "in"
        case "not" | "negative":
            return _role(node.parts[0])
        case "if" | "+" | "-" | "*" | "/" | "%" | "^":
            first, second = map(_role, node.parts[-2:])
            return first if first == second else "=="
        case "call":
            return "bool" if node.value in _TESTING else "in" if node.value in _LISTING else "=="
    return "bool" if node.operator in _BINDING else "=="


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens = ["", *reversed(_TOKEN.findall(text.rstrip()))]
        self._depth = 0
        self._in_cell = False
        """In a cell, `and` and `or` stand only between its tests and inside a function's closure."""

    def _take(self, *wanted: str) -> str:
        return self._tokens.pop() if self._tokens[-1] in wanted else ""

    def expect(self, *wanted: str) -> str:
        if self._tokens[-1] not in wanted:
            raise Untranslatable
        return self._tokens.pop()

    def cell(self) -> Zen:
        self._in_cell = True
        node = self._test()
        while word := self._take("and", "or", ","):
            node = _joined(word.replace(",", "or"), node, self._test())
        return node

    def _test(self) -> Zen:
        if sign := self._take(*COMPARISONS):
            return Zen(sign, (INPUT, self.expression()))
        node = self.expression()
        return Zen("call", (node,), "bool") if (role := _role(node)) == "bool" else Zen(role, (INPUT, node))

    def expression(self, binding: int = 0) -> Zen:
        self._depth += 1
        if self._depth > limits.NESTING:
            raise Untranslatable
        node = self._operand()
        while (own := _BINDING.get(self._tokens[-1], 0)) >= max(binding, 3 if self._in_cell else 1):
            sign = self._tokens.pop()
            node = _joined(sign, node, self.expression(own + (sign != "^")))
        if not binding and self._take("?"):
            then = self.expression()
            self.expect(":")
            node = Zen("if", (node, then, self.expression()))
        self._depth -= 1
        return node

    def _operand(self) -> Zen:
        if self._take("not", "!"):
            return Zen("not", (self.expression(_NOT),))
        if self._take("+"):
            return self.expression(_SIGN)
        if self._take("-"):
            node = self.expression(_SIGN)
            return literal(-node.value) if isinstance(node.value, Decimal) else Zen("negative", (node,))
        node = self._primary()
        while node.operator != "range" and (mark := self._take(".", "[")):
            node = Zen("member", (node, literal(self._name()))) if mark == "." else self._index(node)
        return node

    def _name(self) -> str:
        if not _NAME.fullmatch(self._tokens[-1]):
            raise Untranslatable
        return self._tokens.pop()

    def _index(self, target: Zen) -> Zen:
        start = literal(Decimal(0)) if self._tokens[-1] == ":" else self.expression()
        if self.expect("]", ":") == "]":
            return Zen("member", (target, start))
        end = () if self._tokens[-1] == "]" else (self.expression(),)
        self.expect("]")
        return Zen("slice", (target, start, *end))

    def _primary(self) -> Zen:
        token = self._tokens[-1]
        if self._take("(", "["):
            return self._bracketed(token)
        if self._take("{"):
            return Zen("object", tuple(self._listed(self._entry, "}")))
        if token in _CONSTANTS:
            return literal(_CONSTANTS[self._tokens.pop()])
        if token[:1].isascii() and token[:1].isdigit():
            return literal(Decimal(self._tokens.pop().replace("_", "")))
        if len(token) > 1 and token[0] in "'\"`":
            self._tokens.pop()
            return _template(token[1:-1]) if token[0] == "`" else literal(token[1:-1])
        name = self._name()
        if not self._take("("):
            return Zen("name", value=name)
        return Zen("call", tuple(self._listed(self._argument, ")")), name)

    def _bracketed(self, opening: str) -> Zen:
        if opening == "[" and self._take("]"):
            return Zen("list")
        first = self.expression()
        if self._take(".."):
            ends = first, self.expression()
            return Zen("range", ends, (opening == "[", self.expect("]", ")") == "]"))
        if opening == "(":
            self.expect(")")
            return first
        return Zen(
            "list", (first, *(self._listed(self.expression, "]") if self.expect(",", "]") == "," else ()))
        )

    def _listed(self, item: Callable[[], Zen], closing: str) -> list[Zen]:
        items = []
        while not self._take(closing):
            items.append(item())
            if self.expect(",", closing) == closing:
                break
        return items

    def _argument(self) -> Zen:
        in_cell, self._in_cell = self._in_cell, False
        node = self.expression()
        self._in_cell = in_cell
        return Zen("as", (node,), self._name()) if self._take("as") else node

    def _entry(self) -> Zen:
        key = self._primary()
        self.expect(":")
        if key.operator == "list" and len(key.parts) == 1 and key.parts[0].operator == "literal":
            key = key.parts[0]
        if key.operator not in ("name", "literal") or not isinstance(key.value, str):
            raise Untranslatable
        return Zen("entry", (self.expression(),), key.value)


def _template(text: str) -> Zen:
    pieces = re.split(r"\$\{([^{}]*+)\}", text)
    if any("${" in piece or "\\" in piece for piece in pieces[::2]):
        raise Untranslatable
    parts = [
        Zen("call", (parse(p),), "string") if n % 2 else literal(p)
        for n, p in enumerate(pieces)
        if p or n % 2
    ]
    node, *others = parts or [literal("")]
    for other in others:
        node = Zen("+", (node, other))
    return node
