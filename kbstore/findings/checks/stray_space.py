import re
from collections.abc import Iterator

from kbstore.findings import Column, Finding, Severity, Suspect
from kbstore.findings.wording import shown

_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_SPACES = re.compile(r"(?<=\S)(?:  |\xa0)(?=\S)")


class StraySpace(Finding):
    """The rule has a value with a space at its edge, a doubled space, or a character that cannot be seen.

    The fix removes it. Nothing is said where that is the habit of the attribute's values.

    Bad:
        IF size = "large " THEN box = crate

    Good:
        IF size = large THEN box = crate
    """

    name = "stray-space"
    severity = Severity.WARNING
    replaces = ("spelling", "lone-value", "undeclared", "odd-shape")

    def check_values(self, column: Column) -> Iterator[Suspect]:
        for (flaw, strength), words in column.grouped(_flaws).items():
            for word in () if column.is_habit(words) else words.difference(column.attribute.values):
                meant = _SPACES.sub(" ", _INVISIBLE.sub("", word).strip())
                yield Suspect(word, self.reason(f"{shown(word)} has {flaw}.", strength=strength), meant)


def _flaws(word: str) -> Iterator[tuple[str, float]]:
    if not word.strip() or "\n" in word:
        return
    if word != word.strip():
        yield f"a space at its {'start' if word[0].isspace() else 'end'}", 0.85
    elif _INVISIBLE.search(word):
        yield "a character that cannot be seen", 0.85
    elif _SPACES.search(word):
        yield "two spaces in a row" if "  " in word else "a no-break space", 0.6
