"""This module shows the decisions that a change alters."""

from collections import Counter
from typing import Any

import kbstore
from kbstore.cli.output.lines import say
from kbstore.cli.output.tables import first_rows
from kbstore.cli.output.words import Id
from kbstore.cli.views.answers import decision_text
from kbstore.wording import counted


def show_impact(found: "kbstore.Impact", limit: int) -> None:
    if found.cases is not None:
        _show_cases(found, limit)
    if found.sessions_checked:
        _show_sessions(found, limit)
    elif found.cases is None:
        say("There is nothing to compare: the base has no stored sessions. Give --cases FILE.")


def _show_cases(found: "kbstore.Impact", limit: int) -> None:
    say(f"{found.changed_cases:,} of {counted(found.cases_checked, 'case')} change.")
    rows = [
        (Id(c["case"]), c["attribute"], *(decision_text(c[w], c[f"{w}_status"]) for w in ("before", "after")))
        for c in found.to_json()["cases"]
    ]
    if len(rows) > limit:
        alike = Counter(row[1:] for row in rows).most_common()
        _changes("Cases", [(count, *change) for change, count in alike], limit)
    _changes("Row", rows, limit)


def _show_sessions(found: "kbstore.Impact", limit: int) -> None:
    if found.changed_cases:
        say()
    changed = len({change.session for change in found.sessions})
    say(f"{changed:,} of {counted(found.sessions_checked, 'stored session')} change.")
    rows = [
        (Id(c.session), c.attribute, decision_text(*c.before), decision_text(*c.after))
        for c in found.sessions
    ]
    _changes("Session", rows, limit)


def _changes(label: str, rows: list[Any], limit: int) -> None:
    if rows and limit:
        say()
        first_rows((label, "Attribute", "Before", "After"), rows, limit)
