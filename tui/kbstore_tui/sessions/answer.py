"""This module gives a session's answer as the rows that decided it, each with all its outputs."""

from collections.abc import Iterator

from rich.cells import cell_len
from textual.content import Content

from kbstore import Result, Rule, RuleBase
from kbstore.inference import StepKind
from kbstore.inference.expressions.plan import formula_of
from kbstore.rules import Conclusion, quote
from kbstore_tui.widgets.lists import Row
from kbstore_tui.widgets.paragraphs import Paragraph
from kbstore_tui.wording import MUTED, key_of, padded, plain

_MOST_RULES = 20
_WIDEST_NAME = 26


def wanted(base: RuleBase, goal: str | None) -> list[str]:
    """Returns the goal, or else the outputs on which no rule builds."""
    return (
        [goal] if goal else [name for name in base.outputs if not base.usage.tested[name]] or [*base.outputs]
    )


def deciding_rules(result: Result, name: str) -> Iterator[str]:
    steps = result.how(name, rules=_MOST_RULES).steps if result.known(name) else ()
    return (step.rule for step in steps if step.kind is StepKind.RULE and step.depth == 1 and step.rule)


def rule_row(rule: Rule, result: Result, sign: Content) -> Row[str]:
    width = min(max(cell_len(each.attribute) for each in rule.conclusions), _WIDEST_NAME)
    heading = plain(f"Row {key_of(rule)}", "bold")
    outputs: list[Paragraph] = [
        (plain(f"  {padded(each.attribute, width)}  ", MUTED), plain(_value(each, result), "bold"))
        for each in rule.conclusions
    ]
    return [(sign, heading), *outputs], rule.key


def _value(conclusion: Conclusion, result: Result) -> str:
    """A row that computes its value shows what came of it."""
    values = result.known(conclusion.attribute) if formula_of(conclusion) else (conclusion.value,)
    return ", ".join(value if isinstance(value, str) else quote(value) for value in values) or "no value"
