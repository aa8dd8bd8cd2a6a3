from types import MappingProxyType

from kbstore.findings import RuleContext, Severity
from kbstore.findings.finding import Explanation, StatisticalFinding
from kbstore.findings.wording import NAMED, named

_PLAIN_LOF = 1.3


def _distant(context: RuleContext) -> Explanation | None:
    if context.lof < _PLAIN_LOF:
        return None
    others = tuple(other for other, _ in context.near[:NAMED])
    if not others:
        return Explanation("The base is thin here: no other rule has a condition in common with it.")
    noun = "rules" if others[1:] else "rule"
    message = f"The base is thin here: it is unusually far from its nearest {noun}, {named(others)}."
    return Explanation(message, others=others)


class Rare(StatisticalFinding):
    """The rule has no close neighbour.

    That is no fault, and only a weak sign of one. Like `dissent` and `general`, it is not looked for in a table
    that collects its hits, where rules are meant to differ.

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
    explanations = MappingProxyType({"distant": _distant})
