"""This module says in a few words why an attribute has no value, where its status alone would mislead."""

from kbstore.inference.computing.doubts import having_a_say
from kbstore.inference.explanations.expressions import misfit
from kbstore.inference.run import Run, Status
from kbstore.rules import quote
from kbstore.wording import listed


def cause(run: Run, name: str) -> str | None:
    """Return a phrase such as "needs the required age", or None if the status says it all."""
    if name in run.unsupported:
        return f"unsupported, as it depends on {listed(list(run.unsupported[name]))}"
    if name in run.withheld and not run.known(name):
        return f"needs the required {listed(list(map(quote, run.withheld[name])))}"
    if name in run.void:
        return f"{quote(run.void[name])} has a value outside those declared"
    network, plan = run.network, run.network.plan
    if not plan or run.status[name] is not Status.NO_RULE:
        return None
    fired = run.outcome[2] & network.decision[name].rules
    heeded = having_a_say(network.decision[name], fired, fired)
    formulas = [formula for formula, rules in plan.concluding.get(name, {}).items() if rules & heeded]
    misfits = [text for formula in formulas if (text := misfit(run, formula, name))]
    return listed(misfits) or (f"{listed(list(formulas))} gives no value" if formulas else None)
