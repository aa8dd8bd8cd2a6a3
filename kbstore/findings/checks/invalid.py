from collections.abc import Iterator

from kbstore.findings import Finding, Reason, RuleContext, Severity
from kbstore.inference.expressions.plan import formula_of
from kbstore.rules import Computed, Opaque, printable


class Invalid(Finding):
    """The rule has a cell that does not parse, so no engine can evaluate it.

    Bad:
        IF {invalid "[18..65" for "age"} THEN fare = full

    Good:
        IF age IN [18..65] THEN fare = full
    """

    name = "invalid"
    severity = Severity.ERROR
    local = exact = True

    def check_rule(self, context: RuleContext) -> Iterator[Reason]:
        for part in context.rule.parts if context.base.reads else ():
            if (formula := formula_of(part)) and formula.opaque and formula.opaque.invalid:
                cell = printable(" ".join(formula.opaque.text.split()))
                cell = cell if len(cell) <= 80 else f"{cell[:79]}…"
                cause = _cause(formula.opaque, isinstance(part.attribute, Computed))
                message = f"The cell {cell} does not parse: {cause}."
                yield self.reason(message, strength=0.99, attributes=[part.attribute])


def _cause(cell: Opaque, is_test: bool) -> str:
    from kbstore import feel

    try:
        (feel.parse_tests if is_test else feel.parse)(cell.text)
    except feel.ExpressionError as error:
        return error.cause
    return "it holds words that are no name; FEEL writes and, or and not in lower case"
