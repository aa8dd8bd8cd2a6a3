"""This module shows findings as a compiler would list them, and the inputs that no rule decides."""

import re
import shlex

import kbstore
from kbstore.cli.output.lines import say
from kbstore.cli.views.answers import fact_words, show_example
from kbstore.cli.views.findings import SEVERITY_STYLES
from kbstore.errors import sheet_of
from kbstore.wording import counted

_HOLES = _OUTPUTS = 10
_LONGEST = 200


def show_check(report: "kbstore.CheckReport") -> None:
    for each in report.checked:
        _show_findings(each)
    for path in report.skipped:
        say((f"{path}: skipped, as it does not look like rules; name it to check it", "dim"), hang=4)
    show_check_summary(report)


def show_check_summary(report: "kbstore.CheckReport") -> None:
    if report.unchanged and not report.checked:
        say((f"No rules in {report.source} have changed since {report.since}", "bold"))
        return
    noun = "new finding" if report.since else "finding"
    found = counted(len(report.findings), noun) if report.findings else f"No {noun}s"
    files = f"{counted(len(report.files), 'file')} under " * bool(report.files)
    scope = f"at {report.severity} or above in the {counted(report.rules, 'rule')} of {files}{report.source}"
    failed = sum(not each.passed for each in report.files)
    unread = sum(each.base is None for each in report.files)
    remarks = {
        f"{counted(failed, 'file')} failed": failed,
        f"{counted(unread, 'file')} could not be read": unread,
        f"{counted(report.accepted, 'accepted rule')} left out": report.accepted,
        f"{counted(len(report.suppressed), 'finding')} accepted in notes": len(report.suppressed),
        f"{counted(report.old, 'finding')} already in {report.since}": report.old,
        f"{counted(len(report.unchanged), 'unchanged file')} skipped": len(report.unchanged),
        f"gaps in {counted(len(report.gaps), 'output')}": len(report.gaps),
    }
    say(("; ".join([f"{found} {scope}", *(remark for remark, count in remarks.items() if count)]), "bold"))


def _show_findings(report: "kbstore.CheckReport") -> None:
    for one in report.findings:
        key = f"{one.rule.key}: " if one.rule else ""
        _finding(_where(one.source, one.line), one.reason.severity, key + one.reason.message, one.reason.kind)
    holes = [hole for gap in report.gaps for hole in gap.holes]
    for hole in holes[:_HOLES]:
        where = _where(report.source, hole.rules[0].line if report.is_file else None)
        _finding(where, "rare", f"{hole}, as in {shlex.join(fact_words(hole.example))}", "gap")
    if report.gaps:
        first, *others = report.gaps
        rest = f"; {counted(len(others), 'more output')} with gaps" * bool(others)
        rest += f"; {counted(len(holes) - _HOLES, 'more hole')}" * (len(holes) > _HOLES)
        _finding(report.source, "rare", _summary(first) + rest, "gap")


def _where(source: str, line: int | None) -> str:
    file = f"{source}[{sheet}]" if (sheet := sheet_of(line)) else source
    return f"{file}:{line}" if line else file


def _summary(gap: "kbstore.Gaps") -> str:
    """Only a gap that is a single region can be described in its line."""
    is_whole = gap.region_count == 1 and not (gap.cut_short or gap.holes)
    said = [str(region) for region in gap.regions if is_whole and region.conditions]
    return gap.message + "".join(f", when {text}" for text in said if len(text) <= _LONGEST)


def _finding(where: str, severity: str, message: str, kind: str) -> None:
    level = severity, SEVERITY_STYLES[severity]
    say((f"{where}: ", "bold"), level, f": {message}", (f" [{kind}]", "dim"), hang=4)


def show_gaps(source: str, found: list["kbstore.Gaps"], *, all: bool, regions: bool) -> None:
    holes = [hole for gap in found for hole in gap.holes]
    for hole in holes if all or regions else holes[:_HOLES]:
        say((str(hole), "bold"), hang=2)
        show_example(hole.example, 2)
    if holes:
        say()
    if not (all or regions) and found:
        for gap in found[:_OUTPUTS]:
            say(_summary(gap), hang=2)
        if len(found) > _OUTPUTS:
            say(f"There are gaps in {counted(len(found) - _OUTPUTS, 'more output')}")
        more = f"{counted(len(holes) - _HOLES, 'more hole')} and " * (len(holes) > _HOLES)
        lead = "" if holes else "None lies between two bands or in a grid that is otherwise full. "
        say((f"{lead}--limit N shows {more}the largest regions, and --all every one.", "dim"))
        return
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
