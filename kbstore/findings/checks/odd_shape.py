from collections.abc import Iterator

from kbstore.findings import Column, Finding, Severity, Suspect
from kbstore.findings.text.shapes import TEXT, look_of, outline
from kbstore.findings.wording import column_name, shown

_LEAST = 9
"""A shape is a habit if it has so many values for each that breaks it."""


class OddShape(Finding):
    """The rule has a value whose punctuation or pattern of digits differs from that of all the other values.

    Bad, with one rule for each choice in braces:
        IF product = {AB101|AB102|AC230|AD417|BA555|BC610|CA720|CD834|DA905} THEN stocked = yes
        IF product = DB9O6 THEN stocked = no

    Good, with one rule for each choice in braces:
        IF product = {AB101|AB102|AC230|AD417|BA555|BC610|CA720|CD834|DA905} THEN stocked = yes
        IF product = DB906 THEN stocked = no
    """

    name = "odd-shape"
    title = "Unusual format"
    severity = Severity.WARNING
    replaces = ("lone-value",)

    def check_values(self, column: Column) -> Iterator[Suspect]:
        shapes = column.grouped(_shapes)
        if column.attribute.values or not 1 < len(shapes) <= 4:
            return
        habit = max(shapes, key=lambda shape: len(shapes[shape]))
        odd = set().union(*(words for shape, words in shapes.items() if shape != habit))
        if len(odd) > 3 or len(shapes[habit]) < _LEAST * len(odd):
            return
        # Among plain words, a comma or a bracket is seldom a mistake.
        severity, strength = (Severity.INFO, 0.03) if habit == "…" else (Severity.WARNING, 0.65)
        for word in odd:
            message = (
                f"{shown(word)} is not shaped like the other values of {column_name(column.name)},"
                f" such as {shown(min(shapes[habit]))}."
            )
            yield Suspect(word, self.reason(message, severity=severity, strength=strength))


def _shapes(word: str) -> list[str]:
    look = look_of(word)
    return [outline(word) if look == TEXT else look]
