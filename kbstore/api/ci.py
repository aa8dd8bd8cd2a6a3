"""This module turns the results of checks and tests into reports for a build server."""

import os
from collections.abc import Iterable
from dataclasses import replace

from kbstore.api.check_reports import CheckFinding, CheckReport
from kbstore.cases.judging import Failure, TestReport
from kbstore.errors import one_of
from kbstore.findings.reasons import Severity
from kbstore.regions.gaps import Hole
from kbstore.review.ci import github, junit, sarif
from kbstore.review.ci.problems import Place, Problem, Suite

_WRITERS = {"sarif": sarif.write, "junit": junit.write, "github": github.write}


def ci_report(reports: Iterable[CheckReport | TestReport], form: str, source: str = "tests") -> str:
    """Write the reports as one text in the form `sarif`, `junit` or `github`.

    A finding is placed at its rule's line, or its row in a workbook. A hole is placed at a rule beside it, and other
    gaps at the whole file. A failing test is placed at its line in the file of cases, and `source` names the rules
    that were tested. What is in a store has a name and no line.
    """
    write = _WRITERS[one_of("report", form, _WRITERS)]
    suites: list[Suite] = []
    for report in reports:
        if isinstance(report, TestReport):
            suites.append(_of_tests(report, source))
        else:
            suites += map(_of_check, report.files or (report,))
    return write(suites)


def _of_tests(report: TestReport, source: str) -> Suite:
    failed: dict[int, list[Failure]] = {}
    for failure in report.failures:
        failed.setdefault(id(failure.case), []).append(failure)
    passed = [case.label for case in report.cases if id(case) not in failed]
    return Suite(source, [_of_failures(failures, source) for failures in failed.values()], passed)


def _of_failures(failures: list[Failure], source: str) -> Problem:
    """A stored test has left its file, whose lines may have moved since."""
    case, rules = failures[0].case, {rule.key: rule for failure in failures for rule in failure.rules}
    in_file = os.path.isfile(source) and not case.number
    return Problem(
        "test",
        Severity.ERROR,
        case.label,
        f"{case.label}: {'; '.join(failure.message for failure in failures)}",
        Place(case.file, case.line) if case.file and not case.number else None,
        (case.name, case.facts_text),
        tuple((key, Place(source, rule.line)) for key, rule in rules.items() if in_file),
        "\n".join([f"Given {case.facts_text}", *(str(failure.proof) for failure in failures)]),
    )


def _of_check(report: CheckReport) -> Suite:
    problems = [_of_finding(report, finding) for finding in (*report.findings, *report.suppressed)]
    place = Place(report.source) if report.is_file else None
    problems += [_of_hole(report, hole, report.fails_on(gap)) for gap in report.gaps for hole in gap.holes]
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


def _of_hole(report: CheckReport, hole: Hole, fails: bool) -> Problem:
    places = tuple((rule.key, Place(report.source, rule.line)) for rule in hole.rules if report.is_file)
    place, identity = places[0][1] if places else None, (hole.attribute, hole.premise)
    return Problem("gap", Severity.RARE, hole.attribute, str(hole), place, identity, places[1:], fails=fails)


def _of_finding(report: CheckReport, finding: CheckFinding) -> Problem:
    rule, reason = finding.rule, finding.reason
    place = Place(report.source, finding.line) if report.is_file else None
    sheet = f"sheet {finding.sheet!r}: " if finding.sheet else ""
    if rule is None or report.base is None:
        return Problem(reason.kind, reason.severity, report.source, sheet + reason.message, place, ())
    others = [report.base.by_key[key] for key in reason.others if key in report.base.by_key]
    return Problem(
        reason.kind,
        reason.severity,
        rule.key,
        f"{sheet}{rule.key}: {reason.message}",
        place,
        # A generated key changes with the rule's place, and its note with an acceptance.
        (replace(rule, note="").digest, *reason.attributes),
        tuple((other.key, Place(report.source, other.line)) for other in others if place),
        f"Suggested fix: {reason.fix.description}" if reason.fix else "",
        fails=not finding.justification,
        justification=finding.justification,
    )
