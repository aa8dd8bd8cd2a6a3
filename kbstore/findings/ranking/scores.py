"""How strengths become a score."""

from dataclasses import replace
from math import prod

from kbstore.findings.reasons import Assessment, Reason


def combined(*strengths: float) -> float:
    """As independent chances: the rule is sound only if every piece of evidence is a false alarm."""
    return round(1 - prod([1 - strength for strength in sorted(strengths)]), 6)


def ordered(reasons: list[Reason]) -> tuple[Reason, ...]:
    """The strongest first, and mere information last."""
    if len(reasons) > 1:
        reasons.sort(key=_place)
    return tuple(reasons)


def _place(r: Reason) -> tuple[object, ...]:
    """Equal messages are told apart too, or their order would depend on past edits."""
    fix = r.fix.description if r.fix else ""
    return r.severity == "info", -r.strength, r.kind, r.message, r.attributes, r.others, fix


def with_reason(assessment: Assessment, reason: Reason) -> Assessment:
    """The assessment with a reason from elsewhere, such as a chosen detector's flag."""
    score = combined(assessment.score, reason.strength)
    return replace(assessment, score=score, reasons=ordered([*assessment.reasons, reason]))
