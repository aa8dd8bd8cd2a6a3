"""The step that shows what an expression gave, above the values that went in."""

from collections.abc import Callable, Iterable

from kbstore.inference.explanations.steps import Branch, Step, StepKind
from kbstore.inference.expressions.computation import Blocked, is_value
from kbstore.inference.run import Run
from kbstore.rules import Attribute, Formula, Kind, quote


def evaluated(
    run: Run, formula: Formula, name: str, show: Callable[[str], Iterable[Branch]], remark: str = ""
) -> Branch:
    """Explain an expression that gives an attribute its value. `show` explains each attribute that it read."""
    value = run.network.computed.value(formula, run.network.base.attributes[name])
    text = f"{formula} cannot be evaluated" if isinstance(value, Blocked) else f"{formula} = {quote(value)}"
    text = misfit(run, formula, name) or text
    step = Step(StepKind.COMPUTED, text + (remark and f" ({remark})"), name, (value,) * is_value(value))
    return Branch(step, lambda: went_in(run, formula, show))


def misfit(run: Run, formula: Formula, name: str) -> str | None:
    """Say so if an expression has a value that counts as null, since the attribute's kind cannot hold it."""
    computed, attribute = run.network.computed, run.network.base.attributes[name]
    value = computed.value(formula, Attribute("value", kind=Kind.ANY))
    if is_value(computed.value(formula, attribute)) or not is_value(value):
        return None
    return f"{formula} = {quote(value)}, which does not fit the {attribute.kind} {quote(name)}"


def went_in(run: Run, formula: Formula, show: Callable[[str], Iterable[Branch]]) -> Iterable[Branch]:
    return (branch for name in run.network.computed.read(formula) for branch in show(name))
