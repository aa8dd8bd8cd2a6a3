from math import log2
from statistics import median_low

from kbstore.findings import RuleContext, Severity
from kbstore.findings.finding import StatisticalFinding
from kbstore.findings.signals.signal import NOTHING, Explanation, Signal
from kbstore.findings.wording import NAMED, named


class General(StatisticalFinding):
    """The rule has fewer conditions than the rules around it, as if some had been lost.

    Bad, with one rule for each choice in braces:
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = large THEN box = crate
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = small THEN box = bag
        IF zone = east THEN box = crate

    Good, with one rule for each choice in braces:
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = large THEN box = crate
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = small THEN box = bag
        IF kind = lamp AND zone = east AND size = large THEN box = crate
    """

    name = "general"
    title = "Conditions may be missing"
    severity = Severity.WARNING
    ceiling, shown_from = 0.9, 0.2
    explained_by = ("covers", "short", "omission")

    def signals(self, context: RuleContext) -> dict[str, Signal]:
        return {"covers": _covers(context), "short": _short(context)}


def _covers(context: RuleContext) -> Signal:
    """Other rules are special cases of it."""
    relations = context.relations
    inside = relations.narrower ^ (relations.narrower & relations.wider)
    if not inside:
        return NOTHING
    count = inside.bit_count()

    def explain() -> Explanation | None:
        others = context.index.rules(inside, NAMED)
        message = (
            f"It is more general than the rules around it: it covers every case of {named(others, count)}."
        )
        # A single rival is named by the conflict check.
        return (
            Explanation(message, others=tuple(others))
            if count > 1 or not inside & relations.opponents
            else None
        )

    return Signal(min(count.bit_length(), 4), explain)


def _short(context: RuleContext) -> Signal:
    """It has fewer conditions than its neighbours."""
    own = len(context.rule.conditions)
    usual = median_low([len(other.conditions) for other, _ in context.near] or [0])
    if usual <= own:
        return NOTHING

    def explain() -> Explanation | None:
        message = f"It has {own} condition{'s' * (own != 1)}, where its nearest rules have about {usual}."
        others = tuple(other for other, _ in context.near[:NAMED])
        return Explanation(message, others=others) if 3 * own <= 2 * usual else None

    return Signal(int(4 * log2(usual / max(own, 0.5))), explain)
