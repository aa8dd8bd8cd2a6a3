"""Tells arithmetic such as base * 1.2 from prose such as "aspirin + rest", and translates it to FEEL.

`<= income x 4`, `[5..limit)`, `< today`, `2% of amount` and `max(base, 5)` are expressions, and so is a column's name
among outputs that are numbers. The headers `Price / kg`, `Speed (km/h)` and `Yes/No` are names, and prose such as
`Price + VAT applies` or `Tier - 1` stays text. Some cells may be either, and are refused until they are put in braces
or in quotes: `Gold + 1` among words, `weight x 10 mg`, `price + 10%` where nothing is a rate, `=B2*2`, `5*`, and a
very long cell that opens with a sum.
"""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from kbstore.formats.decision_table import cells
from kbstore.formats.decision_table.refusals import LONGEST, refusal
from kbstore.formats.decision_table.units import is_unit
from kbstore.formats.decision_table.wording import NUMBER
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import Numbers
from kbstore.formats.sheets.table import folded

_FUNCTIONS = {name: name for name in ("min", "max", "sum", "abs", "floor", "ceiling", "today")}
_FUNCTIONS |= {"round": "round half up"}
_OPERATORS = {
    "×": "*",
    "x": "*",
    "times": "*",
    "of": "*",
    "÷": "/",
    "^": "**",
    "−": "-",
    "plus": "+",
    "minus": "-",
}
_WORD = r"(?!(?:x|of|plus|minus|times|and|or|to)\b(?![.-]\w))[^\W\d]\w*+(?:\.\w++|(?<=[^\W\d])-[^\W\d]\w*+)*+"
_TOKENS = (
    rf"(?P<f>{'|'.join(_FUNCTIONS)})(?=\()"
    r"|(?P<o>\*\*?|[-×÷^+/−]|(?<= )(?:x|of|plus|minus|times)(?= ))"
    rf"|(?P<n>{NUMBER})(?!\w)|(?P<v>{_WORD}(?: {_WORD}){{0,2}}|x\b)|(?P<p>[(),;])|(?P<q>\S)"
)
"""A token is a function, an operator, a number, a variable, punctuation or something queer."""
_SIGN = lazy_regex(r"[-*×÷^+/−(]| (?:x|of|plus|minus|times|then) |[0-9]x ", re.IGNORECASE)
_SPREADSHEET = lazy_regex(r"=?(?:if|vlookup)\(.+\)|=.*\b\$?[A-Z]{1,2}\$?[0-9]+\b.*[*/+()].*")
_INTENDED = lazy_regex(r"[\w)] ?[*×] ?[0-9(]|^[0-9.,]++% of |^if .*[<>=].* then .* else ")
"""Beside the name of a column, this was meant to compute, even if it cannot be read."""
_RATE = lazy_regex(
    r"rate|prime|libor|sofr|sonia|euribor|\bapr\b|margin|interest|spread|percent|%|\bltv\b", re.IGNORECASE
)


class Token(NamedTuple):
    kind: str
    """This is a letter from `_TOKENS`, or c for a column, or the punctuation itself."""
    text: str


