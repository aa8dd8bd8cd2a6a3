"""This module makes the queue of rules that are in no store, and so loads no database library."""

from kbstore.findings.acceptances import accepted_kinds
from kbstore.findings.reasons import Assessment, Severity
from kbstore.inference import Engine
from kbstore.progress import Progress, silent
from kbstore.review.items import QueueItem
from kbstore.review.trials import Trials, may_have_fix
from kbstore.rules import RuleBase


def of_rules(base: RuleBase, progress: Progress = silent) -> list[QueueItem]:
    """List every rule with a finding, most suspicious first, with no database."""
    from kbstore.findings.ranking import Assessor
    from kbstore.similarity.neighbourhood import Neighbourhood

    found = Assessor.build(base, Neighbourhood.build(base, progress), progress).assessments.values()
    ranked = sorted(
        (one for one in found if one.reasons), key=lambda one: (-one.score, one.tiebreak, one.key)
    )
    items = [QueueItem.of(base.by_key[one.key], one, _status(one)) for one in ranked]
    return list(map(Trials(Engine(base)).tried, items)) if any(map(may_have_fix, items)) else items


def _status(one: Assessment) -> str:
    kinds = {reason.kind for reason in one.reasons if reason.severity is not Severity.INFO}
    return "clear" if not kinds else "accept" if kinds <= accepted_kinds(one.reasons).keys() else "open"
