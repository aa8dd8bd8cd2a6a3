from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING

from kbstore.findings import Finding, Reason, RuleContext, Severity
from kbstore.findings.text.expressions import formulas_of
from kbstore.rules import Formula, RuleBase

if TYPE_CHECKING:
    from kbstore.feel.syntax.tree import Node


class IdleTest(Finding):
    """The rule has an expression that mixes up `and` and `or`, so that a part of it is always or never true.

    Where brackets seem to be missing around an `or`, that is `info`.

    Bad:
        IF {size != "small" or size != "medium"} THEN box = crate

    Good:
        IF {size != "small" and size != "medium"} THEN box = crate
    """

    name = "idle-test"
    title = "Test with no effect"
    severity = Severity.WARNING
    local = True

    def applies_to(self, base: RuleBase) -> bool:
        return bool(base.reads)

    def check_rule(self, context: RuleContext) -> Iterator[Reason]:
        formulas = formulas_of(context.rule)
        if found := [each for formula in formulas for each in _flaws(formula)]:
            strength, message = max(found)
            yield self.reason(
                message, severity=Severity.WARNING if strength > 0.5 else Severity.INFO, strength=strength
            )


@lru_cache(maxsize=2**12)
def _flaws(formula: Formula) -> list[tuple[float, str]]:
    from kbstore.feel import to_text, tree

    found = []
    for node, _ in tree.walk(formula.expression.tree) if " or " in formula or " and " in formula else ():
        if not isinstance(node, tree.Logic):
            continue
        sign, outcome = ("!=", "always") if node.operator == "or" else ("=", "never")
        tests = [part for part in node.operands if _subject(part, sign)]
        for one, other in combinations(tests[:20], 2):
            if one != other and _subject(one, sign) == _subject(other, sign):
                text = to_text(tree.Logic(node.operator, (one, other)))
                found.append((0.85, f"{{{text[:160]}}} is {outcome} true."))
        for before, after in zip(node.operands, node.operands[1:], strict=False):
            if node.operator == "or" and isinstance(before, tree.Logic) and (subject := _subject(after, "=")):
                *guards, last = before.operands
                if _subject(last, "=") == subject and not any(
                    tree.mentions(guard, subject) for guard in guards
                ):
                    text = to_text(tree.Logic("or", (last, after)))
                    found.append(
                        (
                            0.3,
                            f"`and` binds more tightly than `or`. Do brackets belong around {{{text[:160]}}}?",
                        )
                    )
    return found


def _subject(node: "Node", sign: str) -> "Node | None":
    """Give what a comparison with a literal tests."""
    from kbstore.feel import tree

    match node:
        case tree.Binary(operator, subject, tree.Literal()) if operator == sign:
            return subject
    return None
