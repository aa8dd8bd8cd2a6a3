"""Writes names, values and conditions as the FEEL of a table's cells."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal
from math import inf

from kbstore.rules import Attribute, Condition, Interval, Kind, Rule, Value
from kbstore.rules.values import canonical, composed, in_order

_LETTER = r"[\w\u0300-\u1fff]"  # FEEL allows the vowel signs of scripts such as Devanagari and Thai.
_WORDS = re.compile(rf"[^\W\d]{_LETTER}*+(?:[ .]{_LETTER}++)*+")
_KEYWORDS = frozenset(
    {"and", "or", "not", "in", "if", "for", "some", "every", "between", "instance", "function"}
    | {"then", "else", "return", "satisfies", "true", "false", "null"}
)


def is_name(text: str) -> bool:
    """Whether text is surely a name or a path, even if the model declares no such thing."""
    return bool(_WORDS.fullmatch(text)) and _KEYWORDS.isdisjoint(text.split())


def is_id(text: str) -> bool:
    """Whether text can be an element's id. No key or name can take one of those that an export makes up."""
    return bool(re.fullmatch(r"(?!_kb-)[A-Za-z_][A-Za-z0-9_.-]*", text))


def name_for(text: str) -> str:
    """The text if every engine reads it as one name, else the nearest thing that is."""
    text = composed(text)
    if is_name(re.sub(r"(?<=\w)[/'-](?=\w)", "_", text)) and "." not in text:
        return text
    plain = re.sub(r"\W", "_", text)
    return plain if is_name(plain) else f"_{plain}"


def literal_text(value: Value) -> str:
    """Write a text, a number, a truth or a date."""
    if isinstance(value, str):
        apart = composed(value) != value  # Unescaped, its accents would be joined on reading.
        return '"' + "".join(_escaped(character, ascii_only=apart) for character in value) + '"'
    if isinstance(value, date):
        return f'date("{value}")'
    # Before DMN 1.5 a number has no exponent.
    return canonical(value) if isinstance(value, bool) else f"{Decimal(canonical(value)):f}"


def _escaped(character: str, *, ascii_only: bool) -> str:
    if character in '"\\':
        return "\\" + character
    plain = character.isprintable() and (character.isascii() or not ascii_only)
    return character if plain or ord(character) > 0xFFFF else f"\\u{ord(character):04x}"


def interval_text(interval: Interval, kind: Kind) -> str:
    """Write a range of values of an ordered kind as one unary test."""
    low, high = (abs(end) != inf and literal_text(kind.value_at(end)) for end in interval[:2])
    if interval.is_point:
        return str(low)
    if not low:
        return f"<{'=' * interval.high_closed} {high}" if high else "not(null)"
    if not high:
        return f">{'=' * interval.low_closed} {low}"
    return f"{'(['[interval.low_closed]}{low}..{high}{')]'[interval.high_closed]}"


def condition_text(condition: Condition) -> str:
    """Write the input entry that passes just what a condition does, in the column of its attribute."""
    tests = [interval_text(interval, condition.kind) for interval in condition.intervals]
    tests += map(literal_text, in_order(condition.values))
    if condition.missing != condition.negated:
        tests.append("null")
    if condition.negated:
        return f"not({', '.join(tests)})" if tests else "-"
    return ", ".join(tests) or "[]"


def allowed_text(attribute: Attribute) -> str:
    """Write the declared values or ranges of an attribute."""
    spans = attribute.bands or filter(None, [attribute.range])
    listed = ", ".join(map(literal_text, attribute.values))
    return listed or ", ".join(interval_text(span, attribute.kind) for span in spans)


def figures_text(rule: Rule) -> str:
    """Write the parts of a rule that a row has no place for. A description loses its outer spaces."""
    note = rule.note * (rule.note != rule.note.strip())
    return replace(rule, conditions=(), conclusions=(), note=note).text.partition(" WITH ")[2]
