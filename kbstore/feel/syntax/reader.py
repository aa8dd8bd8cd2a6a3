"""The parser's place among the tokens, and the reading of names and types."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from kbstore import limits
from kbstore.feel.runtime.types import Type
from kbstore.feel.syntax.names import KEYWORDS, Names, known_names, spell, words_end
from kbstore.feel.syntax.tokens import ExpressionError, Token, scan, syntax_error, unquote

T = TypeVar("T")

KEYWORD_FUNCTIONS = frozenset({"date and time", "years and months duration", "get or else"})
_FUNCTIONS = Names(KEYWORD_FUNCTIONS)
_TYPES = Names({"date and time", "years and months duration", "days and time duration"})
_NAME_SYMBOLS = frozenset("./-+*")
_HINTS = {
    "'": "text goes in double quotes",
    "“": "text goes in straight double quotes",
    "”": "text goes in straight double quotes",
    "&": "write 'and'",
    "|": "write 'or'",
    "!": "write not(...)",
    "%": "write modulo(a, b) for a remainder",
    "^": "write '**' for a power",
}


class Reader:
    """A cursor over the tokens of one text."""

    def __init__(self, text: str, known: frozenset[str]) -> None:
        limits.require(len(text), limits.EXPRESSION_CHARACTERS, "characters in an expression")
        self.text = text
        self.tokens = [*scan(text), Token("end", "", len(text), False)]
        self.place = 0
        self.given = known_names(known)
        self.declared = Names()

    @property
    def token(self) -> Token:
        return self.tokens[self.place]

    def ahead(self) -> str:
        return self.tokens[min(self.place + 1, len(self.tokens) - 1)].text

    def advance(self) -> Token:
        self.place += 1
        return self.tokens[self.place - 1]

    def take(self, text: str) -> bool:
        found = self.tokens[self.place].text == text
        self.place += found
        return found

    def expect(self, text: str, expected: str = "") -> None:
        if not self.take(text):
            raise self.error(expected or repr(text))

    def error(self, expected: str) -> ExpressionError:
        kind, text, offset, _ = self.token
        if kind == "unclosed":
            mark = "*/" if text[0] == "/" else text[0]
            return syntax_error(self.text, offset, f"expected a closing {mark} for what starts here")
        found = "the end" if kind == "end" else repr(text[:40])
        hint = f"; {_HINTS[text]}" if text in _HINTS else ""
        return syntax_error(self.text, offset, f"expected {expected}, but found {found}{hint}")

    def series(self, read: Callable[[], T], closer: str) -> tuple[T, ...]:
        """Items between commas, up to and including the closing bracket."""
        items: list[T] = []
        while not self.take(closer):
            if items:
                self.expect(",", f"',' or {closer!r}")
            items.append(read())
        return tuple(items)

    def known_name(self) -> tuple[int, str]:
        return max(names.longest(self.tokens, self.place) for names in (self.given, self.declared))

    def name(self, expected: str = "a name", *, keywords: bool = False) -> str:
        """The longest of a known name and a run of words. After a dot, it may start with a keyword."""
        if self.token.kind == "quoted":
            return unquote(self.advance().text)
        start, (end, name) = self.place, self.known_name()
        called_end, called = _FUNCTIONS.longest(self.tokens, start)
        if called_end > end and self.tokens[called_end].text == "(" and not keywords:
            end, name = called_end, called
        if self.token.kind == "word" and (keywords or self.token.text not in KEYWORDS):
            last = start + 1 if self.token.text == "?" else words_end(self.tokens, start)
            if last > end:
                end, name = last, spell(self.tokens[start:last])
        if end == start:
            raise self.error(expected)
        self.place = end
        return name

    def new_name_end(self, stop: str = "") -> int:
        """The end of a name that is being declared, which may hold keywords and symbols."""
        end = self.place
        if self.token.kind == "quoted":
            return end + 1
        if self.token.kind == "word":
            end += 1
            while (token := self.tokens[end]).text != stop and (
                token.kind in ("word", "number") or token.text in _NAME_SYMBOLS
            ):
                end += 1
        return end

    def new_name(self, stop: str = "", *, declare: bool = True) -> str:
        if self.token.kind == "quoted":
            return unquote(self.advance().text)
        start, self.place = self.place, self.new_name_end(stop)
        if self.place == start:
            raise self.error("a name")
        name = spell(self.tokens[start : self.place])
        limits.require(len(name), limits.NAME_CHARACTERS, "characters in a name")
        if declare:
            self.declared.add(name)
        return name

    def key(self, *, declare: bool = True) -> str:
        key = unquote(self.advance().text) if self.token.kind == "string" else self.new_name(declare=declare)
        self.expect(":")
        return key

    def type(self, depth: int = 0) -> Type:
        limits.require(depth, limits.NESTING, "levels in a type")
        inner = partial(self.type, depth + 1)
        if self.token.text in ("list", "range", "context", "function") and self.ahead() == "<":
            name = self.advance().text
            self.advance()
            if name == "context":
                return Type(name, fields=self.series(lambda: (self.key(declare=False), inner()), ">"))
            if name == "function":
                parameters = self.series(inner, ">")
                self.expect("->")
                return Type(name, inner(), parameters=parameters)
            item = inner()
            self.expect(">")
            return Type(name, item)
        end, name = _TYPES.longest(self.tokens, self.place)
        self.place = end
        name = name or ("function" if self.take("function") else self.name("a type"))
        while self.take("."):
            name += "." + self.name("a type")
        return Type(name)
