"""This module shows findings as a compiler would list them, and the inputs that no rule decides."""

import re

import kbstore
from kbstore.cli.output.lines import say
from kbstore.cli.output.words import counted
from kbstore.cli.views.answers import show_example
from kbstore.cli.views.findings import SEVERITY_STYLES


def show_check(report: "kbstore.CheckReport") -> None:
    for one in report.findings:
        where = f"{one.source}:{one.line}" if one.line else one.source
        _finding(where, one.reason.severity, f"{one.rule.key}: {one.reason.message}", one.reason.kind)
    for gap in report.gaps:
        example = "".join(f", as when {region}" for region in gap.regions if not gap.cut_short)
        _finding(report.source, "rare", gap.message + example, "gap")
    found = counted(len(report.findings), "finding") if report.findings else "No findings"
    scope = f"at {report.severity} or above in the {counted(report.rules, 'rule')} of {report.source}"
    accepted = f"; {counted(report.accepted, 'accepted rule')} left out" * bool(report.accepted)
    gaps = f"; gaps in {counted(len(report.gaps), 'output')}" * bool(report.gaps)
    say((f"{found} {scope}{accepted}{gaps}", "bold"))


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
