"""Looks at rules one by one, and measures their signals together."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from kbstore.findings.context.comparison import Comparison
from kbstore.findings.context.views import RuleContext
from kbstore.findings.finding import Finding, UnlessUsual
from kbstore.findings.ranking.norms import COUNTED, crowd_levels
from kbstore.findings.ranking.wide_checks import own
from kbstore.findings.reasons import Reason
from kbstore.findings.registry import FINDINGS, failure
from kbstore.findings.signals.analogy import is_table_row
from kbstore.findings.signals.layout import Layout
from kbstore.findings.signals.levels import Evidence, measured
from kbstore.findings.signals.rivalry import rivalry_of
from kbstore.progress import Progress
from kbstore.similarity.neighbour import Neighbour
from kbstore.similarity.neighbourhood import Neighbourhood

RAN_ENGINE = "engine"
_RUN = 1000
"""So many rules are measured together, which keeps the arrays small."""
_STAGE = "Checking rules"


class Observation(NamedTuple):
    """What is seen of a rule before it is weighed against the base's norms."""

    reasons: list[tuple[Reason, str]]
    """Each comes with the pattern that excuses it where that is usual, if any does."""
    evidence: Evidence
    neighbours: tuple[Neighbour, ...]
    lof: float


def observe(
    comparison: Comparison, neighbourhood: Neighbourhood, keys: Sequence[str], progress: Progress
) -> dict[str, Observation]:
    if not keys:
        return {}
    progress(_STAGE, 0, len(keys))
    local = [f for f in FINDINGS.defining("check_rule") if f.local and f.applies_to(comparison.base)]
    neighbours, lofs = neighbourhood.neighbours_of(keys), list(map(neighbourhood.lof, keys))
    layout, seen = Layout(comparison, keys, neighbours), {}
    related = comparison.relations_of(layout.rules)
    for start in range(0, len(keys), _RUN):
        rows = slice(start, min(start + _RUN, len(keys)))
        checked, rivalries, table_rows = [], [], []
        for rule in layout.rules[rows]:
            context = RuleContext(rule, comparison, neighbourhood)
            context.relations = next(related)
            checked.append(_checked(context, local))
            rivalries.append(rivalry_of(context))
            if is_table_row(context):
                table_rows.append(rule)
        levels = measured(layout, rows, lofs[rows], rivalries, table_rows)
        for key, (reasons, counted), evidence, near, lof in zip(
            keys[rows], checked, levels, neighbours[rows], lofs[rows], strict=True
        ):
            seen[key] = Observation(reasons, evidence | counted, near, lof)
        progress(_STAGE, rows.stop, len(keys))
    return seen


def _checked(
    context: RuleContext, findings: list[Finding]
) -> tuple[list[tuple[Reason, str]], dict[str, Any]]:
    """Return a rule's reasons, and the evidence that is only counted."""
    reasons, counted = [], crowd_levels(context.relations)
    for finding in findings:
        try:
            for found in finding.check_rule(context) or ():
                reason, pattern = found if isinstance(found, UnlessUsual) else (found, "")
                if found is not reason and not pattern:
                    counted[pattern := COUNTED + finding.name] = 1
                reasons.append((own(finding, reason), pattern))
        except Exception as error:
            raise failure(finding, error) from error
    if context.relations.ran_engine:
        counted[RAN_ENGINE] = 1
    return reasons, counted
