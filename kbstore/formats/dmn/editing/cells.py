"""Finds the text for a cell by trying spellings on the reader, until one means what the rule says."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from kbstore.errors import InputError
from kbstore.formats.dmn.columns import Column
from kbstore.formats.dmn.decision import Decision
from kbstore.formats.dmn.editing import wording
from kbstore.formats.dmn.entries import as_formula
from kbstore.formats.dmn.names import Names
from kbstore.formats.dmn.spelling import condition_text, literal_text
from kbstore.formats.xml import Element
from kbstore.rules import Computed, Condition, Formula, Opaque, Value, equals
from kbstore.rules.formulas import NULL


def expression_of(condition: Condition | None) -> Formula | None:
    """Give the expression of a condition that only asks for it to be true."""
    if condition and isinstance(name := condition.attribute, Computed) and condition == equals(name, True):
        return name.formula
    return None


class Cells:
    """This spells the cells of one decision."""

    def __init__(self, decision: Decision, names: Names) -> None:
        self._decision, self._names = decision, names

    @cached_property
    def _tests(self) -> list[str]:
        return self._usual("inputEntry")

    def _usual(self, tag: str) -> list[str]:
        texts = Counter(cell.text for row in self._decision.rows for cell in row.element.all(tag))
        return [text for text, _ in texts.most_common()]

    @cached_property
    def anything(self) -> str:
        """This is how the table writes a cell that tests nothing."""
        usual = "" if self._names.model.is_camunda else "-"
        return next((text for text in self._tests if text in ("", "-")), usual)

    @cached_property
    def nothing(self) -> str:
        """This is how it writes an output of null."""
        usual = "" if self._names.model.is_camunda and self._decision.table else "null"
        return next((text for text in self._usual("outputEntry") if text in ("", "null")), usual)

    def condition(self, column: Column, cell: Element) -> Condition | None:
        """Read an input entry."""
        test = column.test(cell)
        return column.condition(test, self._decision.node, self._names) if test else None

    def test(self, column: Column, condition: Condition, old: Element | None) -> str | None:
        """Spell a condition in a column, if it can stand there."""
        written, before = (old.text, self.condition(column, old)) if old else ("", None)
        if column.variable and column.variable.name == condition.attribute:
            plain = condition_text(condition)
            texts = [wording.relisted(written, plain, self._tests), plain]
            if before and ".." in written:
                texts.insert(0, wording.patched(written, condition_text(before), plain))
            return self._first(column, condition, texts) or plain
        if not (formula := expression_of(condition)):
            return None
        if formula.opaque:
            fits = formula.opaque.subject == column.subject_text(self._decision.node, self._names)
            return formula.opaque.text if fits else None
        subject = None if isinstance(column.subject, Opaque) else column.subject
        texts = (
            [wording.patched(written, was.source, formula.source)] if (was := expression_of(before)) else []
        )
        for expression in wording.expressions(formula, self._names):
            texts += wording.entries(expression, subject)
        return self._first(column, condition, texts)

    def _first(self, column: Column, condition: Condition, texts: list[str]) -> str | None:
        for text in dict.fromkeys(texts):
            with suppress(InputError):
                if self.condition(column, Element("inputEntry", None, 0, text)) == condition:
                    return text
        return None

    def result(self, value: Value, old: Element | None = None, before: Value | None = None) -> str:
        """Spell a conclusion, in place of a cell that gave another."""
        if not isinstance(value, Formula):
            return literal_text(value)
        if value.opaque or value == NULL:
            return value.opaque.text if value.opaque else self.nothing
        texts = list(dict.fromkeys(self._results(value, old, before)))
        return next((text for text in texts if self._gives(text, old) == value), texts[-1])

    def _results(self, value: Formula, old: Element | None, before: Value | None) -> Iterator[str]:
        if old and isinstance(before, Formula) and not before.opaque:
            yield wording.patched(old.text, before.source, value.source)
        yield from map(wording.text_of, wording.expressions(value, self._names))

    def _gives(self, text: str, old: Element | None) -> Value | None:
        decision = self._decision
        cell = Element("literalExpression", old.attributes if old else None, 0, text)
        with suppress(InputError):
            result = decision.result(cell) if decision.table else decision.logic(cell)
            if not isinstance(result.parsed, Opaque):
                return as_formula(self._names.resolved(decision.node, result.parsed))
        return None
