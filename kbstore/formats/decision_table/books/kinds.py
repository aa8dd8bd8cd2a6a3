"""Settles the kinds of attributes from all the tables that use them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from kbstore.formats.decision_table.reading import Reader
from kbstore.rules import Attribute, Computed, Formula, Kind
from kbstore.rules.values import Value


def declare_kinds(attributes: dict[str, Attribute], readers: Sequence[Reader]) -> None:
    """Declare the kinds that rule text would not imply: single dates, and truths in any letter case."""
    values: dict[str, list[Value]] = {}
    formulas, ranged = set(), set()
    for test in chain.from_iterable(reader.tests for reader in readers):
        if test.intervals and test.attribute in ranged:
            continue
        if test.intervals:
            ranged.add(test.attribute)
        if isinstance(test.attribute, Computed):
            formulas.add(test.attribute.formula)
        values.setdefault(test.attribute, []).extend([0] if test.intervals else test.values)
    for conclusion in (conclusion for reader in readers for conclusion in reader.concluded):
        values.setdefault(conclusion.attribute, []).append(conclusion.value)
        formulas |= {conclusion.value} if isinstance(conclusion.value, Formula) else set()
    read = {".".join(path) for formula in formulas for path in formula.expression.reads.paths}
    for name, used in values.items():
        attribute = attributes.get(name) or Attribute(name, inferred=True)
        used += attribute.values
        are_truths = all(type(v) is str and v.lower() in ("true", "false") for v in used)
        if attribute.inferred and used and are_truths and name not in read and not isinstance(name, Computed):
            attributes[name] = replace(attribute, kind=Kind.BOOLEAN, inferred=False)
        elif attribute.inferred and any(name in reader.dated for reader in readers) and 0 not in used:
            attributes[name] = replace(attribute, kind=Kind.DATE, inferred=False)
