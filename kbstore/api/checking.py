"""This module checks a file, a folder or a stored base, and says whether it passes."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from kbstore import formats
from kbstore.errors import InputError, one_of, sheet_of
from kbstore.findings.contradictions import folded
from kbstore.findings.reasons import Reason, Severity
from kbstore.formats.files import FilePath
from kbstore.formats.folders import files_under, may_hold_rules, read_if_rules
from kbstore.formats.registry import read_options
from kbstore.progress import Progress, silent
from kbstore.regions.gaps import Gaps, find_gaps
from kbstore.review.checking import RIGHT, check
from kbstore.review.items import QueueItem
from kbstore.rules import Rule, RuleBase

if TYPE_CHECKING:
    from kbstore.api.knowledge_base import KnowledgeBase


@dataclass(frozen=True)
class CheckFinding:
    """One reason counts against one rule, or against a file that cannot be read, which has no `rule`.

    The `line` is the place in the file, if there is one.
    """

    source: str
    line: int | None
    rule: Rule | None
    reason: Reason

    @property
    def sheet(self) -> str | None:
        """In a workbook of several sheets, this is the one that the `line` is a row of."""
        return sheet_of(self.line)

    def to_json(self) -> dict[str, Any]:
        key, text = (self.rule.key, self.rule.text) if self.rule else (None, None)
        place = {"source": self.source, "line": self.line} | ({"sheet": self.sheet} if self.sheet else {})
        return place | {"rule": key, "text": text} | asdict(self.reason)


@dataclass(frozen=True)
class CheckReport:
    """A report holds the findings of one file, folder or base at `severity` or above, and its gaps."""

    source: str
    rules: int
    severity: Severity
    findings: tuple[CheckFinding, ...]
    accepted: int
    """This many rules have findings that a verdict excuses."""
    gaps: tuple[Gaps, ...]
    base: RuleBase | None = field(default=None, compare=False, repr=False)
    """This is what was checked. A folder has none, and nor has a file that cannot be read."""
    files: tuple["CheckReport", ...] = ()
    """A folder has a report on each rule file under it, and its other fields add these up."""
    skipped: tuple[str, ...] = ()
    """These files of a folder have the extension of a rule file, and hold something else."""
    is_file: bool = True
    """This is false for a stored base."""

    @property
    def passed(self) -> bool:
        """A source passes if it has no finding. A gap counts as a finding of the severity `rare`."""
        return not (self.findings or any(map(self.fails_on, self.gaps)))

    def fails_on(self, gap: Gaps) -> bool:
        return self.severity.level <= Severity.RARE.level and bool(gap.undecided)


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
    """Check a stored base, or a file that is read with the `options` and heeds the `verdicts` of a base.

    Of a folder it checks every rule file, and one that cannot be read is a finding of the kind `unreadable`.
    """
    least = Severity(one_of("severity", severity, tuple(Severity)))
    if not isinstance(source, str | os.PathLike):
        if verdicts or options:
            raise InputError("a stored base has its own verdicts, and takes no options for reading a file")
        items = source.check(progress=progress, effort=effort)
        return _report(source.name, source.base(), items, least, gaps, progress, is_file=False)

    def of_file(path: str, base: RuleBase, progress: Progress = silent) -> CheckReport:
        items = (verdicts.check if verdicts else check)(base, progress, effort=effort)
        return _report(path, base, items, least, gaps, progress, is_file=True)

    if os.path.isdir(folder := os.path.expanduser(source)):
        return _of_folder(folder, least, of_file, progress, options)
    return of_file(os.fspath(source), formats.read(source, **options), progress)


def _of_folder(
    folder: str,
    least: Severity,
    of_file: Callable[[str, RuleBase], CheckReport],
    progress: Progress,
    options: dict[str, Any],
) -> CheckReport:
    """A `format` among the options chooses the files, and each file gets the options that its format takes."""
    taken = read_options({name: value for name, value in options.items() if name != "format"})
    only = options.get("format") and formats.FORMATS.resolve(options["format"])
    found = [one for one in files_under(folder) if isinstance(one, InputError) or may_hold_rules(one)]
    reports, skipped = [], []
    for done, path in enumerate(found):
        progress("Checking files", done, len(found))
        if isinstance(path, InputError):
            reports.append(_unreadable(path.file or folder, path, least))
            continue
        try:
            base = read_if_rules(path, taken, only)
        except InputError as error:
            reports.append(_unreadable(path, error, least))
            continue
        if base is None:
            skipped.append(path)
        else:
            reports.append(of_file(path, base))
    if not reports:  # A mistaken path must not pass for a clean repository.
        hint = f"; to check a file such as {skipped[0]} all the same, name it" if skipped else ""
        raise InputError(f"there is no rule file under it{hint}", file=folder)
    return CheckReport(
        folder,
        sum(report.rules for report in reports),
        least,
        tuple(finding for report in reports for finding in report.findings),
        sum(report.accepted for report in reports),
        tuple(gap for report in reports for gap in report.gaps),
        files=tuple(reports),
        skipped=tuple(skipped),
    )


def _unreadable(path: str, error: InputError, least: Severity) -> CheckReport:
    reason = Reason("unreadable", error.cause, Severity.ERROR, 1.0)
    return CheckReport(path, 0, least, (CheckFinding(path, error.line, None, reason),), 0, ())


def _report(
    name: str,
    base: RuleBase,
    items: list[QueueItem],
    least: Severity,
    gaps: bool,
    progress: Progress,
    *,
    is_file: bool,
) -> CheckReport:
    found = [(item, r) for item in items for r in item.reasons if r.severity.level >= least.level]
    accepted = {item.rule.key for item, _ in found if item.status in RIGHT}
    left = [(item.rule, reason) for item, reason in found if item.rule.key not in accepted]
    findings = [
        CheckFinding(name, rule.line if is_file else None, rule, reason)
        for rule, reason in (left if least is Severity.INFO else folded(left))
    ]
    findings.sort(key=lambda finding: (finding.sheet or "", finding.line or 0))
    progress("Looking for gaps", 0, 1)
    undecided = tuple(find_gaps(base, 1)) if gaps else ()
    return CheckReport(
        name, len(base), least, tuple(findings), len(accepted), undecided, base, is_file=is_file
    )
