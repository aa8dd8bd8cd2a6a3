from collections.abc import Iterator
from math import log2

from kbstore.findings import Column, Finding, Severity, Suspect
from kbstore.findings.wording import column_name, shown

_USES_FOR_EACH = 60
_FEW = 3
_HINT = 0.015
"""It counts for each doubling by which a word is rarer than its column's mean."""
_MOST_WORDS = 500


class LoneValue(Finding):
    """The rule has a value that no other rule uses, in an attribute whose values otherwise recur.

    Bad, with one rule for each choice in braces:
        IF day = {mon|tue|wed|thu|fri} AND shop = {1|2|3|4|5|6} AND till = {front|back} THEN open = yes
        IF day = holiday AND shop = 1 THEN open = no

    Good, with one rule for each choice in braces:
        IF day = {mon|tue|wed|thu|fri} AND shop = {1|2|3|4|5|6} AND till = {front|back} THEN open = yes
        IF day = holiday AND shop = {1|2} THEN open = no
    """

    name = "lone-value"
    title = "Value used only once"
    severity = Severity.RARE

    def check_values(self, column: Column) -> Iterator[Suspect]:
        yield from self._alone(column)
        # Mistakes gather in new rules, and a new rule tends to bring a new word.
        words = column.words
        if not column.attribute.values and len(words) <= _MOST_WORDS:
            usual = sum(words.values()) / max(1, len(words))
            for word, count in words.items():
                if count <= _FEW and count < usual:
                    yield Suspect(
                        word, self.hint(round(_HINT * min(4, int(2 * log2(usual / count) + 1) / 2), 4))
                    )

    def _alone(self, column: Column) -> Iterator[Suspect]:
        lone = [value for value, count in column.uses.items() if count == 1]
        is_closed = column.attribute.values or column.attribute.kind.all_values
        if is_closed or len(lone) > 2 or sum(column.uses.values()) < _USES_FOR_EACH * len(lone):
            return
        for value in lone:
            # A value that decides by itself needs no second rule.
            if len(column.rules(value)[0].conditions) != 1:
                message = (
                    f"This is the only rule with {shown(value)} for {column_name(column.name)};"
                    " the other values are used again and again."
                )
                yield Suspect(value, self.reason(message, strength=0.08))
