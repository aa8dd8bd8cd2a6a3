"""A large number in an attribute that is too seldom used to have a usual range of its own."""

from collections.abc import Iterator, Mapping
from heapq import nlargest

from kbstore.findings.reasons import Severity
from kbstore.findings.slips.words.oddity import Oddity
from kbstore.findings.wording import shown

_SELDOM = 2
"""So many other numbers, besides 0."""
_SEVERAL, _MANY = 5, 20
"""One attribute may well have larger units than several others, but seldom than so many."""
_FAINT, _PLAIN = (Severity.INFO, 0.15), (Severity.WARNING, 0.65)


def out_of_scale(uses: Mapping[str, Mapping[float, int]]) -> Iterator[tuple[str, float, Oddity]]:
    """Given how often each numeric attribute has each number."""
    tops = {name: max(numbers) for name, numbers in uses.items() if numbers}
    runner_up = nlargest(2, [*tops.values(), 0])[-1]
    for name, top in sorted(tops.items()):
        own = [abs(number) for number in uses[name] if number and number != top]
        if uses[name][top] > 1 or len(own) > _SELDOM:
            continue
        rest, subject = max([runner_up, *own]), f"{shown(top)} for {shown(name)} is far above"
        if len(tops) >= _SEVERAL and top >= 1.5 * rest > 0:
            message = f"{subject} the numbers of all attributes, which otherwise end at {shown(rest)}."
            weight = _PLAIN if len(tops) >= _MANY and top >= 3 * rest else _FAINT
            yield name, top, Oddity("number", message, *weight)
        elif own and top >= 6 * max(own):
            message = f"{subject} its other numbers, which end at {shown(max(own))}."
            yield name, top, Oddity("number", message, *_FAINT)
