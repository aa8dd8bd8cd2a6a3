"""A value that one rule alone uses, in an attribute whose values otherwise recur."""

from collections.abc import Mapping

from kbstore.findings.reasons import Severity
from kbstore.findings.slips.words.oddity import Oddity
from kbstore.findings.wording import shown
from kbstore.rules import Value

_USES_FOR_EACH = 60


def lone_values(name: str, uses: Mapping[Value, int]) -> dict[Value, Oddity]:
    lone = [value for value, count in uses.items() if count == 1]
    if not 0 < len(lone) <= 2 or sum(uses.values()) < _USES_FOR_EACH * len(lone):
        return {}
    message = "This is the only rule with {} for {}; the other values are used again and again."
    return {v: Oddity("lone-value", message.format(shown(v), shown(name)), Severity.RARE, 0.08) for v in lone}
