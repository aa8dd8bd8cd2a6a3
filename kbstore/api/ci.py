"""This module turns the results of checks and tests into reports for a build server."""

from collections.abc import Iterable

from kbstore.api.checking import CheckFinding, CheckReport
from kbstore.errors import one_of
from kbstore.findings.reasons import Severity
from kbstore.review.ci import github, junit, sarif
from kbstore.review.ci.problems import Place, Problem, Suite

_WRITERS = {"sarif": sarif.write, "junit": junit.write, "github": github.write}


def ci_report(reports: Iterable[CheckReport], form: str) -> str:
    """Write the reports as one text in the form `sarif`, `junit` or `github`."""
    write = _WRITERS[one_of("report", form, _WRITERS)]
    return write([_of_check(each) for report in reports for each in report.files or (report,)])


def _of_check(report: CheckReport) -> Suite:
    problems = [_of_finding(report, finding) for finding in report.findings]
    place = Place(report.source) if report.is_file else None
    problems += [
        Problem(
            "gap",
            Severity.RARE,
            gap.attribute,
            gap.message,
            place,
            (gap.attribute,),
            fails=report.fails_on(gap),
        )
        for gap in report.gaps
    ]
    return Suite(report.source, problems, ["check"] * report.passed)


def _of_finding(report: CheckReport, finding: CheckFinding) -> Problem:
    rule, reason = finding.rule, finding.reason
    place = Place(report.source, finding.line) if report.is_file else None
    if rule is None or report.base is None:
        return Problem(reason.kind, reason.severity, report.source, reason.message, place, ())
    others = [report.base.by_key[key] for key in reason.others if key in report.base.by_key]
    return Problem(
        reason.kind,
        reason.severity,
        rule.key,
        f"{rule.key}: {reason.message}",
        place,
        (rule.digest, *reason.attributes),  # A key that the file does not give changes with the rule's place.
        tuple((other.key, Place(report.source, other.line)) for other in others if place),
        f"Suggested fix: {reason.fix.description}" if reason.fix else "",
    )
