from collections import defaultdict
from functools import partial
from math import log2

from kbstore.findings import RuleContext, Severity
from kbstore.findings.finding import StatisticalFinding
from kbstore.findings.signals.signal import NOTHING, Explanation, Signal
from kbstore.findings.wording import NAMED, concluded, shown
from kbstore.rules import Rule, Value
from kbstore.rules.values import in_order

_DOUBT = 0.05
"""Added to both sides, so that a few distant neighbours count for little."""


class Dissent(StatisticalFinding):
    """The rule has a conclusion that the rules around it do not share.

    Bad, with one rule for each choice in braces:
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = large THEN box = crate
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = small THEN box = bag
        IF kind = lamp AND zone = {east|west|north} AND size = large THEN box = crate
        IF kind = lamp AND zone = {east|west|north|south} AND size = small THEN box = bag
        IF kind = lamp AND zone = south AND size = large THEN box = bag

    Good, with one rule for each choice in braces:
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = large THEN box = crate
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = small THEN box = bag
        IF kind = lamp AND zone = {east|west|north} AND size = large THEN box = crate
        IF kind = lamp AND zone = {east|west|north|south} AND size = small THEN box = bag
        IF kind = lamp AND zone = south AND size = large THEN box = crate
    """

    name = "dissent"
    title = "Disagrees with like rules"
    severity = Severity.WARNING
    ceiling, shown_from = 0.9, 0.15
    explained_by = ("dissent", "exception", "analogy", "island")

    def signals(self, context: RuleContext) -> dict[str, Signal]:
        return {"dissent": _dissent(context)}


def _dissent(context: RuleContext) -> Signal:
    """The odds against its conclusion, where nearer neighbours count for more."""
    best = NOTHING
    conclusions = context.rule.conclusions
    for name in context.relations.rivals:
        votes: dict[Value, float] = defaultdict(float)
        for other, distance in context.near:
            for conclusion in other.conclusions:
                if conclusion.attribute == name:
                    votes[conclusion.value] += (1 - distance) ** 3
        own = sum([votes.pop(c.value, 0) for c in conclusions if c.attribute == name])
        if votes:
            favourite = max(in_order(set(votes)), key=votes.__getitem__)
            # Neighbours that differ among themselves, like the rows of a price list, are no majority.
            against = votes[favourite] ** 2 / sum(votes.values())
            level = int(2 * log2((against + _DOUBT) / (own + _DOUBT)) + 2)
            if level > best.level:
                best = Signal(level, partial(_explain, context, name, favourite))
    return best


def _explain(context: RuleContext, name: str, favourite: Value) -> Explanation | None:
    def agrees(rule: Rule) -> bool:
        return any(c.attribute == name and c.value == favourite for c in rule.conclusions)

    others = [other for other, _ in context.near if agrees(other)]
    if len(others) < NAMED or len(others) < 0.7 * len(context.near):
        return None
    count = "All" if len(others) == len(context.near) else len(others)
    message = (
        f"{count} of its {len(context.near)} nearest rules conclude {shown(name)} = {shown(favourite)};"
        f" this one concludes {concluded(context.rule, name)}."
    )
    return Explanation(message, (name,), tuple(others[:NAMED]))
