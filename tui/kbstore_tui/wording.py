"""This module turns rules, findings and users' text into content that is never read as markup."""

import re
from collections.abc import Callable, Collection, Iterable
from datetime import datetime

from rich.cells import cell_len, set_cell_size
from textual.content import Content
from textual.style import Style

from kbstore import QueueItem, Rule, Severity
from kbstore.findings import FINDINGS
from kbstore.rules import Conclusion, Condition, printable, quote

MUTED = "$foreground 65%"
KEYWORD = "bold $text-primary"
GOOD = "$text-success"
WARNING = "$text-warning"
BAD = "$text-error"
MARKED = f"bold underline {WARNING}"
_AND = re.compile("(?<= )AND(?= )")
MOST_CHARACTERS = 2_000
"""A longer name, value or message is cut short. The editor shows a rule in full."""
DEMO_TIP = "Try f to fix a rule, 7 to see the tests, and 8 to see the live release."

Spell = Callable[[object], str]
"""This writes a message or a part of a rule: `str` in full, and `shortened` without its long expressions."""

_KEY_NAMES = {"Esc": "escape", "?": "question_mark", "/": "slash", "+": "plus", "-": "minus"}

SEVERITIES = {
    Severity.ERROR: ("✖", BAD),
    Severity.WARNING: ("▲", WARNING),
    Severity.RARE: ("◆", "$text-primary"),
    Severity.INFO: ("○", MUTED),
}
RIGHT = ("accept", "explore")
"""These verdicts say that a rule is right."""
JUDGED = {
    "accept": ("✓", "Accepted", GOOD),
    "explore": ("+", "Marked to explore", GOOD),
    "defer": ("»", "Deferred", MUTED),
    "retire": ("−", "Retired", BAD),
}


def safe(text: object, most: int = MOST_CHARACTERS) -> str:
    shown = printable(str(text)[: most + 1])
    return shown if len(shown) <= most else f"{shown[: most - 1]}…"


def one_line(text: object, cells: int = 200) -> str:
    line = safe(text, cells + 1).replace("\n", " ")
    return line if cell_len(line) <= cells else f"{set_cell_size(line, cells - 1)}…"


def padded(text: object, cells: int) -> str:
    return set_cell_size(one_line(text, cells), cells)


def plain(text: object, style: str = "") -> Content:
    return Content.styled(safe(text), style) if style else Content(safe(text))


def lines(parts: Iterable[Content]) -> Content:
    return Content("\n").join(parts)


def sentence(message: object) -> str:
    """Capitalises a message of the library, unless it may begin with a path or a name."""
    text = safe(message)
    return text[:1].upper() + text[1:] if text.partition(" ")[0] in _OPENERS else text


_OPENERS = frozenset({"a", "an", "expected", "it", "no", "someone", "the", "there", "this", "too"})


def when(time: datetime) -> str:
    return f"{time.astimezone():%d %b %Y %H:%M}"


def key_of(rule: Rule) -> str:
    return one_line(quote(rule.key), 60)


def kind_name(kind: str) -> str:
    finding = FINDINGS.get(kind)
    return one_line((finding and finding.title) or kind.replace("_", " ").replace("-", " ").capitalize())


def key_hint(key: str, meaning: str) -> Content:
    """Shows a key with its meaning. A click on it presses the key."""
    hint = Content.assemble((key, "bold $text-accent"), " ", plain(meaning))
    name = key.strip()
    pressed = _KEY_NAMES.get(name, name.lower() if len(name) > 1 else name)
    return hint.stylize(Style.from_meta({"key": pressed}))


def sign_of(item: QueueItem) -> tuple[str, str, str]:
    """Returns the symbol, words and style for an item's verdict or severity."""
    if item.status in RIGHT and item.severity is Severity.ERROR:
        return "!", "Accepted, but still an error", WARNING
    if item.status in JUDGED:
        return JUDGED[item.status]
    symbol, style = SEVERITIES[item.severity] if item.severity else ("·", MUTED)
    return symbol, item.headline.capitalize(), style


def rule_text(
    rule: Rule, marked: Collection[Condition | Conclusion] = (), then: str = " ", spell: Spell = str
) -> Content:
    """Shows a rule with some of its parts marked. `then` stands before THEN."""

    def joined(parts: Iterable[Condition | Conclusion]) -> Content:
        shown = [plain(spell(part), MARKED if part in marked else "") for part in parts]
        return Content(" AND ").join(shown or [Content("TRUE")]).highlight_regex(_AND, style="$text-primary")

    extras = rule.text.removeprefix(f"IF {rule.premise_text} THEN {rule.conclusion_text}")
    premise, conclusion = joined(rule.conditions), joined(rule.conclusions)
    return Content.assemble(
        ("IF ", KEYWORD), premise, then, ("THEN ", KEYWORD), conclusion, plain(extras, MUTED)
    )


def changed_text(rule: Rule, other: Rule, spell: Spell = str) -> Content:
    """Shows a rule, and marks the parts that the other lacks."""

    def tests(part: Condition | Conclusion) -> set[str]:
        return set(str(part).split(" AND "))  # A range is one part in a base, and two in a lone rule.

    theirs = {test for part in other.parts for test in tests(part)}
    return rule_text(rule, [part for part in rule.parts if not tests(part) <= theirs], spell=spell)
