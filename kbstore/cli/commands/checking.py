"""These commands check bases and files, as a rule repository's own CI would."""

import os
from dataclasses import replace
from typing import Annotated

import kbstore
from kbstore.cli.exits import ExitCode
from kbstore.cli.options import completion
from kbstore.cli.options.common import SEVERITIES, At, Effort, NameOrFile
from kbstore.cli.options.declaring import argument, flag, option, whole
from kbstore.cli.options.files import RuleFile
from kbstore.cli.options.reports import Report, report_form
from kbstore.cli.options.values import refuse
from kbstore.cli.output.lines import aside, emit, write_bytes
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.checks import show_check, show_check_summary, show_gaps
from kbstore.errors import LimitError, one_of

_REGIONS = 5
_MOST_REGIONS = 100_000
"""`gaps --all` lists at most this many regions, as a base can have more than any memory holds."""


def check(
    call: Call,
    reading: RuleFile,
    sources: Annotated[
        list[str],
        argument("NAME_OR_FILE...", "Bases, files of rules, or folders.", autocompletion=completion.bases),
    ],
    severity: Annotated[
        str,
        option(
            "--severity",
            "LEVEL",
            "Fail on findings of at least info, rare, warning or error.",
            autocompletion=SEVERITIES,
        ),
    ] = "warning",
    judge: Annotated[
        str | None,
        option(
            "--kb",
            "NAME",
            "For a file: heed the verdicts given in this base.",
            autocompletion=completion.bases,
        ),
    ] = None,
    no_gaps: Annotated[bool, flag("--no-gaps", "Do not look for inputs that no rule decides.")] = False,
    since: Annotated[
        str | None,
        option(
            "--since",
            "GIT_REF",
            "For files in git: report only what is new since this branch, tag or commit.",
        ),
    ] = None,
    effort: Effort = 1,
    report: Report = None,
) -> ExitCode:
    """Find the mistakes in a file, a folder or a base.

    It exits 1 if there is a finding at or above --severity. A conflict that inputs can cause fails it at
    every severity, whatever the verdicts. Gaps are listed unless you give --no-gaps, and fail it only at rare
    or info.

    A file needs no store, and each of its findings starts with file:line. A rule's note can accept a finding,
    with the words "kbstore accept KIND: reason". In a base, rules with the verdict accept or explore are left
    out.

    In a folder, it checks the rule files at any depth, in the order of their names, and ends with one
    summary. A rule file that cannot be read is one error, of the kind `unreadable`. Each file gets the
    options that its format takes, and --format checks only the files in that format. If a base has the
    folder's name, end the folder's with a slash.

    Files that end in .rules, .rul, .dmn or .pmml are always checked, and those in .json, .xml or .txt if they
    hold rules. A table or workbook is checked if its header has a mark such as `out:` or a column named by
    --outputs, or if a cell near the top has a test such as `< 18` or `-`. Any other of these is listed as
    skipped: name the file to check it. Hidden files and folders, `node_modules`, links to folders and other
    extensions are passed over.

    Examples:
      kbstore export demo rules.dmn
      kbstore check rules.dmn
      kbstore check . --report sarif
      kbstore check demo --severity error
    """
    least = one_of("severity", severity, list(kbstore.Severity))
    form, kinds = report_form(report, call.json), {source: call.names_file(source) for source in sources}
    if not all(kinds.values()):
        refuse("is for a file of rules, and not for a base", kb=judge, since=since, **reading.options)
    files = [source for source, is_file in kinds.items() if is_file and not os.path.isdir(source)]
    with working("Checking") as progress:
        asked = {"verdicts": call.kb(judge) if judge else None, "gaps": not no_gaps, **reading.options}
        asked |= {"effort": effort, "since": since, "progress": progress, "fixes": bool(form or call.json)}
        together = dict(zip(files, kbstore.check_files(files, least, **asked) if files else (), strict=True))
        reports = [
            together.get(source)
            or kbstore.check_report(source if is_file else call.kb(source), least, **asked)
            for source, is_file in kinds.items()
        ]
    passed = all(report.passed for report in reports)
    if form:
        write_bytes(kbstore.ci_report(reports, form).encode())
        with aside():
            for one in reports:
                show_check_summary(one)
    elif call.json:
        findings = [finding for report in reports for finding in report.findings]
        each = [one for report in reports for one in report.checked]
        found = [{"source": one.source, **gap.to_json()} for one in each for gap in one.gaps]
        checked = [{"source": one.source, "rules": one.rules, "passed": one.passed} for one in each]
        skipped = [path for report in reports for path in report.skipped]
        lists: dict[str, object] = {
            "findings": findings,
            "gaps": found,
            "checked": checked,
            "skipped": skipped,
        }
        lists["suppressed"] = [finding for report in reports for finding in report.suppressed]
        if since is not None:
            unchanged = [path for report in reports for path in report.unchanged]
            lists |= {"since": since, "old": sum(report.old for report in reports), "unchanged": unchanged}
        emit({"passed": passed, "severity": least, **lists})
    else:
        for one in reports:
            show_check(one)
    return ExitCode.DONE if passed else ExitCode.FINDINGS


def gaps(
    call: Call,
    reading: RuleFile,
    source: NameOrFile,
    limit: Annotated[int | None, whole("--limit -n", "Also show so many regions of each attribute.")] = None,
    all: Annotated[bool, flag("--all", "Show every hole and region.")] = False,
    at: At = None,
    effort: Effort = 1,
) -> None:
    """Find the inputs that no rule decides.

    It shows the holes that look like mistakes, such as one between two bands or in an otherwise full grid,
    and counts the other undecided cases. --limit or --all lists their regions. A file needs no store.

    Examples:
      kbstore gaps demo
      kbstore gaps demo --limit 3
    """
    from kbstore.regions.gaps.report import BUDGET, find_gaps

    with working("Looking for gaps"):
        found = find_gaps(
            _base(call, source, reading, at), _REGIONS if limit is None else limit, BUDGET * effort
        )
    if call.json:
        if all and sum(gap.region_count for gap in found) > _MOST_REGIONS:
            raise LimitError(f"there are over {_MOST_REGIONS:,} regions; give --limit in place of --all")
        emit([replace(gap, regions=tuple(gap.all_regions())) if all else gap for gap in found])
    else:
        show_gaps(source, found, all=all, regions=limit is not None)


def _base(call: Call, source: str, reading: RuleFile, at: str | None) -> "kbstore.RuleBase":
    if call.names_file(source):
        refuse("is for a base, and not for a file", at=at)
        return kbstore.read(source, **reading.options)
    refuse("is for a file of rules, and not for a base", **reading.options)
    return call.kb(source).base(at)
