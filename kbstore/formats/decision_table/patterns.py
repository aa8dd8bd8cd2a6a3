"""Reads patterns such as SW* as FEEL tests of the text `?`.

An input such as `SW*`, `*son`, `SW?`, `SW%`, `starts with SW`, `like 'S_%'` or `^SW[0-9]` tests the text, and letter
case counts.
"""

import re

from kbstore.formats.decision_table.refusals import LONGEST
from kbstore.formats.regexes import lazy_regex
from kbstore.rules.values import quoted

_PATTERN = lazy_regex(
    r"""(?i:(?P<verb>starts?|starting|begins?|beginning|ends?|ending)\ with\b\s*+(?!\(\s*+\?)(?P<end>.+))
      | (?i:(?P<word>like|contains|matches)\s*+(?P<argument>["'“‘].+))
      | (?P<sign>[!=]~|~\s)\s*+(?P<searched>.+) | /(?P<slashed>.+)/
      | (?P<stem>[A-Z][0-9]+\.)[xX]+                               # E11.x
      | (?P<regex>\^\S+ | \S*(?:\.\+|(?<![0-9])\.\*|\\[dw]|\[\w-\w\S*\])\S*)
      | (?P<glob>\S*\*\S* | .*\* | \*.* | [A-Z0-9]+\?[A-Z0-9?]* | \?+[A-Z0-9]+)
      | (?P<like>%?[A-Z]+[0-9]*%)""",
    re.VERBOSE,
)
_SPECIAL = lazy_regex(r"[\\.^$|?*+()\[\]{}]")


def is_pattern(text: str) -> bool:
    return len(text) <= LONGEST and any(map(str.isalnum, text)) and bool(_PATTERN.fullmatch(text))


def may_be_starred_label(text: str, others: set[str]) -> bool:
    """Say whether a star may as well mark a footnote, or count as it does in 5*."""
    stem = text.strip("* ")
    is_marked = text.endswith((" *", "**")) or text.startswith("* ")
    is_prose = " " in stem and not stem.isupper() and not re.search("[\"'~/]", stem)
    is_word = stem.isalpha() and stem.istitle() and len(stem) > 3 and stem in others
    is_rating = bool(re.fullmatch(r"[1-5]\*", text))
    return "*" in text and (is_marked or is_prose or is_word or is_rating)


def test(text: str) -> str:
    """Translate what `is_pattern` accepts."""
    match = _PATTERN.fullmatch(text)
    assert match
    if match["verb"]:
        return _call("ends with" if match["verb"][0] in "eE" else "starts with", _unquoted(match["end"]))
    if match["word"]:
        word, argument = match["word"].lower(), _unquoted(match["argument"])
        return _wildcards(argument, "%*", "_?") if word == "like" else _call(word, argument)
    if match["sign"]:
        found = _call("matches", _unquoted(match["searched"]))
        return f"not({found})" if match["sign"] == "!~" else found
    if match["slashed"]:
        return _call("matches", match["slashed"])
    if regex := match["regex"]:
        return _call("matches", regex if regex[0] == "^" else f"^(?:{regex})$")
    return _call("starts with", match["stem"]) if match["stem"] else _wildcards(text, "%*", "?")


def _wildcards(text: str, many: str, one: str) -> str:
    stem = text.strip(many)
    if stem and set(stem).isdisjoint(many + one) and stem != text:
        opens, closes = text[0] in many, text[-1] in many
        return _call("contains" if opens and closes else "ends with" if opens else "starts with", stem)
    parts = (".*" if c in many else "." if c in one else _SPECIAL.sub(r"\\\g<0>", c) for c in text)
    return _call("matches", f"^{''.join(parts)}$")


def _call(function: str, text: str) -> str:
    return f"{function}(?, {quoted(text)})"


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] in "\"'“‘" and text[-1] in "\"'”’" else text
