"""This module shows findings as a compiler would list them, and the inputs that no rule decides."""

import re

import kbstore
from kbstore.cli.output.lines import say
from kbstore.cli.output.words import counted
from kbstore.cli.views.answers import show_example
from kbstore.cli.views.findings import SEVERITY_STYLES


def show_check(report: "kbstore.CheckReport") -> None:
    for each in report.files or (report,):
        _show_findings(each)
    for path in report.skipped:
        say((f"{path}: skipped, as it does not look like rules; name it to check it", "dim"), hang=4)
    found = counted(len(report.findings), "finding") if report.findings else "No findings"
    files = f"{counted(len(report.files), 'file')} under " * bool(report.files)
    scope = f"at {report.severity} or above in the {counted(report.rules, 'rule')} of {files}{report.source}"
    failed = sum(not each.passed for each in report.files)
    unread = sum(each.base is None for each in report.files)
    remarks = {
        f"{counted(failed, 'file')} failed": failed,
        f"{counted(unread, 'file')} could not be read": unread,
        f"{counted(report.accepted, 'accepted rule')} left out": report.accepted,
        f"gaps in {counted(len(report.gaps), 'output')}": len(report.gaps),
    }
    say(("; ".join([f"{found} {scope}", *(remark for remark, count in remarks.items() if count)]), "bold"))


def _show_findings(report: "kbstore.CheckReport") -> None:
    for one in report.findings:
        file = f"{one.source}[{one.sheet}]" if one.sheet else one.source
        where = f"{file}:{one.line}" if one.line else file
        key = f"{one.rule.key}: " if one.rule else ""
        _finding(where, one.reason.severity, key + one.reason.message, one.reason.kind)
    for gap in report.gaps:
        example = "".join(f", as when {region}" for region in gap.regions if not gap.cut_short)
        _finding(report.source, "rare", gap.message + example, "gap")


def _finding(where: str, severity: str, message: str, kind: str) -> None:
    level = severity, SEVERITY_STYLES[severity]
    say((f"{where}: ", "bold"), level, f": {message}", (f" [{kind}]", "dim"), hang=4)


def show_gaps(source: str, found: list["kbstore.Gaps"], *, all: bool) -> None:
    for gap in found:
        say((gap.message, "bold"))
        for region in gap.all_regions() if all else gap.regions:
            count = f"{region.count:>{len(f'{gap.undecided:,}')},}  "
            say((count, "cyan"), str(region), indent=2, hang=len(count))
            show_example(region.example, 2 + len(count))
        if not all and (left := gap.region_count - len(gap.regions)):
            say((f"and {counted(left, 'more region')}; --all shows them", "dim"), indent=2)
        say()
    if found:
        sentences = (sentence for gap in found for sentence in re.split(r"(?<=\.) ", gap.counted))
        say((" ".join(dict.fromkeys(sentences)), "dim"))
    else:
        say(f"{source} has no gaps: every input gets a value for each final output that needs one.")
