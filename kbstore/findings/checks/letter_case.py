from collections.abc import Iterator

from kbstore.findings import Column, Finding, Severity, Suspect
from kbstore.findings.text.shapes import case_of, is_uneven
from kbstore.findings.wording import column_name, shown

_CAPITALS, _CAPITAL, _SMALL = "are in capitals", "begin with a capital", "begin with a small letter"
_ACRONYM = 5


class LetterCase(Finding):
    """The rule has a value that breaks its attribute's habit of letter case.

    The fix follows the habit.

    Bad, with one rule for each choice in braces:
        IF state = {OPEN|CLOSED|ON_HOLD|PAID|SENT|LOST|REFUSED|RETURNED} THEN shown = yes
        IF state = Awaiting_Payment THEN shown = no

    Good, with one rule for each choice in braces:
        IF state = {OPEN|CLOSED|ON_HOLD|PAID|SENT|LOST|REFUSED|RETURNED} THEN shown = yes
        IF state = AWAITING_PAYMENT THEN shown = no
    """

    name = "letter-case"
    title = "Unusual capitals"
    severity = Severity.WARNING
    replaces = ("lone-value",)

    def check_values(self, column: Column) -> Iterator[Suspect]:
        if column.attribute.values:
            return
        uneven = column.grouped(_uneven).get(True, set())
        for word in () if column.is_habit(uneven) else uneven:
            meant = word.upper() if word.rpartition("_")[2].isupper() else word.lower()
            message = f"One word of {shown(word)} is not in the letter case of the others."
            yield Suspect(word, self.reason(message, strength=0.55), meant)
        styles = column.grouped(_styles)
        total = sum(map(len, styles.values()))
        habit = max(styles, key=lambda style: (len(styles[style]), style), default="")
        odd = total - len(styles.get(habit, ()))
        if not 0 < odd <= min(total / 4, 10):
            return
        for word in set().union(*(words for style, words in styles.items() if style != habit)) - uneven:
            if word.isupper() and (habit == _CAPITAL or len(word) <= _ACRONYM):
                continue
            others = "The other" if odd == 1 else "Most"
            message = f"{others} values of {column_name(column.name)} {habit}, unlike {shown(word)}."
            is_plain = odd <= 2 and total >= 8 * odd and column.uses[word] <= 3 and not word.isupper()
            severity = Severity.WARNING if is_plain else Severity.INFO
            strength = 0.4 if is_plain else round(0.3 / odd / column.uses[word] ** 0.5, 2)
            yield Suspect(word, self.reason(message, severity=severity, strength=strength), _as(habit, word))


def _styles(word: str) -> list[str]:
    return [style] if (style := case_of(word)) else []


def _uneven(word: str) -> list[bool]:
    return [True] if is_uneven(word) else []


def _as(habit: str, word: str) -> str:
    if habit == _CAPITALS:
        return word.upper().replace(" ", "_")
    if habit == _SMALL:
        return word.lower() if word.isupper() else word[0].lower() + word[1:]
    return word[0].upper() + word[1:]
