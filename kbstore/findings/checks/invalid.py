import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from kbstore.findings import Finding, Fix, Reason, RuleContext, Severity
from kbstore.findings.wording import cell_text
from kbstore.inference.expressions.plan import formula_of
from kbstore.rules import Computed, Conclusion, Condition, Opaque, Rule, RuleBase, printable
from kbstore.rules.values import Quoted

if TYPE_CHECKING:
    from kbstore.inference import Engine

_MARK = re.compile(r"""["\u201c\u201d]|(?<!\w)['\u2018]|['\u2019](?!\w)""")
_BETWEEN = re.compile(rf"(?:,\s*)?(?:{_MARK.pattern})(?:\s*,)?")
_CODE = re.compile(r"[\\+=<>]|\b(?:if|not|contains)\b")


class Invalid(Finding):
    """The rule has a cell that does not parse, so no engine can evaluate it.

    Where the cell is texts with broken quotes or commas, the fix mends them.

    Bad:
        IF {invalid "[18..65" for "age"} THEN fare = full

    Good:
        IF age IN [18..65] THEN fare = full
    """

    name = "invalid"
    title = "Unreadable cell"
    severity = Severity.ERROR
    local = exact = True

    def applies_to(self, base: RuleBase) -> bool:
        return bool(base.reads)

    def check_rule(self, context: RuleContext) -> Iterator[Reason]:
        for part in context.rule.parts:
            if (formula := formula_of(part)) and formula.opaque and formula.opaque.invalid:
                cell = printable(" ".join(formula.opaque.text.split()))
                cell = cell if len(cell) <= 80 else f"{cell[:79]}…"
                cause = _cause(formula.opaque, isinstance(part.attribute, Computed))
                message = f"The cell {cell} does not parse: {cause}."
                yield self.reason(message, strength=0.99, attributes=[part.attribute])

    def propose_fixes(self, rule: Rule, reason: Reason, engine: "Engine") -> Iterator[Fix]:
        for part in rule.parts:
            formula = formula_of(part) if part.attribute in reason.attributes else None
            if formula and formula.opaque and (new := _requoted(part, formula.opaque, engine.base)):
                conditions = tuple(
                    new if c is part and isinstance(new, Condition) else c for c in rule.conditions
                )
                conclusions = tuple(
                    new if c is part and isinstance(new, Conclusion) else c for c in rule.conclusions
                )
                mended = replace(rule, conditions=conditions, conclusions=conclusions)
                yield Fix(f"Mend its quotes, to give {cell_text(new)}", mended.text)


def _requoted(part: Condition | Conclusion, cell: Opaque, base: RuleBase) -> Condition | Conclusion | None:
    """Read a cell that is only texts, with a quotation mark or a comma too many, too few or of the wrong kind."""
    text = cell.text.strip()
    if not _MARK.search(text) or _CODE.search(text):
        return None
    words = [Quoted(word.strip()) for word in _BETWEEN.split(text) if word.strip()]
    if isinstance(part, Conclusion):
        return replace(part, value=words[0]) if len(words) == 1 else None
    subject = base.attributes.get(cell.subject) or base.attributes.get(f"{{{cell.subject}}}")
    return Condition(subject.name, frozenset(words)) if subject and words else None


def _cause(cell: Opaque, is_test: bool) -> str:
    from kbstore import feel

    try:
        (feel.parse_tests if is_test else feel.parse)(cell.text)
    except feel.ExpressionError as error:
        return error.cause
    return "it holds words that are no name; FEEL writes and, or and not in lower case"
