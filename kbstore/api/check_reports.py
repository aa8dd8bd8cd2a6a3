"""These are the results of checking a file, a folder or a stored base."""

from dataclasses import asdict, dataclass, field
from typing import Any

from kbstore.errors import sheet_of
from kbstore.findings.reasons import Reason, Severity
from kbstore.regions.gaps import Gaps
from kbstore.rules import Rule, RuleBase


@dataclass(frozen=True)
class CheckFinding:
    """One reason counts against one rule, or against a file that cannot be read, which has no `rule`.

    The `line` is the place in the file, if there is one.
    """

    source: str
    """This names the file or base."""
    line: int | None
    """This is the rule's line or row in the file, if it has one."""
    rule: Rule | None
    """This is the rule, or None if the file cannot be read."""
    reason: Reason
    """This says what is wrong."""
    justification: str = ""
    """If the rule's note accepts the finding, this is the reason that it gives."""

    @property
    def sheet(self) -> str | None:
        """In a workbook of several sheets, this is the one that the `line` is a row of."""
        return sheet_of(self.line)

    def to_json(self) -> dict[str, Any]:
        key, text = (self.rule.key, self.rule.text) if self.rule else (None, None)
        place = {"source": self.source, "line": self.line} | ({"sheet": self.sheet} if self.sheet else {})
        accepted = {"justification": self.justification} if self.justification else {}
        return place | {"rule": key, "text": text} | asdict(self.reason) | accepted


@dataclass(frozen=True)
class CheckReport:
    """A report holds the findings of one file, folder or base at `severity` or above, and its gaps."""

    source: str
    """This names the file, folder or base that was checked."""
    rules: int
    """This many rules were checked."""
    severity: Severity
    """Findings below this severity are left out."""
    findings: tuple[CheckFinding, ...]
    """These fail the check."""
    accepted: int
    """This many rules have findings that a verdict excuses."""
    gaps: tuple[Gaps, ...]
    """These are the cases that no rule decides, for each output that has any."""
    base: RuleBase | None = field(default=None, compare=False, repr=False)
    """This is what was checked. A folder has none, and nor has a file that cannot be read."""
    files: tuple["CheckReport", ...] = ()
    """A folder has a report on each rule file under it, and its other fields add these up."""
    skipped: tuple[str, ...] = ()
    """These files of a folder have the extension of a rule file, and hold something else."""
    is_file: bool = True
    """This is false for a stored base."""
    suppressed: tuple[CheckFinding, ...] = ()
    """The rules' notes accept these findings, so they fail nothing."""
    since: str | None = None
    """If this names a commit, the report holds only what is new since then."""
    old: int = 0
    """This many findings were left out, as that commit had them too."""
    unchanged: tuple[str, ...] = ()
    """These files are as they were at that commit, and were not checked."""

    @property
    def passed(self) -> bool:
        """A source passes if it has no finding. A gap counts as a finding of the severity `rare`."""
        return not (self.findings or any(map(self.fails_on, self.gaps)))

    @property
    def checked(self) -> tuple["CheckReport", ...]:
        """These are the reports on single files or bases, without the unchanged files."""
        return self.files if self.files or self.unchanged else (self,)

    def fails_on(self, gap: Gaps) -> bool:
        return self.severity.level <= Severity.RARE.level and bool(gap.undecided)
