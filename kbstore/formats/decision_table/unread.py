"""Recognises cells that no rule can express yet, so that the import stops and does not take them for labels."""

import re
from collections.abc import Iterable

from kbstore.formats.decision_table.refusals import LONGEST, refusal
from kbstore.formats.sheets.numbers import AMOUNT, WRITTEN
from kbstore.formats.sheets.table import folded

_PATTERN = re.compile(
    r"""\S*\*.* | .*\*                                   # SW*, *son or bad.*
      | [!=]~.* | ~\s.* | \^\S+ | /.+/ | \S*(?:\.\+|\\[dw]|\[\w-\w\S*\])\S*  # a regular expression
      | [A-Z0-9]+\?[A-Z0-9?]* | \?+[A-Z0-9]+             # SW?
      | %?[A-Z]+[0-9]*% | [A-Z][0-9]+\.[xX]+             # SW% or E11.x
      | (?i:(?:starts?|starting|begins?|beginning|ends?|ending)\ with\b.+)
      | (?i:(?:like|contains|matches)\s*["'“‘].+)""",
    re.VERBOSE,
)

_COLUMN = "\0"
_TOKEN = re.compile(
    rf"(?P<operator>\*\*?|[×÷^+/−]|(?<![^\W\d])-|-(?![^\W\d])|(?<= )(?:x|of|plus|minus|times)(?= ))"
    rf"|(?P<number>(?:{AMOUNT}|{WRITTEN})(?!\w))|(?P<name>\0|\w[\w.-]*)|[\s()]|(?P<other>.)",
    re.IGNORECASE | re.DOTALL,
)
_SHAPES: dict[str | None, str] = {"operator": "o", "other": "?"}
_CALL = re.compile(r"=?(?:min|max|sum|abs|round|floor|ceiling|if)\(.+\)|=[\w$(].*[*/+(].*", re.IGNORECASE)
_SIGN = re.compile(r"[-*×÷^+/−(]| (?:x|of|plus|minus|times) ", re.IGNORECASE)


def is_pattern(text: str) -> bool:
    return len(text) <= LONGEST and any(map(str.isalnum, text)) and bool(_PATTERN.fullmatch(text))


class Arithmetic:
    """Tells base * 1.2 from prose such as "aspirin + rest" or "2 x daily", knowing the table's columns."""

    def __init__(self, columns: Iterable[str]) -> None:
        self.columns = frozenset(map(folded, columns))
        self._phrases = sorted((name for name in self.columns if " " in name), key=len, reverse=True)

    def is_in(self, text: str) -> bool:
        if len(text) > LONGEST or not _SIGN.search(text):
            return False
        if _CALL.fullmatch(text):
            return True
        text = " ".join(text.split())
        for phrase in (phrase for phrase in self._phrases if phrase in folded(text)):
            text = re.sub(rf"(?<!\w){re.escape(phrase)}(?!\w)", _COLUMN, text, flags=re.IGNORECASE)
        tokens = [token for token in _TOKEN.finditer(text) if token.lastgroup]
        if len(tokens) > 3 and tokens[-2]["number"] and tokens[-1]["name"] and self._known(tokens):
            tokens.pop()  # The unit in weight x 10 mg.
        if not re.fullmatch("n(?:on)+", "".join(_SHAPES.get(token.lastgroup, "n") for token in tokens)):
            return False
        operators = {token[0].lower() for token in tokens[1::2]}
        numbers = [token[0] for token in tokens if token["number"]]
        names = [token[0] for token in tokens if token["name"]]
        known = self._known(tokens)
        if operators & {"*", "**", "÷", "^"} or (known and (numbers or known == names)):
            return True
        if not numbers or "of" in operators:
            return False
        if " / " in text and tokens[0]["name"] and tokens[-1]["number"]:
            return True
        # Whole numbers are common in labels, as in "Tier - 1", and so are bands such as 1.5 - 2.5.
        is_rate = bool(names) and not all(map(str.isdigit, numbers)) and "/" not in operators
        is_margin = " - " in text and tokens[-1][0].endswith("%")  # As in prime - 0.5%, but not Gold - $40.
        return " + " in text or (is_rate and (is_margin or operators != {"-"}))

    def _known(self, tokens: list[re.Match[str]]) -> list[str]:
        return [t[0] for t in tokens if t["name"] and (t[0] == _COLUMN or folded(t[0]) in self.columns)]

    def refuse(self, text: str) -> None:
        if self.is_in(text):
            raise refusal(text, "is arithmetic, which a rule cannot hold; give its result")
