"""This module makes the queue of rules that are in no store, and so loads no database library."""

from kbstore.findings.acceptances import accepted_kinds
from kbstore.findings.reasons import Assessment, Severity
from kbstore.inference import Engine
from kbstore.progress import Progress, silent
from kbstore.review.items import QueueItem
from kbstore.review.trials import Trials, may_have_fix
from kbstore.rules import RuleBase


def of_rules(base: RuleBase, progress: Progress = silent, fixes: bool = True) -> list[QueueItem]:
    """List every rule with a finding, most suspicious first, with no database.

    Without `fixes`, the only ones that are tried and kept are those by which one finding stands for many.
    """
    from kbstore.findings.contradictions import speaks_for_all
    from kbstore.findings.ranking import Assessor
    from kbstore.similarity.neighbourhood import Neighbourhood

    found = Assessor.build(base, Neighbourhood.build(base, progress), progress).assessments.values()
    ranked = sorted(
        (one for one in found if one.reasons), key=lambda one: (-one.score, one.tiebreak, one.key)
    )
    items = [QueueItem.of(base.by_key[one.key], one, _status(one)) for one in ranked]
    wanted = [may_have_fix(item) and (fixes or any(map(speaks_for_all, item.reasons))) for item in items]
    trials = Trials(base, lambda: Engine(base)) if any(wanted) else None
    return [
        trials.tried(item) if trials and is_wanted else item.without_fixes()
        for item, is_wanted in zip(items, wanted, strict=True)
    ]


def _status(one: Assessment) -> str:
    kinds = {reason.kind for reason in one.reasons if reason.severity is not Severity.INFO}
    return "clear" if not kinds else "accept" if kinds <= accepted_kinds(one.reasons).keys() else "open"
