"""A value outside its attribute's declared values or range."""

from collections.abc import Iterable

from kbstore.findings.reasons import Severity
from kbstore.findings.slips.words.oddity import Oddity
from kbstore.findings.wording import MANY, listed, shown
from kbstore.rules import Attribute, Value


def undeclared(attribute: Attribute, values: Iterable[Value], compared: bool) -> dict[Value, Oddity]:
    """`compared` says that some numbers are the bounds of tests, which need not be among listed values."""
    name, messages = shown(attribute.name), {}
    if attribute.values and not compared:
        known = listed([shown(value) for value in attribute.values[:MANY]], len(attribute.values))
        declared = {*attribute.values, attribute.default}
        messages = {
            value: f"{shown(value)} is not among the declared values of {name}: {known}."
            for value in values
            if value not in declared
        }
    elif span := attribute.range:
        messages = {
            value: f"{shown(value)} lies outside the declared range of {name}, {span}."
            for value in values
            if not isinstance(value, str) and not span.low <= value <= span.high
        }
    return {
        value: Oddity("undeclared", message, Severity.WARNING, 0.8) for value, message in messages.items()
    }