class Arithmetic:
    """This reads the sums in one table, and knows the names of its columns."""

    def __init__(self, columns: Iterable[str], numbers: Numbers) -> None:
        self._numbers = numbers
        self._spellings = {folded(name): name for name in columns}
        self.columns = frozenset(self._spellings)
        names = sorted((name for name in self.columns if name[:1].isalpha()), key=len, reverse=True)
        known = "|".join(re.escape(name).replace(r"\ ", "[ _]") for name in names) or "(?!)"
        self._column = lazy_regex(rf"(?<!\w)(?:{known})(?!\w)", re.IGNORECASE)
        # A name that only begins with a column's is another name.
        self._token = lazy_regex(rf"(?P<c>{known})(?![\w(]| {_WORD})|{_TOKENS}", re.IGNORECASE)

    def mentions_column(self, text: str) -> bool:
        return len(text) <= LONGEST and bool(self._column.search(text))

    def names_in(self, text: str) -> list[str]:
        return [folded(token.text) for token in self._tokens(text) if token.kind in "cv"]

    def is_in(self, text: str) -> bool:
        """Say whether a text is arithmetic, or may be."""
        return self.judged(text, among_numbers=True) is not False

    def judged(self, text: str, among_numbers: bool = False) -> bool | None:
        """Say whether a text is arithmetic. None means that it may as well be a label."""
        if len(text) > LONGEST:  # It is prose, unless it opens with a long sum.
            start = text[: max(text.rfind(sign, LONGEST // 2, LONGEST) for sign in "+-*/") + 1][:-1]
            return None if self.judged(start.strip(), among_numbers) else False
        if not _SIGN.search(text):
            return False
        if _SPREADSHEET.fullmatch(text):
            return None
        tokens = self._tokens(text)
        shape = "".join(token.kind for token in tokens)
        if shape.endswith("nv") and "c" in shape and _is_sum(shape[:-1]) and len(shape) > 3:
            return None  # The unit in weight x 10 mg would be lost.
        if not _is_sum(shape) or not re.search("f|.o", shape):
            return None if _INTENDED.search(text) and self.mentions_column(text) else False
        operators = {token.text.lower() for token in tokens if token.kind == "o"}
        numbers = [token.text for token in tokens if token.kind == "n"]
        unknown = [token.text for token in tokens if token.kind == "v"]
        has_words, spaced = any(" " in name for name in unknown), bool(re.search(r" [-+/−*] ", text))
        if "f" in shape:
            return "," in shape or "c" in shape or shape == "f()"
        if "c" in shape and not unknown:
            return bool(numbers or spaced or among_numbers or "*" in text)
        if operators & {"*", "**", "÷", "^"}:
            is_plain = among_numbers or spaced or not all(map(str.isdigit, numbers))
            return True if "c" in shape or (unknown and is_plain) else None
        if "of" in operators:
            return len(numbers) == 1 and numbers[0].endswith("%") and (among_numbers or "c" in shape)
        if not unknown or any(map(is_unit, unknown)):
            return None if not unknown and " + " in text else False
        if not numbers:
            return among_numbers and spaced and not has_words and operators <= {"+", "-"}
        # Whole numbers are common in labels, as in "Tier - 1", and so is money, as in "Gold - $40".
        is_rate = not all(map(str.isdigit, numbers)) and "/" not in operators
        is_margin = " - " in text and tokens[-1].text.endswith("%")
        if "c" in shape or (is_rate and (is_margin or operators != {"-"})):
            return True if "c" in shape or among_numbers or any(map(_RATE.search, unknown)) else None
        if " + " in text or (" / " in text and shape[0] == "v" and shape[-1] == "n"):
            return among_numbers or None
        return False

    def of_cell(self, text: str, column: str, among_numbers: bool = False) -> str | None:
        """Translate a cell that is arithmetic, and refuse one that is in doubt."""
        found = self.judged(text, among_numbers)
        if found is None:
            raise refusal(text, "may be arithmetic; write it in braces, as in {base * 1.2}")
        return self.feel(text, column) if found else None

    def of_header(self, name: str) -> str | None:
        """Translate a name such as debt / income. Price / kg and Loan - amount are only names."""
        tokens = self._tokens(name, self._column.fullmatch(name) is not None)
        shape = "".join(token.kind for token in tokens)
        unknown = [token.text for token in tokens if token.kind == "v"]
        if not _is_sum(shape) or not re.search(".o", shape) or any(map(is_unit, unknown)):
            return None
        signs = {token.text for token in tokens if token.kind == "o"}
        if unknown and not (re.search(r"\S [*/+×÷] \S|\w\*\w", name) and signs <= set("*/+×÷^-")):
            return None
        return self._joined(name, tokens) if "of" not in signs else None

    def feel(self, text: str, column: str) -> str | None:
        """Translate a sum, a name or a number, or return None if the text is none of them."""
        tokens = self._tokens(text)
        if len(text) > LONGEST or not _is_sum("".join(token.kind for token in tokens)):
            return None
        for at, token in enumerate(tokens[1:], start=1):
            follows = tokens[at + 1].text if at + 1 < len(tokens) else ""
            is_added = _sign(tokens[at - 1].text) in ("+", "-") and _sign(follows) != "*"
            is_rate = _RATE.search(" ".join([column, *(t.text for t in tokens if t.kind in "cv")]))
            if (
                token.text.endswith("%")
                and token.kind == "n"
                and is_added
                and not is_rate
                and tokens[at - 2].kind != "n"
            ):
                raise refusal(text, "may add a share or points; write a * 1.05, or a + 0.05")
        return self._joined(text, tokens)

    def _joined(self, text: str, tokens: list[Token]) -> str:
        in_call = any(token.kind == "f" for token in tokens) and self._numbers.mark != ","
        if in_call and any(
            token.kind == "n" and re.fullmatch("[0-9,]+,[0-9]+", token.text) for token in tokens
        ):
            raise refusal(text, "may have a comma between values or inside a number; put a space after it")
        return " ".join(map(self._spelt, tokens))

    def _spelt(self, token: Token) -> str:
        kind, text = token
        if kind == "n":
            number = cells.amount(text, self._numbers) or self._numbers.plain(text)
            return f"{Decimal(number or str(self._numbers.number(text))):f}"
        if kind == "v" and text.lower() == "today":
            return "today()"
        if kind in "cv":
            name = self._spellings.setdefault(folded(text), text)
            return name if kind == "v" and "." in name else f"`{name}`"
        return _FUNCTIONS[text.lower()] if kind == "f" else _sign(text).replace(";", ",")

    def _tokens(self, text: str, is_column: bool = False) -> list[Token]:
        """A column's own name is read in its parts, which may name other columns."""
        text = re.sub(r"(?<=[0-9])x ", " x ", " ".join(text.removeprefix("=").split()))
        text = re.sub(
            r"(?<![0-9.,])([0-9]{1,4}) ?bps?\b", lambda points: f"{int(points[1]) / 100:.2f}%", text
        )
        tokens: list[Token] = []
        for match in re.finditer(_TOKENS, text, re.IGNORECASE) if is_column else self._token.finditer(text):
            kind = match[0].replace(";", ",") if match.lastgroup == "p" else str(match.lastgroup)
            if kind == "o" and _sign(match[0]) == "-" and (not tokens or tokens[-1].kind in "o(,"):
                kind = "-"
            tokens.append(Token("c" if kind == "v" and folded(match[0]) in self.columns else kind, match[0]))
        return tokens


def _sign(text: str) -> str:
    return _OPERATORS.get(text.lower(), text)


def _is_sum(shape: str) -> bool:
    """Say whether tokens of these kinds are operands with operators between them, and brackets that pair up."""
    shape, before = re.sub(r"-?(?:[cvn]|f\(\))", "n", shape), ""
    while shape != before:
        shape, before = re.sub(r"f\(n(?:,n)*\)|(?<![fn)])\(n\)|n(?:on)+", "n", shape), shape
    return shape == "n"
