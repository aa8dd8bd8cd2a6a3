from collections.abc import Iterator, Sequence

from kbstore.findings import Finding, Fix, Reason, RuleContext, Severity
from kbstore.findings.context.order import BLOCK
from kbstore.findings.wording import NAMED, named
from kbstore.inference.bitsets import without
from kbstore.regions.overlaps.index import Test
from kbstore.regions.overlaps.spans import MISSING, Spans, common, outside
from kbstore.rules import Condition, Policy, Rule, RuleBase

_STEPS = 20_000
_WHY = {
    Policy.FIRST: ("comes earlier", "come earlier"),
    Policy.PRIORITY: ("has a higher priority", "have a higher priority"),
    Policy.PREFERENCE: ("concludes a preferred value", "conclude preferred values"),
}
Box = dict[str, Spans]


class Shadowed(Finding):
    """The rule can never win under its policy, because better rules cover all its cases between them.

    The fix removes it. The search gives up on a rule after 20,000 steps, and then says nothing.

    Bad:
        ATTRIBUTE discount POLICY first
        IF total > 100 THEN discount = 5
        IF total > 200 THEN discount = 10

    Good:
        ATTRIBUTE discount POLICY first
        IF total > 200 THEN discount = 10
        IF total > 100 THEN discount = 5
    """

    name = "shadowed"
    title = "Never wins"
    severity = Severity.ERROR
    local = exact = True

    def applies_to(self, base: RuleBase) -> bool:
        return any(base.attributes[name].policy in _WHY for name in base.usage.concluded)

    def check_rule(self, context: RuleContext) -> Iterator[Reason]:
        rule, attributes = context.rule, context.base.attributes
        if any(attributes[conclusion.attribute].policy not in _WHY for conclusion in rule.conclusions):
            return
        names = sorted({conclusion.attribute for conclusion in rule.conclusions})
        winners: dict[str, Rule] = {}
        for name in names:
            cover = _cover(context, name)
            if not cover:
                return
            winners |= {other.key: other for other in cover}
        others = list(winners.values())[:NAMED]
        one, several = _WHY[attributes[names[0]].policy]
        who = named(others, len(winners))
        why = f"{who} {one} and covers" if len(winners) == 1 else f"{who} {several} and between them cover"
        fix = Fix("Remove it: no answer changes", remove=True)
        message = f"It can never win: {why} all of its cases."
        yield self.reason(message, strength=0.6, attributes=names, others=others, fix=fix)


def _better(context: RuleContext, name: str, rules: int, limit: int | None = None) -> list[Rule]:
    """Return those of some rules that surely beat this one, in the order of their content."""
    index, rule, comparison = context.index, context.rule, context.comparison
    if context.base.attributes[name].policy is not Policy.FIRST:
        better, _, unranked = index.standing(rule, name)
        return [] if unranked & index.bit(rule) else index.rules(rules & better, limit)
    if rules.bit_count() > BLOCK:
        rules &= comparison.order.up_to(rule)
    own = comparison.order.position(rule)
    return [r for r in index.rules(rules, limit and limit + BLOCK) if comparison.order.position(r) < own][
        :limit
    ]


def _cover(context: RuleContext, name: str) -> list[Rule]:
    index, rule = context.index, context.rule
    if not index.possible & index.bit(rule):
        return []
    peers = index.concluding(name)
    if wider := _better(context, name, context.relations.wider & peers, 1):
        return wider
    overlapping = index.meeting(rule) & peers
    overlapping = without(overlapping, context.relations.wider | index.bit(rule))
    if not overlapping:
        return []
    # A case may leave out what this rule does not test, unless it is required. Then only a test for "missing" holds.
    region = {
        optional: index.test(Condition(optional, negated=True))[2] + MISSING
        for optional in context.comparison.negated
        if overlapping & index.testing(optional) & index.overlapping([(optional, False, MISSING)])
    }
    region |= {known: index.test(Condition(known, negated=True))[2] for known in context.base.required}
    region |= {tested: spans for tested, _, spans in context.relations.tests}
    if not all(overlapping & index.overlapping(corner) for corner in _corners(context, region)):
        return []
    boxes = [
        (other, box)
        for other in _better(context, name, overlapping & index.confined(region))
        if (box := _box(context, rule, other)) is not None
    ]
    return _covering(region, boxes)


def _corners(context: RuleContext, region: Box) -> Iterator[list[Test]]:
    """The region's lowest and highest points. Among nested tiers, one is soon seen to be covered by no rule."""
    single = {name: spans for name, spans in region.items() if spans and context.base.holds_one(name)}
    for end in 0, -1:
        yield [(name, False, ((spans[end][end], spans[end][end]),)) for name, spans in single.items()]


def _box(context: RuleContext, rule: Rule, other: Rule) -> Box | None:
    """What another rule asks beyond this one, if one value of each attribute can settle it."""
    index, box = context.index, Box()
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
