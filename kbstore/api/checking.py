"""This module checks a file, a folder or a stored base, and says whether it passes."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from kbstore import formats
from kbstore.api.check_reports import CheckFinding, CheckReport
from kbstore.errors import InputError, one_of
from kbstore.findings.acceptances import KIND, accepted_kinds
from kbstore.findings.contradictions import folded
from kbstore.findings.reasons import Reason, Severity
from kbstore.formats.commits import Commit
from kbstore.formats.earlier import Earlier
from kbstore.formats.files import FilePath
from kbstore.formats.folders import files_under, may_hold_rules, read_if_rules
from kbstore.formats.registry import read_options
from kbstore.progress import Progress, silent
from kbstore.regions.gaps import Gaps, find_gaps
from kbstore.regions.gaps.report import BUDGET
from kbstore.review.checking import check, is_contradiction, is_judged_right
from kbstore.review.items import QueueItem
from kbstore.review.novelty import Found, Novelty
from kbstore.rules import RuleBase

if TYPE_CHECKING:
    from kbstore.api.knowledge_base import KnowledgeBase

_Reader = Callable[[str], RuleBase | None]


def check_report(
    source: "FilePath | KnowledgeBase",
    severity: Severity | str = Severity.WARNING,
    *,
    verdicts: "KnowledgeBase | None" = None,
    gaps: bool = True,
    effort: int = 1,
    since: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> CheckReport:
    """Check a stored base, or a file that is read with the `options` and heeds the `verdicts` of a base.

    Of a folder it checks every rule file, and one that cannot be read is a finding of the kind `unreadable`.
    With `since`, a branch, tag or commit of git, it reports only what is new since then.
    """
    checker = _Checker(Severity(one_of("severity", severity, tuple(Severity))), verdicts, gaps, effort)
    if not isinstance(source, str | os.PathLike):
        if verdicts or options:
            raise InputError("a stored base has its own verdicts, and takes no options for reading a file")
        if since is not None:
            raise InputError("--since is for a file or folder in a git repository, and not for a stored base")
        items = source.check(progress=progress, effort=effort)
        return checker.report(source.name, source.base(), items, progress, is_file=False)

    read: _Reader = partial(formats.read, **options)
    if is_folder := os.path.isdir(path := os.path.expanduser(source)):
        # A `format` among the options chooses the files, and each file gets the options that its format takes.
        taken = read_options({name: value for name, value in options.items() if name != "format"})
        only = options.get("format") and formats.FORMATS.resolve(options["format"])
        read = partial(read_if_rules, options=taken, format=only)

    def run(checker: _Checker) -> CheckReport:
        if is_folder:
            return checker.of_folder(path, read, progress)
        if checker.earlier and checker.earlier.is_unchanged(path):
            return CheckReport(os.fspath(source), 0, checker.least, (), 0, (), unchanged=(os.fspath(source),))
        return checker.of_file(os.fspath(source), formats.read(source, **options), progress)

    if since is None:
        return run(checker)
    with TemporaryDirectory() as scratch:
        earlier = Earlier(Commit(path, since), Path(scratch), read)
        return replace(run(replace(checker, earlier=earlier)), since=since)


@dataclass(frozen=True)
class _Checker:
    least: Severity
    verdicts: "KnowledgeBase | None"
    gaps: bool
    effort: int
    earlier: Earlier | None = None

    def of_folder(self, folder: str, read: _Reader, progress: Progress) -> CheckReport:
        found = [one for one in files_under(folder) if isinstance(one, InputError) or may_hold_rules(one)]
        reports, skipped, unchanged = [], [], []
        for done, path in enumerate(found):
            progress("Checking files", done, len(found))
            if isinstance(path, InputError):
                reports.append(self._unreadable(path.file or folder, path))
                continue
            if self.earlier and self.earlier.is_unchanged(path):
                unchanged.append(path)
                continue
            try:
                base = read(path)
            except InputError as error:
                reports.append(self._unreadable(path, error))
                continue
            if base is None:
                skipped.append(path)
            else:
                reports.append(self.of_file(path, base))
        if not (reports or unchanged):  # A mistaken path must not pass for a clean repository.
            hint = f"; to check a file such as {skipped[0]} all the same, name it" if skipped else ""
            raise InputError(f"there is no rule file under it{hint}", file=folder)
        return CheckReport(
            folder,
            sum(report.rules for report in reports),
            self.least,
            tuple(finding for report in reports for finding in report.findings),
            sum(report.accepted for report in reports),
            tuple(gap for report in reports for gap in report.gaps),
            files=tuple(reports),
            skipped=tuple(skipped),
            suppressed=tuple(finding for report in reports for finding in report.suppressed),
            old=sum(report.old for report in reports),
            unchanged=tuple(unchanged),
        )

    def of_file(self, path: str, base: RuleBase, progress: Progress = silent) -> CheckReport:
        before = self.earlier and self.earlier.version_of(os.path.expanduser(path), base)
        old = before if isinstance(before, RuleBase) else None
        return self.report(path, base, self._items(base, progress), progress, old)

    def report(
        self,
        name: str,
        base: RuleBase,
        items: list[QueueItem],
        progress: Progress,
        old: RuleBase | None = None,
        is_file: bool = True,
    ) -> CheckReport:
        def placed(found: list[Found], why: dict[str, dict[str, str]]) -> tuple[CheckFinding, ...]:
            findings = [
                CheckFinding(
                    name, rule.line if is_file else None, rule, r, why.get(rule.key, {}).get(r.kind, "")
                )
                for rule, r in found
            ]
            return tuple(sorted(findings, key=lambda finding: (finding.sheet or "", finding.line or 0)))

        counting, noted = _parted(items)
        listed, left_out = self._listed(counting), 0
        progress("Looking for gaps", 0, 1)
        gaps = self._gaps(base)
        if old is not None and (counting or gaps):
            novelty = Novelty(old, base)
            fresh = self._listed(novelty.findings(_parted(self._items(old))[0], counting))
            listed, left_out = fresh, max(len(listed) - len(fresh), 0)
            gaps = gaps and novelty.gaps(self._gaps(old), gaps)
        judged = [item for item in items if is_judged_right(item)]
        return CheckReport(
            name,
            len(base),
            self.least,
            placed(listed, {}),
            sum(any(map(self._is_grave, item.reasons)) for item in judged),
            tuple(gaps),
            base,
            is_file=is_file,
            suppressed=placed(self._listed(noted), {i.rule.key: accepted_kinds(i.reasons) for i in items}),
            old=left_out,
        )

    def _items(self, base: RuleBase, progress: Progress = silent) -> list[QueueItem]:
        return (self.verdicts.check if self.verdicts else check)(base, progress, effort=self.effort)

    def _gaps(self, base: RuleBase) -> list[Gaps]:
        return find_gaps(base, 1, BUDGET * self.effort) if self.gaps else []

    def _is_grave(self, reason: Reason) -> bool:
        return reason.severity.level >= self.least.level

    def _listed(self, found: list[Found]) -> list[Found]:
        grave = [(rule, reason) for rule, reason in found if self._is_grave(reason)]
        return grave if self.least is Severity.INFO else folded(grave)

    def _unreadable(self, path: str, error: InputError) -> CheckReport:
        before = self.earlier and self.earlier.version_of(path, None)
        if isinstance(before, InputError) and before.cause == error.cause:
            return CheckReport(path, 0, self.least, (), 0, (), old=1)
        reason = Reason("unreadable", error.cause, Severity.ERROR, 1.0)
        return CheckReport(path, 0, self.least, (CheckFinding(path, error.line, None, reason),), 0, ())


def _parted(items: list[QueueItem]) -> tuple[list[Found], list[Found]]:
    """Return the findings that count, and those that a note accepts. What a verdict excuses is in neither."""
    counting: list[Found] = []
    noted: list[Found] = []
    for item in items:
        accepted = accepted_kinds(item.reasons)
        for reason in () if is_judged_right(item) else item.reasons:
            if reason.kind in accepted and is_contradiction(reason):
                message = f"{reason.message} Its note accepts that, but nothing excuses a contradiction."
                counting.append((item.rule, replace(reason, message=message)))
            elif not (reason.kind == KIND and reason.severity is Severity.INFO):
                (noted if reason.kind in accepted else counting).append((item.rule, reason))
    return counting, noted
