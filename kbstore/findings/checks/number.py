from bisect import bisect_left
from collections.abc import Iterator, Mapping
from heapq import nlargest
from itertools import accumulate, islice

from kbstore.findings import BaseContext, Column, Finding, Reason, Severity, Suspect
from kbstore.findings.wording import column_name, shown
from kbstore.rules import Rule

_LEAST_USES = 4
_AMPLE_USES = 10
_RARE = 2
_TRIMMED = 30
"""One use in this many is left out at each end of the usual range, so that slips do not hide each other."""
_STRENGTHS = ((5, 0.9), (3, 0.65), (2, 0.1))
"""They go by how many times a number would stretch the usual range."""
_SELDOM = 2
"""An attribute is seldom used if it has at most so many other numbers, besides 0."""
_SEVERAL, _MANY = 5, 20
"""One attribute may well have larger units than several others, but seldom than so many."""
_FAINT, _PLAIN = (Severity.INFO, 0.15), (Severity.WARNING, 0.65)


class Number(Finding):
    """The rule has a number far outside its attribute's usual range or the scale of the whole base, or ten
    times one that recurs.

    The fix takes the number in use that has the same digits, if there is one.

    Bad, with one rule for each choice in braces:
        IF weight = {10|12|14|16|18} THEN carrier = post
        IF weight = 200 THEN carrier = courier

    Good, with one rule for each choice in braces:
        IF weight = {10|12|14|16|18} THEN carrier = post
        IF weight = 20 THEN carrier = courier
    """

    name = "number"
    title = "Unlikely number"
    severity = Severity.WARNING
    replaces = ("lone-value",)

    def check_values(self, column: Column) -> Iterator[Suspect]:
        name, uses = column.name, column.numbers
        if column.attribute.values or len(uses) < 2 or sum(uses.values()) < _LEAST_USES:
            return
        found = {suspect.value: suspect for suspect in _lone_multiples(name, uses)}
        for far in (*_far(name, uses, 1), *_far(name, uses, -1)):
            found[far.value] = max(far, found.get(far.value, far), key=lambda each: each.reason.strength)
        yield from found.values()

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        base, columns = context.base, context.columns
        uses = {name: column.numbers for name, column in columns.items() if name in base.usage.tested}
        for name, number, reason in _out_of_scale(uses):
            attribute, (key,) = base.attributes[name], columns[name].keys(number)
            if not (attribute.values or attribute.range or key in columns[name].suspected):
                yield base.by_key[key], reason


def _lone_multiples(name: str, uses: Mapping[float, int]) -> Iterator[Suspect]:
    """Thresholds and codes recur, so one that does not, and is ten times another, is suspect."""
    lone = [number for number, count in uses.items() if count == 1]
    if len(lone) > 3 or sum(uses.values()) < 6 * len(lone):
        return
    for number in lone:
        if (right := _shifted(number, uses, (0.1, 10))) is not None:
            message = (
                f"Only this rule has {shown(number)} for {column_name(name)}; others have {shown(right)},"
                " which differs by a factor of ten."
            )
            sure = len(lone) < 3 and 2 * len(lone) <= len(uses)
            severity, strength = (Severity.WARNING, 0.7) if sure else (Severity.INFO, 0.4)
            yield Suspect(number, Reason(Number.name, message, severity, strength), right)


def _far(name: str, uses: Mapping[float, int], sign: int) -> Iterator[Suspect]:
    """Looks at the top of the range, or with a sign of -1 at the bottom."""
    ranked = sorted(uses, reverse=sign > 0)
    seen = list(accumulate(map(uses.__getitem__, ranked)))
    trimmed = seen[-1] // _TRIMMED
    for place, number in enumerate(ranked[:-1]):
        if uses[number] > _RARE or seen[place] > trimmed + _RARE:
            break
        edge = max(place + 1, bisect_left(seen, trimmed + 2))
        if edge < len(ranked) and (strength := _strength(sign * number, [sign * n for n in ranked[edge:]])):
            low, high = sorted((ranked[edge], ranked[-1]))
            usual = (
                f"is otherwise {shown(low)}"
                if low == high
                else f"mostly runs from {shown(low)} to {shown(high)}"
            )
            side = "above" if sign > 0 else "below"
            message = f"{shown(number)} is far {side} the rest: {column_name(name)} {usual}."
            severity = (
                Severity.WARNING if strength > (0.5 if seen[-1] >= _AMPLE_USES else 0.8) else Severity.INFO
            )
            right = _shifted(number, uses, (0.1, 0.01, 0.001)) if strength > 0.5 else None
            yield Suspect(number, Reason(Number.name, message, severity, strength), right)


def _strength(number: float, usual: list[float]) -> float:
    """`usual` runs downwards. A few values say nothing of spread, so then only size is compared."""
    edge = usual[0]
    origin = usual[-1] if len(usual) > 5 else min(0, usual[-1])
    if edge <= origin or (len(usual) <= 5 and edge <= 0):
        return 0
    stretch = (number - origin) / (edge - origin)
    if len(usual) > 2 and usual[2] > 0:
        # In a ladder such as 10, 100 and 1,000, one more long step is no surprise.
        step = min(edge / usual[1], usual[1] / usual[2])
        stretch /= step if step >= 2 else 1
    return next((strength for least, strength in _STRENGTHS if stretch >= least), 0)


def _shifted(number: float, uses: Mapping[float, int], factors: tuple[float, ...]) -> float | None:
    """A number in use that has the same digits."""
    options = (float(f"{number * factor:.12g}") for factor in factors)
    return next((option for option in options if option != number and option in uses), None)


def _out_of_scale(uses: Mapping[str, Mapping[float, int]]) -> Iterator[tuple[str, float, Reason]]:
    """Finds a large number in an attribute that is too seldom used to have a usual range of its own."""
    tops = {name: max(numbers) for name, numbers in uses.items() if numbers}
    runner_up = nlargest(2, [*tops.values(), 0])[-1]
    for name, top in sorted(tops.items()):
        own = [abs(number) for number in islice(uses[name], _SELDOM + 3) if number and number != top]
        if uses[name][top] > 1 or len(own) > _SELDOM:
            continue
        rest, subject = max([runner_up, *own]), f"{shown(top)} for {column_name(name)} is far above"
        if len(tops) >= _SEVERAL and top >= 1.5 * rest > 0:
            message = f"{subject} the numbers of all attributes, which otherwise end at {shown(rest)}."
            weight = _PLAIN if len(tops) >= _MANY and top >= 3 * rest else _FAINT
            yield name, top, Reason(Number.name, message, *weight, (name,))
        elif own and top >= 6 * max(own):
            message = f"{subject} its other numbers, which end at {shown(max(own))}."
            yield name, top, Reason(Number.name, message, *_FAINT, (name,))
