"""The words with which people write any value, a choice, a negation or a bound."""

import re

from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.numbers import AMOUNT, WRITTEN
from kbstore.formats.sheets.table import folded

SCALED = r"(?:[$£€]N(?i:k|mm?|bn)|N[kK])\b".replace("N", r"[0-9]++(?:\.[0-9]{1,2})?")
"""A number such as $1.5m or 50k."""
NUMBER = rf"(?:{SCALED}|{AMOUNT}|{WRITTEN})"


def _words(pattern: str) -> re.Pattern[str]:
    return lazy_regex(pattern.replace(" ", r"\s++"), re.IGNORECASE | re.DOTALL)


_ANY = _words(
    r"[(<\[]?(?:\*++|--++|(?:any|all)(?: values?)?|anything|either|do(?:n['’]?t| not) care|does(?:n['’]?t| not) matter)"
    r"[)>\]]?"
)
ELSEWHERE = _words(r"else|otherwise|(?:any|every)thing else|(?:all|any) others?|ditto|(?:same )?as above|〃")
"""Cells whose meaning depends on other rows."""
NOTHING = _words(r"n/a|n\.?a\.?|none|null|not (?:applicable|available|offered)")
"""What people write among amounts where there is no amount."""
OPEN_END = _words(
    rf"{NOTHING.pattern}|open(?:-ended| ended)?|ongoing|onwards?|present|current|indefinite(?:ly)?|until further notice"
    r"|no (?:limit|end(?: date)?|max(?:imum)?|min(?:imum)?)|unlimited|(?:and|or) (?:over|above|more|up)|\+|∞"
)
"""What people write for an end that a range does not have."""
ZERO = _words(r"nil|zero|free|no (?:charge|fee)")
NEGATION = _words(
    r"(?:(?:is )?not(?: in(?=\s*+\()| one of| equal to)?|neither|none of|(?:(?:any(?:thing)?|all|everything) )?"
    r"(?:except(?: for)?|excluding|other than)|(?:any(?:thing)?|all|everything) but)(?: |(?=\(.*\)$))(.+)"
)
CHOICE = _words(r"(?:either |(?:any|one) of:? |in\s*+(?=\())(.+)")
OR = _words(r"(?<!\s) (?:and/or|n?or|and not) |\|\|?")
STOCK_LABEL = _words(
    r"not (?:applicable|available|known|specified|stated|provided|given|recorded|reported|disclosed|sure|set"
    r"|started|tested|assessed|rated|done|required|at all|yet\b.*|for profit)"
)
"""Labels of their own, although they begin with not."""
STATE = _words(r"\w{3,}(?:ed|ble)|(?:an?|in|on|at|for|to) .+")
"""What follows not in a label such as "not insured" or "not in use"."""
OPEN_ENDED = _words(
    r"(.*?\S) (?:or|and) (?:more|less|fewer|over|under|above|below|up|higher|lower|greater|better|worse|older"
    r"|younger|later|earlier|longer|shorter|equivalent|similar)"
)
INSEPARABLE = _words(r".*\b(?:with or without|whether or not|or not$|(?:more|one) or (?:less|more)).*")

COMPARISONS = (
    ("<", "(?:under|below|(?:less|fewer|lower|younger) than) #"),
    (">", "(?:over|above|exceeds|(?:more|greater|higher|older) than) #"),
    ("<=", r"(?:up to(?: and including)?|at most|max(?:imum|\.)?|less than or equal to) #"),
    ("<=", "(?:not? more than|not (?:over|above|exceeding)) #"),
    (">=", r"(?:from|at least|not? less than|min(?:imum|\.)?|greater than or equal to) #"),
    ("<=", "# (?:or|and|&) (?:less|fewer|under|below|lower|younger)"),
    (">=", "# (?:or|and|&) (?:more|over|above|up|higher|greater|older)"),
    (">=", r"#\s*+(?:\+|plus)"),
)
"""Comparisons in words, each with its sign. The # stands for what is compared with."""
# NUMBER is slow to compile, so these leave its place open.
_BOUNDS = [(sign, lazy_regex(words.replace("#", r"(.*\S)"), re.IGNORECASE)) for sign, words in COMPARISONS]
_BOUND = lazy_regex("|".join(pattern.pattern for _, pattern in _BOUNDS), re.IGNORECASE)
_NUMBER = lazy_regex(NUMBER, re.IGNORECASE)


def bound(text: str) -> tuple[str, str] | None:
    """Return the sign and the number of a comparison in words, if the text is one."""
    for sign, pattern in _BOUNDS if _BOUND.fullmatch(text) else ():
        if (match := pattern.fullmatch(text)) and _NUMBER.fullmatch(match[1]):
            return sign, match[1]
    return None


def is_any(text: str, column: str = "") -> bool:
    """Whether an input cell accepts every value, as "All regions" does in the column Region."""
    word, _, rest = folded(text).partition(" ")
    if word not in ("any", "all") or not rest:
        return bool(_ANY.fullmatch(text))
    name = folded(column)
    names = (name, f"{name}s", f"{name}es", f"{name[:-1]}ies") if name else ()
    return bool(_ANY.fullmatch(text)) or rest in names
