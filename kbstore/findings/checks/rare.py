from kbstore.findings import RuleContext, Severity
from kbstore.findings.finding import StatisticalFinding
from kbstore.findings.signals.signal import NOTHING, Explanation, Signal
from kbstore.findings.wording import NAMED, named

_PLAIN_LOF = 1.3


class Rare(StatisticalFinding):
    """The rule has no close neighbour, or conditions that meet nowhere else.

    That is no fault, and only a weak sign of one.

    Bad, with one rule for each choice in braces:
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = large THEN box = crate
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = small THEN box = bag
        IF season = winter AND route = sea AND value > 900 THEN box = crate

    Good, with one rule for each choice in braces:
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = large THEN box = crate
        IF kind = {book|toy|tool} AND zone = {east|west|north|south} AND size = small THEN box = bag
    """

    name = "rare"
    title = "Unlike other rules"
    severity = Severity.RARE
    ceiling, shown_from = 0.6, 0.12
    explained_by = ("distant", "strangers")

    def signals(self, context: RuleContext) -> dict[str, Signal]:
        return {"distant": _distant(context), "outlying": _outlying(context)}


def _distant(context: RuleContext) -> Signal:
    """How far away its nearest rules are."""
    nearest = context.neighbours[:NAMED]
    if not nearest:
        return NOTHING

    def explain() -> Explanation | None:
        if context.lof < _PLAIN_LOF:
            return None
        others = tuple(other for other, _ in context.near[:NAMED])
        if not others:
            return Explanation("The base is thin here: no other rule has a condition in common with it.")
        noun = "rules" if others[1:] else "rule"
        message = f"The base is thin here: it is unusually far from its nearest {noun}, {named(others)}."
        return Explanation(message, others=others)

    return Signal(int(20 * sum([neighbour.distance for neighbour in nearest]) / len(nearest)), explain)


def _outlying(context: RuleContext) -> Signal:
    """The local outlier factor."""
    return Signal(max(0, min(10, int(10 * (context.lof - 1)))))
