"""This module checks a file, a folder or a stored base, and says whether it passes."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from kbstore import formats
from kbstore.api.check_reports import CheckFinding, CheckReport
from kbstore.errors import InputError, one_of
from kbstore.findings.acceptances import accepted_kinds
from kbstore.findings.contradictions import folded
from kbstore.findings.reasons import Reason, Severity
from kbstore.formats.earlier import Earlier, earlier_files
from kbstore.formats.files import FilePath
from kbstore.formats.folders import files_under, may_hold_rules, read_if_rules
from kbstore.formats.registry import read_options
from kbstore.progress import Progress, silent
from kbstore.regions.gaps import Gaps, find_gaps
from kbstore.regions.gaps.report import BUDGET
from kbstore.review.across import across_files, with_reasons
from kbstore.review.checking import Found, check, is_judged_right, parted
from kbstore.review.items import QueueItem
from kbstore.review.novelty import Novelty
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
    fixes: bool = True,
    since: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> CheckReport:
    """Check a stored base, or a file that is read with the `options` and heeds the `verdicts` of a base.

    Of a folder it checks every rule file, and one that cannot be read is a finding of the kind `unreadable`. With
    `since`, a branch, tag or commit of git, it reports only what is new since then. It is quicker with
    `fixes=False`, which finds the same in a file and leaves out the fixes. Findings below `severity` are left out,
    and `gaps=False` skips the search for gaps.
    """
    checker = _Checker(Severity(one_of("severity", severity, tuple(Severity))), verdicts, gaps, effort, fixes)
    if isinstance(source, RuleBase):
        raise InputError("a report is on a file or a stored base; for rules in memory, call kbstore.check")
    if not isinstance(source, str | os.PathLike):
        if verdicts or options:
            raise InputError("a stored base has its own verdicts, and takes no options for reading a file")
        if since is not None:
            raise InputError("--since is for a file or folder in a git repository, and not for a stored base")
        items = source.check(progress=progress, effort=effort)
        return checker.report(source.name, source.base(), items, progress, is_file=False)

    if not os.path.isdir(folder := os.path.expanduser(source)):
        [report] = check_files(
            [source],
            severity,
            verdicts=verdicts,
            gaps=gaps,
            effort=effort,
            fixes=fixes,
            since=since,
            progress=progress,
            **options,
        )
        return report
    # A `format` among the options chooses the files, and each file gets the options that its format takes.
    taken = read_options({name: value for name, value in options.items() if name != "format"})
    only = options.get("format") and formats.FORMATS.resolve(options["format"])
    read = partial(read_if_rules, options=taken, format=only)
    with earlier_files(folder, since, read) as earlier:
        return replace(replace(checker, earlier=earlier).of_folder(folder, read, progress), since=since)


def check_files(
    files: Sequence[FilePath],
    severity: Severity | str = Severity.WARNING,
    *,
    verdicts: "KnowledgeBase | None" = None,
    gaps: bool = True,
    effort: int = 1,
    fixes: bool = True,
    since: str | None = None,
    progress: Progress = silent,
    **options: Any,
) -> list[CheckReport]:
    """Check each file as `check_report` does, and compare their spellings as it does those of a folder."""
    least, read = Severity(one_of("severity", severity, tuple(Severity))), partial(formats.read, **options)
    paths = list(dict.fromkeys(os.fspath(file) for file in files))
    with earlier_files(paths[0] if paths else ".", since, read) as earlier:
        reports = _Checker(least, verdicts, gaps, effort, fixes, earlier).of_files(
            paths, read, progress, strict=True
        )
        return [replace(report, since=since) for report in reports.values()]


@dataclass(frozen=True)
class _Checker:
    least: Severity
    verdicts: "KnowledgeBase | None"
    gaps: bool
    effort: int
    fixes: bool
    earlier: Earlier | None = None

    def of_folder(self, folder: str, read: _Reader, progress: Progress) -> CheckReport:
        found = [one for one in files_under(folder) if isinstance(one, InputError) or may_hold_rules(one)]
        paths = [one for one in found if isinstance(one, str)]
        each = self.of_files(paths, read, progress, strict=False)
        reports = [self._unreadable(one.file or folder, one) for one in found if isinstance(one, InputError)]
        reports += [report for report in each.values() if not report.unchanged]
        skipped = [path for path in paths if path not in each]
        unchanged = [path for path, report in each.items() if report.unchanged]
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

    def of_files(
        self, paths: list[str], read: _Reader, progress: Progress, strict: bool
    ) -> dict[str, CheckReport]:
        """A file that holds no rules gets no report. If `strict`, one that cannot be read is bad input."""
        same = {path for path in paths if self.earlier and self.earlier.is_unchanged(path)}
        reports = {path: CheckReport(path, 0, self.least, (), 0, (), unchanged=(path,)) for path in same}
        bases, olds = {}, {}
        # Unchanged files are read only for the spellings that the others are compared with.
        for done, path in enumerate(paths if len(same) < len(paths) else ()):
            progress("Reading files", done, len(paths))
            try:
                base = read(path)
            except InputError as error:
                if path not in same:
                    if strict:
                        raise
                    reports[path] = self._unreadable(path, error)
                continue
            if base is not None:
                bases[path] = base
                before = base if path in same else self.earlier and self.earlier.version_of(path, base)
                if isinstance(before, RuleBase):
                    olds[path] = before
        strays, old_strays = across_files(bases), across_files(olds)
        for done, (path, base) in enumerate(bases.items()):
            progress("Checking files", done, len(bases))
            if path not in same or strays[path] != old_strays[path]:
                own = progress if len(bases) == 1 else silent
                items = self._items(base, strays[path], own)
                reports[path] = self.report(path, base, items, own, olds.get(path), old_strays[path])
        return {path: reports[path] for path in paths if path in reports}

    def report(
        self,
        name: str,
        base: RuleBase,
        items: list[QueueItem],
        progress: Progress,
        old: RuleBase | None = None,
        old_strays: Sequence[Found] = (),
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

        counting, noted = parted(items)
        listed, left_out = self._listed(counting), 0
        progress("Looking for gaps", 0, 1)
        gaps = self._gaps(base)
        if old is not None and (counting or gaps):
            novelty = Novelty(old, base, self.effort)
            fresh = self._listed(novelty.findings(parted(self._items(old, old_strays))[0], counting))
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

    def _items(self, base: RuleBase, strays: Sequence[Found], progress: Progress = silent) -> list[QueueItem]:
        """List a file's items, with the `strays` from a comparison of files, which give way to an equal fix."""
        checked = self.verdicts.check if self.verdicts else check
        return with_reasons(
            checked(base, progress, effort=self.effort, fixes=self.fixes or bool(strays)), strays
        )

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
