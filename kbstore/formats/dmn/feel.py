"""The part of FEEL that a rule can hold: names, literals and simple unary tests."""

import re
from dataclasses import dataclass
from decimal import Decimal
from math import inf
from typing import NoReturn

from kbstore import limits
from kbstore.errors import InputError
from kbstore.rules import Condition, Interval, Kind, Value, in_range
from kbstore.rules.intervals import complement, union
from kbstore.rules.values import Quoted, canonical, composed, in_order, parse_number

_NUMBER = r"(?:-\s*+)?(?:[0-9]++(?:\.[0-9]++)?|\.[0-9]++)(?:[eE][+-]?[0-9]++)?"
_STRING = r'"(?:[^"\\]|\\.)*+"'
_LITERAL = re.compile(rf"{_STRING}|{_NUMBER}|true|false|null", re.DOTALL)
_MEMBER = re.compile(
    rf"""\s*+(?:
        (?P<sign>[<>]=?)\s*+(?P<end>{_NUMBER})
      | (?P<opening>[\[(\]])\s*+(?P<low>{_NUMBER})\s*+\.\.\s*+(?P<high>{_NUMBER})\s*+(?P<closing>[\])\[])
      | (?:=\s*+)?(?P<literal>{_LITERAL.pattern})
    )\s*+(?:,(?!\s*+\Z)|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_NEGATION = re.compile(rf"not\s*+\((.+)\)|!=\s*+({_LITERAL.pattern})", re.DOTALL)
_ESCAPE = re.compile(r"""\\(u[0-9a-fA-F]{4}|U(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|["'\\nrt])""")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_LETTER = r"[\w\u0300-\u1fff]"  # FEEL allows the vowel signs of scripts such as Devanagari and Thai.
_WORDS = re.compile(rf"[^\W\d]{_LETTER}*+(?:[ .]{_LETTER}++)*+")
_KEYWORDS = frozenset(
    {"and", "or", "not", "in", "if", "for", "some", "every", "between", "instance", "function"}
    | {"then", "else", "return", "satisfies", "true", "false", "null"}
)


@dataclass(frozen=True)
class Tests:
    """A list of alternatives, or its negation."""

    values: tuple[Value, ...] = ()
    spans: tuple[Interval, ...] = ()
    null: bool = False
    negated: bool = False

    @property
    def kinds(self) -> list[Kind]:
        return list(dict.fromkeys([*map(Kind.of, self.values), *(Kind.NUMERIC for _ in self.spans)]))

    def conditions(self, name: str, *, may_be_null: bool) -> list[Condition]:
        """One condition, or two that exclude each other where null passes along with some values.

        Null differs from every literal, so it passes not("a"). That counts only where `may_be_null`.
        """
        known = Condition(name, frozenset(self.values), self.negated)
        if self.spans:
            spans = union(
                [*self.spans, *(Interval.point(v) for v in self.values if isinstance(v, int | float))]
            )
            known = in_range(name, complement(spans) if self.negated else spans)
        if self.negated:
            return (
                [known, Condition(name, missing=True)]
                if may_be_null and not (self.null or self.spans)
                else [known]
            )
        return [known] * bool(self.values or self.spans or not self.null) + [
            Condition(name, missing=True)
        ] * self.null


def parse_tests(text: str) -> Tests | None:
    """None for a cell that anything passes."""
    limits.require(len(text), limits.LINE_CHARACTERS, "characters in one cell")
    if text in ("", "-"):
        return None
    if text == "[]":
        return Tests()
    negation = _NEGATION.fullmatch(text)
    members = (negation[1] or negation[2]) if negation else text
    literals, spans, at = [], [], 0
    while at < len(members):
        member = _MEMBER.match(members, at) or _refuse(text, "a simple unary test")
        at = member.end()
        if member["literal"]:
            literals.append(parse_literal(member["literal"]))
        elif member["sign"]:
            spans.append(Interval.compared(member["sign"], _number(member["end"])))
        else:
            low, high = _number(member["low"]), _number(member["high"])
            spans.append(Interval(low, high, member["opening"] == "[", member["closing"] == "]"))
            if spans[-1].is_empty:
                raise InputError(f"the range {spans[-1]} holds no number")
    values = tuple(value for value in literals if value is not None)
    return Tests(values, tuple(spans), len(values) < len(literals), bool(negation))


def parse_literal(text: str) -> Value | None:
    """None for null, and for an empty cell."""
    if text in ("", "null"):
        return None
    if not _LITERAL.fullmatch(text):
        _refuse(text, "a string, a number or a boolean")
    if text.startswith('"'):
        plain = _ESCAPE.sub(_unescaped, composed(text[1:-1]))
        return Quoted(plain.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass"))
    return text == "true" if text in ("true", "false") else _number(text)


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)


def _number(text: str) -> float:
    number = parse_number("".join(text.split()))
    if number is None:
        raise InputError(f"the number {text[:60]} is too large")
    return number


def _refuse(text: str, wanted: str) -> NoReturn:
    bare = _WORDS.search(re.sub(_STRING + "?", "", text.removeprefix("not")))
    why = f"is not {wanted}, and other FEEL is not supported"
    if call := re.search(r'@(?=")|\b(?:date and time|date|time|duration)(?=\s*+\()', text[:1000]):
        why = f"uses {call[0]}, and dates, times and durations are not supported"
    elif bare and bare[0] == text:
        why = "is a variable, which a rule cannot refer to; text needs double quotes"
    raise InputError(f"{text[:80]!r} {why}")


def is_name(text: str) -> bool:
    """Whether text is surely a name or a path, even if the model declares no such thing."""
    return bool(_WORDS.fullmatch(text)) and _KEYWORDS.isdisjoint(text.split())


def name_for(text: str) -> str:
    """The text if every engine reads it as one name, else the nearest thing that is."""
    text = composed(text)
    if is_name(re.sub(r"(?<=\w)[/'-](?=\w)", "_", text)) and "." not in text:
        return text
    plain = re.sub(r"\W", "_", text)
    return plain if is_name(plain) else f"_{plain}"


def literal_text(value: Value) -> str:
    if isinstance(value, str):
        apart = composed(value) != value  # Unescaped, its accents would be joined on reading.
        return '"' + "".join(_escaped(character, ascii_only=apart) for character in value) + '"'
    # Before DMN 1.5 a number has no exponent.
    return canonical(value) if isinstance(value, bool) else f"{Decimal(canonical(value)):f}"


def _escaped(character: str, *, ascii_only: bool) -> str:
    if character in '"\\':
        return "\\" + character
    plain = character.isprintable() and (character.isascii() or not ascii_only)
    return character if plain or ord(character) > 0xFFFF else f"\\u{ord(character):04x}"


def interval_text(interval: Interval) -> str:
    low, high, low_closed, high_closed = interval
    if interval.is_point:
        return literal_text(low)
    if low == -inf:
        return "not(null)" if high == inf else f"<{'=' * high_closed} {literal_text(high)}"
    if high == inf:
        return f">{'=' * low_closed} {literal_text(low)}"
    return f"{'(['[low_closed]}{literal_text(low)}..{literal_text(high)}{')]'[high_closed]}"


def condition_text(condition: Condition) -> str:
    if condition.only_missing:
        return "null"
    if condition.intervals:
        return ", ".join(map(interval_text, condition.intervals))
    literals = [literal_text(value) for value in in_order(condition.values)]
    if condition.negated:
        return f"not({', '.join([*literals, 'null'])})"
    return ", ".join(literals) or "[]"
