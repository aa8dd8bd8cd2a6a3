"""This module writes the queue and its verdicts, for people outside kbstore."""

from collections import Counter
from collections.abc import Iterable, Sequence

from kbstore.findings.reasons import Severity
from kbstore.findings.verdict import Verdict
from kbstore.review.items import VERDICTS, QueueItem
from kbstore.review.page import code, moment, page, section, table, text

COLUMNS = (
    "rule",
    "text",
    "score",
    "severity",
    "status",
    "kinds",
    "reasons",
    "verdict",
    "reviewer",
    "time",
    "note",
)

_HEADINGS = {
    Severity.ERROR: "Wrong by logic",
    Severity.WARNING: "Probably wrong",
    Severity.RARE: "Rare: the base is thin here",
    Severity.INFO: "For information",
}


def table_rows(items: Sequence[QueueItem], verdicts: Sequence[Verdict]) -> list[tuple[object, ...]]:
    """Return one row for each item, then one for each other verdict: on retired rules, superseded or undone."""
    rows: list[tuple[object, ...]] = []
    for item in items:
        kinds, messages = [r.kind for r in item.reasons], [r.message for r in item.reasons]
        figures = round(item.score, 4), item.severity, item.status
        rows.append(
            (item.rule.key, item.rule.text, *figures, *_said(kinds, messages), *_judged(item.verdict))
        )
    shown = {item.verdict.number for item in items if item.verdict}
    for past in (verdict for verdict in verdicts if verdict.number not in shown):
        status = "undone" if past.undone_at else "retire" if past.verdict == "retire" else "past"
        said = _said(past.reasons, past.reasons.values())
        rows.append((past.key, past.rule_text, None, None, status, *said, *_judged(past)))
    return rows


def _said(kinds: Iterable[str], messages: Iterable[str]) -> tuple[str, str]:
    return ", ".join(dict.fromkeys(kinds)), "\n".join(messages)


def _judged(verdict: Verdict | None) -> tuple[str | None, ...]:
    if verdict is None:
        return (None,) * 4
    return verdict.verdict, verdict.reviewer, verdict.time.isoformat(timespec="seconds"), verdict.note


def html(name: str, standing: str, items: Sequence[QueueItem], verdicts: Sequence[Verdict]) -> str:
    """Return one page that loads and runs nothing. `standing` says which revision it shows."""
    statuses = Counter(item.status for item in items)
    tally = ", ".join(f"{statuses[status]} {status}" for status in ("open", *VERDICTS) if statuses[status])
    sections = [f"<p>{text(standing)} Flagged rules: {tally or 'none'}.</p>"]
    for severity, heading in _HEADINGS.items():
        rows = [_item_cells(item) for item in items if item.severity is severity]
        sections.append(section(heading, table(("Rule", "Score", "Text and findings", "Status"), rows)))
    sections.append(
        section("Verdicts", table(("Rule", "Verdict", "Text and note", "By"), map(_verdict_cells, verdicts)))
    )
    return page(f"Review of {name}", sections)


def _item_cells(item: QueueItem) -> tuple[str, ...]:
    reasons = "".join(f"<li>{text(r.message)} <small>{text(r.kind)}</small></li>" for r in item.reasons)
    body = f"{code(item.rule.text)}<ul>{reasons}</ul>"
    return text(item.rule.key), f"{item.score:.2f}", body, item.status


def _verdict_cells(verdict: Verdict) -> tuple[str, ...]:
    undone = f"<br><small>undone by {text(verdict.undone_by)}</small>" if verdict.undone_by else ""
    body = f"{code(verdict.rule_text)}<br>{text(verdict.note)}"
    who = f"{text(verdict.reviewer)}<br>{moment(verdict.time)}"
    return text(verdict.key), verdict.verdict + undone, body, who
