"""Keeps a spreadsheet from running a CSV cell as a formula, or turning it into a date or another number.

No exported cell becomes a formula or a date. A workbook's cells are marked as text. In CSV, text such as `1-2` is put
in quotes or gets a leading apostrophe, and reading takes that off again.
"""

import re

from kbstore.formats.regexes import lazy_regex
from kbstore.rules.values import NUMBER

MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_FORMULA = lazy_regex(r"\s*+[=+\-@＝＋－＠]|[\t\r\n]")
_DATE = lazy_regex(rf"(?=\D*+\d)(?:\d++|{MONTH}|[-/:., ]|(?<=\d)t(?=\d)|[ap]m?$)++", re.IGNORECASE)
_NUMBER = lazy_regex(NUMBER)
_STEADY_NUMBER = lazy_regex(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")
_SHOWN_CHARACTERS = 11
"""Excel rounds a longer number when it saves CSV."""


def is_fragile(text: str) -> bool:
    """Whether a spreadsheet that opens this text would act on it or change it."""
    if _NUMBER.fullmatch(text):
        return len(text) > _SHOWN_CHARACTERS or not _STEADY_NUMBER.fullmatch(text)
    return bool(_FORMULA.match(text) or _DATE.fullmatch(text))


def guarded(text: str) -> str:
    """An apostrophe marks text. Text that looks guarded already gets another, so that it comes back whole."""
    return f"'{text}" if is_fragile(text.lstrip("'")) else text


def unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and is_fragile(text.lstrip("'")) else text
