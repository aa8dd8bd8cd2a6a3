"""This module measures and shows how good a cut of the tree is."""

from dataclasses import dataclass
from statistics import fmean

from textual.content import Content

from kbstore import Cluster, KnowledgeBase
from kbstore_tui.wording import BAD, GOOD, MUTED, lines, plain

METHODS = {
    "typical": "What most rules have, or else one attribute's values",
    "threshold": "The usual value of each attribute that most rules test",
    "lower": "Conditions that all of its rules share",
    "upper": "Every condition in any of its rules",
    "weighted": "Conditions that most of its rules share",
}
_MEASURES = {
    # Title, which way is better, and what it tells.
    "silhouette": ("Silhouette", 1, "rules fit their own cluster"),
    "dunn": ("Dunn", 1, "clusters stand apart"),
    "davies-bouldin": ("Davies-Bouldin", -1, "clusters overlap"),
    "pseudo-f": ("Pseudo-F", 1, "centres are far apart"),
    "hubert-levine": ("Hubert-Levine", -1, "unlike rules are together"),
    "gamma": ("Gamma", 1, "like rules are together"),
    "cpcc": ("CPCC", 1, "the tree fits the rules"),
    "length": ("Summary length", 0, "tests in a representative"),
    "empty": ("No summary", -1, "clusters that lack one"),
}


@dataclass(frozen=True)
class Quality:
    measures: dict[str, float | None]
    sample: int | None
    """This is the number of rules that the indices were measured on, if that was not all."""

    @classmethod
    def read(cls, kb: KnowledgeBase, count: int | None, clusters: list[Cluster]) -> "Quality":
        found = kb.tree.quality(count)
        lengths = [_tests_in(cluster.representative) for cluster in clusters]
        measures = {**found["indices"], "length": fmean(lengths), "empty": lengths.count(0)}
        return cls(measures, found["measured"] if found["measured"] < found["rules"] else None)


def _tests_in(representative: str) -> int:
    return sum(bool(part) for part in representative.split(" AND "))


def measures_text(now: Quality, before: Quality | None, *, wide: bool) -> Content:
    """Shows each measure and whether it got better or worse, one to a row if `wide`, or else three."""
    cells = []
    for name, (title, better, meaning) in _MEASURES.items():
        value, old = now.measures.get(name), before.measures.get(name) if before else None
        gain = 0.0 if value is None or old is None else (round(value, 2) - round(old, 2)) * better
        sign, word, style = (
            ("✓", "better", GOOD) if gain > 0 else ("✗", "worse", BAD) if gain else ("", "", "")
        )
        cell = plain(f"{title:<14}", "" if wide else MUTED) + plain(f"{_figure(value):>6} ", "bold")
        if wide:
            arrow = {1: "↑", -1: "↓", 0: " "}[better]
            cells.append(cell + plain(f"{sign:1} {word:<7}", style) + plain(f"{arrow} {meaning}", MUTED))
        else:
            cells.append(cell + plain(f"{sign:1}", style))
    if wide:
        return lines(cells)
    return lines(Content("   ").join(cells[start : start + 3]) for start in range(0, len(cells), 3))


def _figure(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.2f}"
