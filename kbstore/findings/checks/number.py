"""A number far outside its attribute's usual range, or one with a slipped decimal point."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import accumulate

from kbstore.findings.reasons import Severity
from kbstore.findings.slips.words.oddity import Oddity
from kbstore.findings.wording import shown
from kbstore.rules import Value

_LEAST_USES = 4
_AMPLE_USES = 10
_RARE = 2
_TRIMMED = 30
"""One use in this many is left out at each end of the usual range, so that slips do not hide each other."""
_STRENGTHS = ((5, 0.9), (3, 0.65), (2, 0.1))
"""By how many times a number would stretch the usual range."""


def odd_numbers(name: str, uses: Mapping[float, int]) -> dict[Value, Oddity]:
    if sum(uses.values()) < _LEAST_USES or len(uses) < 2:
        return {}
    found = _lone_multiples(name, uses)
    for sign in (1, -1):
        for number, oddity in _far(name, uses, sign).items():
            found[number] = max(oddity, found.get(number, oddity), key=lambda each: each.strength)
    return found


def _lone_multiples(name: str, uses: Mapping[float, int]) -> dict[Value, Oddity]:
    """Thresholds and codes recur, so one that does not, and is ten times another, is suspect."""
    lone = [number for number, count in uses.items() if count == 1]
    if len(lone) > 3 or sum(uses.values()) < 6 * len(lone):
        return {}
    found: dict[Value, Oddity] = {}
    for number in lone:
        if (right := _shifted(number, uses, (0.1, 10))) is not None:
            message = (
                f"Only this rule has {shown(number)} for {shown(name)}; others have {shown(right)},"
                " which differs by a factor of ten."
            )
            sure = len(lone) < 3 and 2 * len(lone) <= len(uses)
            severity, strength = (Severity.WARNING, 0.7) if sure else (Severity.INFO, 0.4)
            found[number] = Oddity("number", message, severity, strength, right)
    return found


def _far(name: str, uses: Mapping[float, int], sign: int) -> dict[Value, Oddity]:
    """Looks at the top of the range, or with a sign of -1 at the bottom."""
    ranked = sorted(uses, reverse=sign > 0)
    seen = list(accumulate(map(uses.__getitem__, ranked)))
    trimmed = seen[-1] // _TRIMMED
    found: dict[Value, Oddity] = {}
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
            message = (
                f"{shown(number)} is far {'above' if sign > 0 else 'below'} the rest: {shown(name)} {usual}."
            )
            severity = (
                Severity.WARNING if strength > (0.5 if seen[-1] >= _AMPLE_USES else 0.8) else Severity.INFO
            )
            right = _shifted(number, uses, (0.1, 0.01, 0.001)) if strength > 0.5 else None
            found[number] = Oddity("number", message, severity, strength, right)
    return found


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
