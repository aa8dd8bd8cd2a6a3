"""This module shows cases, and how tests went."""

from collections.abc import Sequence

import kbstore
from kbstore.cli.output.lines import say
from kbstore.cli.output.tables import fields, table
from kbstore.cli.output.words import Id, local
from kbstore.cli.views.answers import show_explanation
from kbstore.wording import counted, listed


def show_cases(cases: Sequence["kbstore.Case"]) -> None:
    rows = [(Id(c.number), c.kind, c.name or None, c.expected_text or None, c.facts_text) for c in cases]
    table(("No", "Kind", "Name", "Expected", "Facts"), rows)


def show_case(case: "kbstore.Case", failures: Sequence["kbstore.Failure"]) -> None:
    say((case.label, "bold"))
    rows = {
        "facts": case.facts_text,
        "expected": case.expected_text,
        "from": case.place,
        "added": case.added and f"{local(case.added)} by {case.author}",
        "changed": case.changed and f"{local(case.changed)} by {case.changed_by}",
        "today": (case.expected and "; ".join(failure.message for failure in failures)) or "as expected",
    }
    fields(
        [(label, text) for label, text in rows.items() if text and (case.expected or label != "today")],
        indent=2,
    )
    for failure in failures:
        _show_proof(failure)


def show_failure(failure: "kbstore.Failure", indent: int = 0) -> None:
    case = failure.case
    say(
        (case.label, "bold"),
        ": ",
        (failure.message, "red"),
        f", for {case.facts_text}",
        indent=indent,
        hang=2,
    )


def show_tests(report: "kbstore.TestReport", most: int, repairs: Sequence["kbstore.Repair"] = ()) -> None:
    for failure in report.failures[:most]:
        show_failure(failure)
        _show_proof(failure)
        say()
    if len(report.failures) > most:
        say((f"and {len(report.failures) - most:,} more; --limit shows more, and --json all", "dim"))
    for repair in repairs[:most]:
        say((f"Fix for {repair.rule.key}", "bold"), f": {repair.description}", hang=2)
        say(repair.replacement, indent=2, hang=2)
        say()
    tests = counted(len(report.cases), "test")
    if report.passed:
        say((f"Passed: {tests}", "bold green"))
    else:
        say((f"Failed: {len(report.failed):,} of {tests}", "bold red"))
    if report.unreached:
        keys = [rule.key for rule in report.unreached]
        say(f"No test reaches {counted(len(keys), 'rule')}: {listed(keys)}", hang=2)


def show_unreached(rules: Sequence["kbstore.Rule"], most: int | None) -> None:
    say((f"No case reaches {counted(len(rules), 'rule')}" if rules else "Cases reach every rule.", "bold"))
    for rule in rules[:most]:
        say(str(rule), indent=2, hang=2)


def _show_proof(failure: "kbstore.Failure") -> None:
    if failure.proof.steps:
        show_explanation("Why", failure.proof)
