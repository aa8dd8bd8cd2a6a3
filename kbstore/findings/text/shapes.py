"""What a value looks like, apart from what it says."""

import re

from kbstore.findings.text.words import LONGEST, words_in
from kbstore.rules import Value
from kbstore.rules.values import parse_number

NUMBER, TRUTH, TEXT, DATE = "a number", "a truth value", "text", "a date"

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_FILLING = re.compile(r"[\w\s.'-]+")


def type_of(value: Value) -> str:
    """Name a value's type, and say if a text only differs from another type by its quotes."""
    if isinstance(value, str):
        return TEXT if (look := look_of(value)) == TEXT else f"{look} in quotes"
    return TRUTH if isinstance(value, bool) else NUMBER if isinstance(value, int | float) else DATE


def look_of(text: str) -> str:
    """Name the type that a text would have without its quotes."""
    if text.lower() in ("true", "false"):
        return TRUTH
    return NUMBER if parse_number(text) is not None else DATE if _DAY.fullmatch(text) else TEXT


def outline(text: str) -> str:
    """Keep a text's punctuation, with a dot for whatever stands between. A code keeps the places of its digits."""
    if text.isupper() and text.isalnum() and not text.isalpha():
        return re.sub(r"\d", "9", re.sub(r"\D", "A", text))
    return _FILLING.sub("…", text) if len(text) <= LONGEST else ""


def case_of(text: str) -> str:
    """Name the habit of letter case that a text follows, if it has letters that have a case."""
    words = [word for word in words_in(text) if word.lower() != word.upper()]
    if not words or not text[0].isalpha():
        return ""
    if text.isupper():
        return "are in capitals"
    return "begin with a capital" if text[0].isupper() else "begin with a small letter"


def is_uneven(text: str) -> bool:
    """Say whether just one of the words that underscores join is in another case, as in All_FINAL_ORDERS."""
    words = [word for word in text.split("_") if word.isalpha()]
    if len(words) < 3 or " " in text:
        return False
    odd = min(sum(not word.isupper() for word in words), sum(not word.islower() for word in words))
    return odd == 1 and any(
        word.istitle() and len(word) > 1 for word in words[text.split("_")[-1].islower() :]
    )


def unpaired(text: str) -> str:
    """Give the bracket or quotation mark of a text that lacks its partner, if any does."""
    if sum(map(text.count, "([")) != sum(map(text.count, ")]")):  # A range may be written [1, 5).
        pair = "()" if text.count("(") != text.count(")") else "[]"
        return max(pair, key=text.count)
    for pair in "{}", "“”":
        if text.count(pair[0]) != text.count(pair[1]):
            return max(pair, key=text.count)
    return '"' if text.count('"') % 2 and not re.search(r'\d"', text) else ""  # 12" is twelve inches.
