"""This module shows what an edit did, or would do."""

from collections.abc import Sequence

import kbstore
from kbstore.cli.output.lines import emit, hint, say
from kbstore.cli.place import Call
from kbstore.cli.views.cases import show_failure
from kbstore.cli.views.findings import reason_parts
from kbstore.cli.views.rules import show_difference
from kbstore.wording import counted, listed

_MOST = 10


def report_edit(call: Call, name: str, report: "kbstore.EditReport", *, dry_run: bool = False) -> None:
    if call.json:
        emit(report)
        return
    if not report.changes:
        say("Nothing changes, so there is no new revision.")
        return
    opening = "Dry run, nothing saved" if dry_run else f"Saved as revision {report.revision}"
    say((f"{opening}: {tally(report.changes)}", "bold"))
    show_difference(report.changes, None if dry_run else _MOST)
    if report.broken:
        _show_broken(call, name, report.broken, dry_run)
    if report.clusters:
        say(listed([f"{key} is in cluster {cluster}" for key, cluster in report.clusters.items()], 3) + ".")
    verbs = ("Would open", "Would close") if dry_run else ("Opened", "Closed")
    for verb, findings in zip(verbs, (report.opened, report.closed), strict=True):
        if findings:
            say((f"{verb} {counted(len(findings), 'finding')}:", "bold"))
        for key, reason in findings[:_MOST]:
            say((key, "bold"), "  ", *reason_parts(reason), indent=2, hang=2)
        if len(findings) > _MOST:
            say((f"and {len(findings) - _MOST:,} more; --json lists them all", "dim"), indent=2)
    if report.analysed and not (report.opened or report.closed):
        say("No finding opens or closes.")
    if not report.analysed and not dry_run:
        say(f"The analysis is behind until it is brought up to date by `{call.command('worker')}`.")


def _show_broken(call: Call, name: str, failures: Sequence["kbstore.Failure"], dry_run: bool) -> None:
    tests = counted(len({failure.case.number for failure in failures}), "passing test")
    say((f"Would break {tests}, and so needs --accept:" if dry_run else f"Broke {tests}:", "bold red"))
    for failure in failures[:_MOST]:
        show_failure(failure, indent=2)
    if len(failures) > _MOST:
        say((f"and {len(failures) - _MOST:,} more; --json lists them all", "dim"), indent=2)
    if not dry_run:
        hint("Expect the new answers", call.command("cases", name, "--accept"))


def tally(changes: "kbstore.Difference") -> str:
    rules = {"added": changes.added, "changed": changes.changed, "removed": changes.removed}
    parts = [f"{counted(len(some), 'rule')} {verb}" for verb, some in rules.items() if some]
    if changes.declarations:
        parts.append(f"{counted(len(changes.declarations), 'declaration')} changed")
    return ", ".join(parts) or ("rules reordered" if changes.reordered else "attributes changed")
