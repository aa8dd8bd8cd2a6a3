"""This module answers one case by each strategy, and sets the results side by side."""

from collections.abc import Iterator

from textual.content import Content

from kbstore import Consultation, KnowledgeBase, Result
from kbstore.rules import quote
from kbstore.wording import counted
from kbstore_tui.widgets.paragraphs import GAP, Paragraph
from kbstore_tui.wording import BAD, GOOD, MUTED, padded, plain

_MEANINGS = {
    "Index": "finds every rule that applies. Sessions use it.",
    "Pruned": "skips the clusters in which no rule can apply, so it misses nothing.",
    "Guided": "follows only the most similar cluster, as published, so it may miss rules.",
}


def compare(kb: KnowledgeBase, consultation: Consultation) -> list[Paragraph]:
    """Compares the strategies on the newest rules, since the cluster tree is theirs."""
    search, goal = kb.tree.search(), consultation.goal
    facts, now = consultation.facts, consultation.now
    exact = search.engine.infer(facts, now=now)
    pruned, guided = (search.infer(facts, strategy, now=now) for strategy in ("pruned", "guided"))
    results, runs = (exact, pruned.result, guided.result), (pruned, guided)
    table = {
        "Rules fired": [f"{len(result.fired):,}" for result in results],
        "Rules missed": [f"{len(result.skipped):,}" for result in results],
        "Rules tried": ["–", *(f"{run.rules_touched:,} ({run.share_touched:.0%})" for run in runs)],
        "Clusters tried": ["–", *(f"{run.clusters_searched:,}" for run in runs)],
    }
    if goal:
        table = {quote(goal): [_answer(result, goal) for result in results], **table}
    paragraphs = [_row("", list(_MEANINGS), "bold"), *(_row(name, cells) for name, cells in table.items())]
    return [*paragraphs, GAP, _verdict(guided.missed), GAP, *_legend()]


def _answer(result: Result, goal: str) -> str:
    return " or ".join(map(quote, result.known(goal))) or "none"


def _row(label: str, cells: list[str], style: str = "") -> Paragraph:
    return plain(f"{padded(label, 15)} ", MUTED), plain(
        " ".join(padded(cell, 16) for cell in cells).rstrip(), style
    )


def _verdict(missed: tuple[str, ...]) -> Paragraph:
    if not missed:
        return plain("✓ ", GOOD), plain("All three fire the same rules on these facts.")
    keys = ", ".join(map(quote, missed[:8])) + ", …" * (len(missed) > 8)
    return plain("✖ ", BAD), plain(f"Guided search missed {counted(len(missed), 'rule')}: {keys}")


def _legend() -> Iterator[Paragraph]:
    for name, meaning in _MEANINGS.items():
        yield Content(f"{name:<7}"), plain(meaning, MUTED)
