from collections.abc import Iterator

from kbstore.findings import Column, Finding, Severity, Suspect
from kbstore.findings.wording import MANY, listed, shown


class Undeclared(Finding):
    """The rule has a value outside its attribute's declared values or range.

    Bad:
        ATTRIBUTE size VALUES (small, large)
        IF size = huge THEN box = crate

    Good:
        ATTRIBUTE size VALUES (small, large)
        IF size = large THEN box = crate
    """

    name = "undeclared"
    title = "Value not allowed"
    severity = Severity.WARNING
    replaces = ("number", "lone-value")
    exact = True

    def check_values(self, column: Column) -> Iterator[Suspect]:
        attribute, name = column.attribute, shown(column.name)
        # The bound of a range need not be among the listed values.
        if attribute.values and not column.has_ranges:
            known = listed([shown(value) for value in attribute.values[:MANY]], len(attribute.values))
            declared = {*attribute.values, attribute.default}
            outside = [value for value in column.uses if value not in declared]
            fault = f"is not among the declared values of {name}: {known}"
        elif attribute.range:
            outside = list(filter(attribute.is_outside_range, column.uses))
            fault = f"lies outside the declared range of {name}, {attribute.range_text}"
        else:
            return
        for value in outside:
            yield Suspect(value, self.reason(f"{shown(value)} {fault}.", strength=0.8))
