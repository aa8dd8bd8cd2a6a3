"""Under its policy, the rule can never win: rules that outrank it cover all of its cases between them."""

from collections.abc import Sequence

from kbstore.findings.context.comparison import Relations, Survey
from kbstore.findings.reasons import Fix, Reason, Severity
from kbstore.findings.wording import NAMED, named
from kbstore.inference.bitsets import without
from kbstore.inference.policies import Decision
from kbstore.regions.overlaps.spans import MISSING, Spans, common, outside
from kbstore.rules import NoneOf, Policy, Rule

_STEPS = 20_000
_WHY = {
    Policy.FIRST: ("comes earlier", "come earlier"),
    Policy.PRIORITY: ("has a higher priority", "have a higher priority"),
    Policy.PREFERENCE: ("concludes a preferred value", "conclude preferred values"),
}
Box = dict[str, Spans]


def shadowed(survey: Survey, relations: Relations) -> Reason | None:
    rule, attributes = relations.rule, survey.base.attributes
    if any(attributes[conclusion.attribute].policy not in _WHY for conclusion in rule.conclusions):
        return None
    names = sorted({conclusion.attribute for conclusion in rule.conclusions})
    winners: dict[str, Rule] = {}
    for name in names:
        cover = _cover(survey, relations, name)
        if not cover:
            return None
        winners |= {other.key: other for other in cover}
    others = list(winners.values())[:NAMED]
    one, several = _WHY[attributes[names[0]].policy]
    who = named(others, len(winners))
    why = f"{who} {one} and covers" if len(winners) == 1 else f"{who} {several} and between them cover"
    keys, fix = tuple(other.key for other in others), Fix("Remove it: no answer changes", remove=True)
    message = f"It can never win: {why} all of its cases."
    return Reason("shadowed", message, Severity.ERROR, 0.6, tuple(names), keys, fix=fix)


def rank(survey: Survey, rule: Rule, name: str) -> tuple[float, ...]:
    """How the attribute's policy ranks a rule's best offer. The lowest wins, and a tie is a conflict."""
    attribute = survey.base.attributes[name]
    if attribute.policy is Policy.FIRST:
        return (survey.position(rule),)
    if attribute.policy is Policy.PRIORITY:
        return (-(rule.priority or 0),)
    group = [
        a
        for a in survey.base.attributes.values()
        if a is attribute or (a.group and a.group == attribute.group)
    ]
    decision = Decision(group, 1, lambda _: [(0, rule)])
    best: tuple[float, ...] = min(map(decision.rank, decision.hits(1)))
    return best


def _cover(survey: Survey, relations: Relations, name: str) -> list[Rule]:
    index, rule = survey.index, relations.rule
    if not index.possible & index.bit(rule):
        return []
    own, peers = rank(survey, rule, name), index.concluding(name)
    for other in index.rules(relations.wider & peers):
        if rank(survey, other, name) < own:
            return [other]
    overlapping = without(index.overlapping(relations.tests) & peers, relations.wider)
    # A case may leave out what this rule does not test, and then only a test for "missing" can hold.
    region = {
        optional: index.test(NoneOf(optional, frozenset()))[2] + MISSING
        for optional in survey.negated
        if overlapping & index.requiring((optional, False, MISSING))
    }
    region |= {tested: spans for tested, _, spans in relations.tests}
    boxes = [
        (other, box)
        for other in index.rules(overlapping & index.confined(region))
        if rank(survey, other, name) < own and (box := _box(survey, rule, other)) is not None
    ]
    return _covering(region, boxes)


def _box(survey: Survey, rule: Rule, other: Rule) -> Box | None:
    """What another rule asks beyond this one, if one value of each attribute can settle it."""
    index, box = survey.index, Box()
    for test in index.tests(other):
        name, excludes, spans = test
        if not index.requiring(test) & index.bit(rule):
            if excludes or name in box:
                return None
            box[name] = spans
    return box


def _covering(region: Box, boxes: Sequence[tuple[Rule, Box]]) -> list[Rule]:
    """Cut each box out of what is left of the region. Gives up, with no finding, after a bounded search."""
    left, used, steps = [region], [], 0
    for rule, box in sorted(boxes, key=lambda pair: len(pair[1])):
        remaining = [piece for part in left for piece in _minus(part, box)]
        if remaining != left:
            used.append(rule)
        left, steps = remaining, steps + len(remaining)
        if not left or steps > _STEPS:
            break
    return [] if left else used


def _minus(region: Box, box: Box) -> list[Box]:
    inside = {name: common(region[name], spans) for name, spans in sorted(box.items())}
    if not all(inside.values()):
        return [region]
    pieces = []
    for name, spans in inside.items():
        if rest := common(region[name], outside(spans)):
            pieces.append(region | {name: rest})
        region = region | {name: spans}
    return pieces
