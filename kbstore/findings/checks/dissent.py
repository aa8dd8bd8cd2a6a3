from collections import Counter
from collections.abc import Iterator
from types import MappingProxyType

from kbstore.findings import RuleContext, Severity
from kbstore.findings.finding import Explanation, StatisticalFinding
from kbstore.findings.patterns.analogies import outcome
from kbstore.findings.wording import NAMED, concluded, listed, named, shown
from kbstore.rules import Rule

_PLAIN_COUNT = 6
_PLAIN_RATIO = 3


def _outvoted(context: RuleContext) -> Explanation | None:
    near = [other for other, _ in context.near]
    for name, own, theirs, others in _majorities(context, near):
        if len(others) >= max(NAMED, 0.7 * len(near)):
            count = "All" if len(others) == len(near) else len(others)
            message = (
                f"{count} of its {len(near)} nearest rules conclude {shown(name)} = {theirs};"
                f" this one concludes {own}."
            )
            return Explanation(message, (name,), tuple(others[:NAMED]))
    return None


def _exception(context: RuleContext) -> Explanation | None:
    for test in sorted(context.rule.conditions, key=lambda test: test.signature):
        sharing = [other for other, _ in context.near if test in other.conditions]
        for name, own, theirs, others in (
            _majorities(context, sharing) if len(sharing) >= _PLAIN_COUNT else ()
        ):
            if len(others) == len(sharing):
                message = (
                    f"Its {len(others)} nearest rules with {test.text} all conclude {shown(name)} = {theirs};"
                    f" this one concludes {own}."
                )
                return Explanation(message, (test.attribute, name), tuple(others[:NAMED]))
    return None


def _island(context: RuleContext) -> Explanation | None:
    siblings = _siblings(context)
    for name in context.relations.rivals:
        own = concluded(context.rule, name)
        others = [other for other in siblings if concluded(other, name) not in (own, "")]
        if len(others) >= max(NAMED, 0.7 * len(siblings)):
            count = "All" if len(others) == len(siblings) else len(others)
            message = (
                f"{count} of the {len(siblings)} nearest rules that differ from it in one condition conclude"
                f" otherwise. {named(others[:1])} has {shown(name)} = {concluded(others[0], name)};"
                f" this one concludes {own}."
            )
            return Explanation(message, (name,), tuple(others[:NAMED]))
    return None


def _analogy(context: RuleContext) -> Explanation | None:
    rule, siblings = context.rule, _siblings(context)
    pattern = context.comparison.analogies.of([rule])[rule.key].expected
    others = [other for other in siblings if outcome(other) == pattern]
    # A rule at the border between two outcomes has siblings on both sides.
    if len(others) <= _PLAIN_RATIO * sum(outcome(other) == outcome(rule) for other in siblings):
        return None
    concluding = sorted({conclusion.attribute for conclusion in rule.conclusions})
    names = [name for name in concluding if concluded(others[0], name) != concluded(rule, name)]
    expected, own = (
        listed([f"{shown(name)} = {concluded(each, name)}" for name in names]) for each in (others[0], rule)
    )
    message = (
        f"It breaks the pattern of its table. Going by what its conditions do in other rules, one would expect"
        f" {expected}, as in {named(others[:NAMED])}; this one concludes {own}."
    )
    return Explanation(message, tuple(names), tuple(others[:NAMED]))


def _siblings(context: RuleContext) -> list[Rule]:
    """List those of its nearest rules that part from it on one attribute alone."""
    tests = set(context.rule.conditions)
    return [
        other
        for other, _ in context.near
        if (theirs := set(other.conditions)) - tests
        and tests - theirs
        and len({test.attribute for test in tests ^ theirs}) == 1
    ]


def _majorities(context: RuleContext, rules: list[Rule]) -> Iterator[tuple[str, str, str, list[Rule]]]:
    """Yield each attribute on which most of some rules differ from it, with both conclusions and those rules."""
    for name in context.relations.rivals if rules else ():
        own, said = concluded(context.rule, name), [concluded(other, name) for other in rules]
        ((theirs, _),) = Counter(said).most_common(1)
        if theirs and theirs != own:
            yield name, own, theirs, [r for r, text in zip(rules, said, strict=True) if text == theirs]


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
    explanations = MappingProxyType(
        {"dissent": _outvoted, "exception": _exception, "island": _island, "analogy": _analogy}
    )
