"""This module shows items of the queue. What is probably wrong never reads like what is merely rare."""

from collections.abc import Callable, Sequence

import kbstore
from kbstore.cli.output.lines import Part, hint, say
from kbstore.cli.output.words import local
from kbstore.cli.place import Place
from kbstore.cli.views.answers import show_example
from kbstore.cli.views.rules import show_rule
from kbstore.wording import counted

PAGE = 20
SEVERITY_STYLES = {"error": "bold red", "warning": "yellow", "rare": "cyan", "info": "dim", None: "dim"}


def summary(status: "kbstore.BaseStatus") -> str:
    reviewed = sum(status.reviewed.values())
    queue = f"{status.open:,} to review" + f", {reviewed:,} reviewed" * bool(reviewed)
    queue = queue if status.analysed else "not analysed yet"
    return f"{status.name}: {counted(status.rules, 'rule')} at revision {status.revision}, {queue}"


def show_queue(
    place: Place, status: "kbstore.BaseStatus", items: Sequence["kbstore.QueueItem"], first: int = 1
) -> None:
    from kbstore.findings.shortening import shortened

    say((summary(status), "bold"))
    digits = len(str(first + len(items) - 1))
    for rank, item in enumerate(items, first):
        say()
        show_item(item, f"{rank:>{digits}}. ", spell=shortened)
    if items:
        say()
        key = items[0].rule.key
        hint("Look closer", place.command("show", status.name, key))
        if fixable := next((item.rule.key for item in items if item.fix), None):
            hint("Apply a fix", place.command("fix", status.name, fixable))
        hint(
            "Or accept it", place.command("review", status.name, key, "accept", "--revision", status.revision)
        )


def show_item(
    item: "kbstore.QueueItem", rank: str = "", *, analysed: bool = True, spell: Callable[[object], str] = str
) -> None:
    indent = len(rank) or 2
    standing = "" if item.status in ("open", "clear") else f", verdict: {item.status}"
    figures = f"  score {item.score:.2f}{standing}"
    label = (
        [(item.headline, SEVERITY_STYLES[item.severity]), (figures, "dim")]
        if analysed
        else [("not analysed yet", "dim")]
    )
    say(rank, (item.rule.key, "bold"), "  ", *label, hang=indent)
    marked = {name for reason in item.reasons for name in reason.attributes}
    show_rule(item.rule, keyed=False, marked=marked, indent=indent, spell=spell)
    for reason in sorted(item.reasons, key=lambda reason: -reason.severity.level):
        say("- ", *reason_parts(reason, spell), indent=indent, hang=2)
        if reason.example:
            show_example(reason.example, indent + 2)
    if item.fix:
        say(("Fix: ", "green"), spell(item.fix.description), indent=indent, hang=5)
    if item.verdict:
        again = "Back in the queue after " if item.status == "open" else "Verdict: "
        say((again + verdict_text(item.verdict), "dim"), indent=indent)


def reason_parts(reason: "kbstore.Reason", spell: Callable[[object], str] = str) -> list[Part]:
    lesser = f" ({reason.severity})" if reason.severity in ("rare", "info") and reason.kind != "rare" else ""
    return [
        (f"{reason.kind}{lesser}: ", SEVERITY_STYLES[reason.severity].removeprefix("bold ")),
        spell(reason.message),
    ]


def verdict_text(verdict: "kbstore.Verdict") -> str:
    undone = f", undone by {verdict.undone_by}" if verdict.undone_by else ""
    note = verdict.note and f": {verdict.note}"
    return f"{verdict.verdict} by {verdict.reviewer}, {local(verdict.time)}{undone}{note}"
