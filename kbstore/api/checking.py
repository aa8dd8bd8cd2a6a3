"""This module checks a file or a stored base, and says whether it passes."""

import os
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from kbstore import formats
from kbstore.errors import InputError, one_of
from kbstore.findings.contradictions import folded
from kbstore.findings.reasons import Reason, Severity
from kbstore.formats.files import FilePath
from kbstore.progress import Progress, silent
from kbstore.regions.gaps import Gaps, find_gaps
from kbstore.review.checking import RIGHT, check
from kbstore.rules import Rule

if TYPE_CHECKING:
    from kbstore.api.knowledge_base import KnowledgeBase


@dataclass(frozen=True)
class CheckFinding:
    """One reason counts against one rule. The `line` is the rule's place in its file, if it has one."""

    source: str
    line: int | None
    rule: Rule
    reason: Reason

    def to_json(self) -> dict[str, Any]:
        where = {"source": self.source, "line": self.line, "rule": self.rule.key, "text": self.rule.text}
        return where | asdict(self.reason)


@dataclass(frozen=True)
class CheckReport:
    """A report holds the findings of one file or base at `severity` or above, and its gaps."""

    source: str
    rules: int
    severity: Severity
    findings: tuple[CheckFinding, ...]
    accepted: int
    """This many rules have findings that a verdict excuses."""
    gaps: tuple[Gaps, ...]

    @property
    def passed(self) -> bool:
        """A source passes if it has no finding. A gap counts as a finding of the severity `rare`."""
        gaps_count = self.severity.level <= Severity.RARE.level
        return not (self.findings or (gaps_count and any(gap.undecided for gap in self.gaps)))


def check_report(
    source: "FilePath | KnowledgeBase",
    severity: Severity | str = Severity.WARNING,
    *,
    verdicts: "KnowledgeBase | None" = None,
    gaps: bool = True,
    effort: int = 1,
    progress: Progress = silent,
    **options: Any,
) -> CheckReport:
    """Check a stored base, or a file that is read with the `options` and heeds the `verdicts` of a base."""
    least = Severity(one_of("severity", severity, tuple(Severity)))
    if isinstance(source, str | os.PathLike):
        name, is_file, base = os.fspath(source), True, formats.read(source, **options)
        items = (verdicts.check if verdicts else check)(base, progress, effort=effort)
    elif verdicts or options:
        raise InputError("a stored base has its own verdicts, and takes no options for reading a file")
    else:
        items = source.check(progress=progress, effort=effort)
        name, is_file, base = source.name, False, source.base()
    found = [(item, r) for item in items for r in item.reasons if r.severity.level >= least.level]
    accepted = {item.rule.key for item, _ in found if item.status in RIGHT}
    left = [(item.rule, reason) for item, reason in found if item.rule.key not in accepted]
    findings = [
        CheckFinding(name, rule.line if is_file else None, rule, reason)
        for rule, reason in (left if least is Severity.INFO else folded(left))
    ]
    findings.sort(key=lambda finding: finding.line or 0)
    progress("Looking for gaps", 0, 1)
    undecided = tuple(find_gaps(base, 1)) if gaps else ()
    return CheckReport(name, len(base), least, tuple(findings), len(accepted), undecided)
