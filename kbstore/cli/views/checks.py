"""Findings as a compiler would list them, and the inputs that no rule decides."""

import re
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NamedTuple

from kbstore.cli.output.lines import say
from kbstore.cli.output.words import counted
from kbstore.cli.views.answers import show_example
from kbstore.cli.views.findings import SEVERITY_STYLES

if TYPE_CHECKING:
    from kbstore import QueueItem, Reason, Severity
    from kbstore.regions.gaps import Gaps


class Checked(NamedTuple):
    source: str
    is_file: bool
    rules: int
    findings: list[tuple["QueueItem", "Reason"]]
    accepted: int
    gaps: list["Gaps"]

    def findings_json(self) -> list[dict[str, Any]]:
        return [
            {"source": self.source, "line": self._line(item), "rule": item.rule.key, "text": item.rule.text}
            | asdict(reason)
            for item, reason in self.findings
        ]

    def show(self, least: "Severity") -> None:
        for item, reason in self.findings:
            where = f"{self.source}:{line}" if (line := self._line(item)) else self.source
            _finding(where, reason.severity, f"{item.rule.key}: {reason.message}", reason.kind)
        for gap in self.gaps:
            example = "".join(f", as when {region}" for region in gap.regions if not gap.cut_short)
            _finding(self.source, "rare", gap.message + example, "gap")
        found = counted(len(self.findings), "finding") if self.findings else "No findings"
        scope = f"at {least} or above in the {counted(self.rules, 'rule')} of {self.source}"
        accepted = f"; {counted(self.accepted, 'accepted rule')} left out" * bool(self.accepted)
        gaps = f"; gaps in {counted(len(self.gaps), 'output')}" * bool(self.gaps)
        say((f"{found} {scope}{accepted}{gaps}", "bold"))

    def _line(self, item: "QueueItem") -> int | None:
        return item.rule.line if self.is_file else None


def _finding(where: str, severity: str, message: str, kind: str) -> None:
    level = severity, SEVERITY_STYLES[severity]
    say((f"{where}: ", "bold"), level, f": {message}", (f" [{kind}]", "dim"), hang=4)


def show_gaps(source: str, found: list["Gaps"], *, all: bool) -> None:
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
