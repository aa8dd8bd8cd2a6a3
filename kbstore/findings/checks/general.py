from statistics import median_low
from types import MappingProxyType

from kbstore.findings import RuleContext, Severity
from kbstore.findings.finding import Explanation, StatisticalFinding
from kbstore.findings.wording import NAMED, named, shown
from kbstore.inference.bitsets import without

_PLAIN_COUNT = 6


def _covers(context: RuleContext) -> Explanation | None:
    relations = context.relations
    inside = without(relations.narrower, relations.wider)
    count = inside.bit_count()
    # A single rival is named by the conflict check.
    if count < 2 and not without(inside, relations.opponents):
        return None
    others = relations.index.rules(inside, NAMED)
    message = f"It is more general than the rules around it: it covers every case of {named(others, count)}."
    return Explanation(message, others=tuple(others))


def _short(context: RuleContext) -> Explanation | None:
    own = len(context.rule.conditions)
    usual = median_low([len(other.conditions) for other, _ in context.near] or [0])
    if not usual or 3 * own > 2 * usual:
        return None
    message = f"It has {own} condition{'s' * (own != 1)}, where its nearest rules have about {usual}."
    return Explanation(message, others=tuple(other for other, _ in context.near[:NAMED]))


def _omission(context: RuleContext) -> Explanation | None:
    near = [other for other, _ in context.near]
    own, *theirs = ({test.attribute for test in rule.conditions} for rule in (context.rule, *near))
    if len(near) < _PLAIN_COUNT or not (lacking := set.intersection(*theirs) - own):
        return None
    message = f"All of its {len(near)} nearest rules also test {shown(min(lacking))}; this one does not."
    return Explanation(message, others=tuple(near[:NAMED]))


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
    explanations = MappingProxyType(
        {"covers_allies": _covers, "covers_rivals": _covers, "short": _short, "omission": _omission}
    )
