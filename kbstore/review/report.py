"""This module writes the queue and its verdicts, for people outside kbstore."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape

from kbstore.findings.reasons import Severity
from kbstore.review.items import VERDICTS, QueueItem
from kbstore.rules import printable
from kbstore.storage.verdicts import Verdict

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
_STYLE = """
:root { color-scheme: light dark; --line: #8884 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th, td { border-bottom: 1px solid var(--line); padding: .5rem; text-align: left; vertical-align: top }
code, li, td { overflow-wrap: anywhere } td:first-child, time { white-space: nowrap }
ul { margin: .3rem 0 0; padding-left: 1.2rem } small { opacity: .7 } tr { break-inside: avoid }
"""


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
    sections = [f"<h1>Review of {_text(name)}</h1>", f"<p>{_text(standing)} Items: {tally or 'none'}.</p>"]
    for severity, heading in _HEADINGS.items():
        rows = [_item_cells(item) for item in items if item.severity is severity]
        sections.append(_section(heading, ("Rule", "Score", "Text and reasons", "Status"), rows))
    sections.append(
        _section("Verdicts", ("Rule", "Verdict", "Text and note", "By"), map(_verdict_cells, verdicts))
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
        f"<title>Review of {_text(name)}</title><style>{_STYLE}</style></head>\n"
        f"<body>\n{''.join(sections)}</body></html>\n"
    )


def _text(text: str) -> str:
    return escape(printable(text))


def _section(heading: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>\n" for row in rows)
    head = "".join(f"<th>{title}</th>" for title in header)
    return body and f"<h2>{heading}</h2>\n<table><tr>{head}</tr>\n{body}</table>\n"


def _item_cells(item: QueueItem) -> tuple[str, ...]:
    reasons = "".join(f"<li>{_text(r.message)} <small>{_text(r.kind)}</small></li>" for r in item.reasons)
    text = f"<code>{_text(item.rule.text)}</code><ul>{reasons}</ul>"
    return _text(item.rule.key), f"{item.score:.2f}", text, item.status


def _verdict_cells(verdict: Verdict) -> tuple[str, ...]:
    undone = f"<br><small>undone by {_text(verdict.undone_by)}</small>" if verdict.undone_by else ""
    text = f"<code>{_text(verdict.rule_text)}</code><br>{_text(verdict.note)}"
    who = f"{_text(verdict.reviewer)}<br><time>{verdict.time:%Y-%m-%d %H:%M} UTC</time>"
    return _text(verdict.key), verdict.verdict + undone, text, who
