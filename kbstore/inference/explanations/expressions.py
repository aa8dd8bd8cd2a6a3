"""The step that shows what an expression gave, above the values that went in."""

from collections.abc import Callable, Iterable

from kbstore.inference.explanations.steps import Branch, Step, StepKind
from kbstore.inference.expressions.computation import Blocked, is_value
from kbstore.inference.run import Run
from kbstore.rules import Formula, quote


def evaluated(
    run: Run, formula: Formula, name: str, show: Callable[[str], Iterable[Branch]], remark: str = ""
) -> Branch:
    """Explain an expression that gives an attribute its value. `show` explains each attribute that it read."""
    value = run.network.computed.value(formula, run.network.base.attributes[name])
    text = f"{formula} cannot be evaluated" if isinstance(value, Blocked) else f"{formula} = {quote(value)}"
    step = Step(StepKind.COMPUTED, text + (remark and f" ({remark})"), name, (value,) * is_value(value))
    return Branch(step, lambda: went_in(run, formula, show))


def went_in(run: Run, formula: Formula, show: Callable[[str], Iterable[Branch]]) -> Iterable[Branch]:
    return (branch for name in run.network.computed.read(formula) for branch in show(name))
