"""Checks for a rule repository's own CI."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import kbstore
from kbstore.cli.exits import ExitCode
from kbstore.cli.options import completion
from kbstore.cli.options.common import SEVERITIES, At
from kbstore.cli.options.declaring import argument, flag, option, whole
from kbstore.cli.options.files import RuleFile
from kbstore.cli.options.values import one_of, refuse
from kbstore.cli.output.lines import emit
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.checks import Checked, show_gaps
from kbstore.errors import LimitError

if TYPE_CHECKING:
    from kbstore import RuleBase, Severity
    from kbstore.progress import Progress

_RIGHT = ("accept", "explore")
_MOST_REGIONS = 100_000
"""JSON is built in memory, and a base can have more regions than any memory holds."""
Effort = Annotated[int, whole("--effort", "Search so many times longer before giving up.", least=1)]


def check(
    call: Call,
    reading: RuleFile,
    sources: Annotated[
        list[str], argument("NAME_OR_FILE...", "Bases, or files of rules.", autocompletion=completion.bases)
    ],
    severity: Annotated[
        str, option("--severity", "LEVEL", "info, rare, warning or error.", autocompletion=SEVERITIES)
    ] = "warning",
    judge: Annotated[
        str | None,
        option("--kb", "NAME", "For a file: heed this base's verdicts.", autocompletion=completion.bases),
    ] = None,
    no_gaps: Annotated[bool, flag("--no-gaps", "Do not look for inputs that no rule decides.")] = False,
    effort: Effort = 1,
) -> ExitCode:
    """Exit 1 if a base or file has findings at or above a severity.

    Any conflict that inputs can cause is an error. Accepted rules are otherwise left out. A file needs no
    database, and its findings start with file:line. A gap has the severity rare.

    Examples:
      kbstore check demo --severity error
      kbstore export demo demo.rules
      kbstore check demo.rules
    """
    least = kbstore.Severity(one_of("severity", severity, list(kbstore.Severity)))
    with working("Checking") as progress:
        checked = [
            _check(call, source, reading, least, judge, no_gaps, effort, progress) for source in sources
        ]
    gaps_count = least.level <= kbstore.Severity.RARE.level
    failed = any(one.findings or (gaps_count and any(gap.undecided for gap in one.gaps)) for one in checked)
    if call.json:
        findings = [finding for one in checked for finding in one.findings_json()]
        found = [{"source": one.source, **gap.to_json()} for one in checked for gap in one.gaps]
        emit({"passed": not failed, "severity": least, "findings": findings, "gaps": found})
    else:
        for one in checked:
            one.show(least)
    return ExitCode.FINDINGS if failed else ExitCode.DONE


def _is_file(call: Call, source: str) -> bool:
    """A file that exists comes first. Of what is neither, a name with an extension was meant as a file."""
    path = Path(source)
    return os.path.isfile(path) or ((bool(path.suffix) or len(path.parts) > 1) and source not in call.store)


def _check(
    call: Call,
    source: str,
    reading: RuleFile,
    least: "Severity",
    judge: str | None,
    no_gaps: bool,
    effort: int,
    progress: "Progress",
) -> Checked:
    from kbstore.findings.contradictions import folded
    from kbstore.regions.gaps import find_gaps

    if is_file := _is_file(call, source):
        base = kbstore.read(source, **reading.options)
        items = (call.kb(judge).check if judge else kbstore.check)(base, progress, effort=effort)
    else:
        refuse("is for a file", kb=judge, **reading.options)
        kb = call.kb(source)
        items, base = kb.check(progress=progress, effort=effort), kb.base()
    right = {item.rule.key for item in items if item.status in _RIGHT}
    found = [
        (item, reason) for item in items for reason in item.reasons if reason.severity.level >= least.level
    ]
    findings = [(item, reason) for item, reason in found if item.rule.key not in right]
    if least is not kbstore.Severity.INFO:
        findings = folded(findings)
    if is_file:
        findings.sort(key=lambda finding: finding[0].rule.line or 0)
    progress("Looking for gaps", 0, 1)
    accepted = len(right & {item.rule.key for item, _ in found})
    return Checked(source, is_file, len(base), findings, accepted, [] if no_gaps else find_gaps(base, 1))


def gaps(
    call: Call,
    reading: RuleFile,
    source: Annotated[str, argument("NAME_OR_FILE", "A base, or a file.", autocompletion=completion.bases)],
    limit: Annotated[int, whole("--limit -n", "Show so many regions of each attribute.")] = 5,
    all: Annotated[bool, flag("--all", "Show every region.")] = False,
    at: At = None,
    effort: Effort = 1,
) -> None:
    """Find the inputs that no rule decides.

    It counts them exactly, and shows the largest regions with an example each.

    Examples:
      kbstore gaps demo --limit 3
    """
    from kbstore.regions.gaps.report import BUDGET, find_gaps

    with working("Looking for gaps"):
        found = find_gaps(_base(call, source, reading, at), limit, BUDGET * effort)
    if call.json:
        if all and sum(gap.region_count for gap in found) > _MOST_REGIONS:
            raise LimitError(f"there are over {_MOST_REGIONS:,} regions; give --limit in place of --all")
        emit([replace(gap, regions=tuple(gap.all_regions())) if all else gap for gap in found])
    else:
        show_gaps(source, found, all=all)


def _base(call: Call, source: str, reading: RuleFile, at: int | None) -> "RuleBase":
    if _is_file(call, source):
        refuse("is for a base", at=at)
        return kbstore.read(source, **reading.options)
    refuse("is for a file", **reading.options)
    return call.kb(source).base(at)
