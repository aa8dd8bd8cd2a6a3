"""This module reads a rule set, whose selection method becomes a policy.

The first selection method in the file holds, unless `--policy` chooses another. `firstHit` is `first`. `weightedMax`
is `priority`, with the weights as priorities, or their ranks where an earlier rule must win a tie. `weightedSum` is
`vote`, with the weights as supports, and rules keyed `tie-1` and so on give a tie to the class that is listed first.
`defaultScore` is the target's `DEFAULT`.
"""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from kbstore.errors import LimitError
from kbstore.formats.pmml.elements import choice, number, required, text
from kbstore.formats.pmml.expansion import Expansion
from kbstore.formats.pmml.logic import ALWAYS, Formula, Premise, Splitter, all_of
from kbstore.formats.pmml.predicates import predicate_of
from kbstore.formats.pmml.schema import Schema
from kbstore.formats.xml import Element
from kbstore.rules import Attribute, Conclusion, Condition, Policy, Rule, Value
from kbstore.rules.values import canonical

_POLICIES = {"firstHit": Policy.FIRST, "weightedMax": Policy.PRIORITY, "weightedSum": Policy.VOTE}
_TIE_STEPS = 50_000
"""If finding the ties of PMML's `weightedSum` takes more than this many steps, a tie is a conflict."""


class _Stated(NamedTuple):
    """This is a simple rule, with the predicates of the compound rules around it."""

    element: Element
    fires: Formula
    tests: tuple[Condition, ...]
    conclusion: Conclusion
    weight: float


def read_rule_set(model: Element, expansion: Expansion, asked: str | None) -> tuple[Attribute, list[str]]:
    """Add the rules, and return their output and notes. An `asked` policy replaces the file's method."""
    rule_set, schema = model.child("RuleSet"), expansion.schema
    methods = [method for method, policy in _POLICIES.items() if policy == (asked or "").lower()]
    stated_method = rule_set.child("RuleSelectionMethod")
    method = methods[0] if methods else choice(stated_method, "criterion", list(_POLICIES))
    policy = _POLICIES[method]
    stated = list(_simple_rules(rule_set, ALWAYS, (), schema))
    for one, priority in zip(stated, _priorities(stated), strict=True):
        element = one.element
        figures = {name: number(element, name) for name in ("weight", "recordCount", "nbCorrect")}
        support = figures.pop("weight" if policy is Policy.VOTE else "recordCount")
        rule = Rule(
            element.get("id"),
            (),
            (one.conclusion,),
            support,
            number(element, "confidence"),
            priority if policy is Policy.PRIORITY else None,
            figures=tuple((name, figure) for name, figure in figures.items() if figure is not None),
            line=element.line,
        )
        expansion.add_stated(rule, expansion.split([{}], one.fires)[0], one.tests)
    output = replace(schema.output(), policy=policy)
    if (default := text(rule_set, "defaultScore")) is not None:
        output = replace(output, default=schema.conclusion(default, rule_set).value)
    notes = [] if asked else [f"The selection method is {method}, so the policy is {policy}."]
    return output, notes + (_break_ties(stated, expansion) if policy is Policy.VOTE else [])


def _simple_rules(
    owner: Element, fires: Formula, tests: tuple[Condition, ...], schema: Schema
) -> Iterator[_Stated]:
    for element in owner:
        if element.tag in ("SimpleRule", "CompoundRule"):
            predicate = predicate_of(element, schema)
            joint = all_of(fires, predicate.true), tests + predicate.tests
            if element.tag == "CompoundRule":
                yield from _simple_rules(element, *joint, schema)
            else:
                weight = number(element, "weight")
                conclusion = schema.conclusion(required(element, "score"), element)
                yield _Stated(element, *joint, conclusion, 1 if weight is None else weight)


def _priorities(stated: list[_Stated]) -> list[float]:
    """Of equal weights the earlier rule wins, so rules are ranked where their weights would leave a tie."""
    weights = [one.weight for one in stated]
    if len({(one.weight, one.conclusion) for one in stated}) == len(set(weights)):
        return weights
    order = sorted(range(len(weights)), key=lambda at: (weights[at], -at))
    ranks = {at: rank for rank, at in enumerate(order, 1)}
    return [ranks[at] for at in range(len(weights))]


def _break_ties(stated: list[_Stated], expansion: Expansion) -> list[str]:
    """A tied vote is a conflict, while PMML gives it to the class listed first. A casting vote does the same."""
    target = expansion.schema.target
    classes = list(dict.fromkeys((*target.values, *(one.conclusion.value for one in stated))))
    won: dict[Value, list[Premise]] = {}
    try:
        for totals, premises in _tallies(stated) if len(classes) > 1 else ():
            most = max(totals.values(), default=0)
            if len(leaders := [value for value, total in totals.items() if total == most]) > 1:
                won.setdefault(min(leaders, key=classes.index), []).extend(premises)
    except LimitError:
        return ["There are too many combinations of rules to list the ties, so a tied vote is a conflict."]
    before = len(expansion.rules)
    for value, premises in won.items():
        note = "It gives a tied vote to the class that the data dictionary lists first."
        rule = Rule(f"tie-{classes.index(value) + 1}", (), (Conclusion(target.name, value),), note=note)
        expansion.add(rule, expansion.possible(premises, valid=True))
    return ["The rules whose keys begin with tie- break tied votes as PMML does."] * (
        len(expansion.rules) > before
    )


def _tallies(stated: list[_Stated]) -> list[tuple[dict[Value, Fraction], list[Premise]]]:
    """Divide all cases by the total weight that each class gets."""
    splitter = Splitter(_TIE_STEPS)
    tallies: list[tuple[dict[Value, Fraction], list[Premise]]] = [({}, [{}])]
    for one in stated:
        value, weight, divided = one.conclusion.value, Fraction(canonical(one.weight)), []
        for totals, premises in tallies:
            fired, others = splitter.split(premises, one.fires)
            divided += [(totals | {value: totals.get(value, 0) + weight}, fired), (totals, others)]
        tallies = [tally for tally in divided if tally[1]]
    return tallies
