"""This module measures and shows how good a cut of the tree is."""

from dataclasses import dataclass
from statistics import fmean

from textual.content import Content

from kbstore import Cluster, KnowledgeBase
from kbstore_tui.wording import BAD, GOOD, MUTED, WARNING, lines, plain

METHODS = {
    "": "What is true of its rules, and of how many",
    "lower": "Conditions that all of its rules share",
    "weighted": "Conditions that most of its rules share",
    "upper": "Every condition in any of its rules",
    "threshold": "The commonest or mean value of each attribute",
    "typical": "Common values, and rounded means",
}
_MEASURES = {
    # What it tells, which way is better, and its name in the literature.
    "silhouette": ("Rules fit their cluster", 1, "silhouette"),
    "dunn": ("Clusters stand apart", 1, "Dunn"),
    "davies-bouldin": ("Clusters overlap", -1, "Davies-Bouldin"),
    "pseudo-f": ("Centres are far apart", 1, "pseudo-F"),
    "hubert-levine": ("Unlike rules are together", -1, "Hubert-Levine"),
    "gamma": ("Similar rules are together", 1, "gamma"),
    "cpcc": ("The tree fits the rules", 1, "cophenetic"),
    "length": ("Conditions in a summary", 0, ""),
    "empty": ("Clusters with no summary", -1, ""),
}
_GRADES = {"strong": ("✓", GOOD), "good": ("✓", GOOD), "weak": ("▲", WARNING), "poor": ("▲", WARNING)}


@dataclass(frozen=True)
class Quality:
    measures: dict[str, float | None]
    sample: int | None
    """This is the number of rules that the indices were measured on, if that was not all."""
    grade: str | None
    words: str

    @classmethod
    def read(cls, kb: KnowledgeBase, count: int | None, clusters: list[Cluster]) -> "Quality":
        found = kb.tree.quality(count)
        lengths = [_tests_in(cluster.representative) for cluster in clusters]
        measures = {**found["indices"], "length": fmean(lengths), "empty": lengths.count(0)}
        sample = found["measured"] if found["measured"] < found["rules"] else None
        return cls(measures, sample, found["grade"], found["words"])


def _tests_in(representative: str) -> int:
    return sum(bool(part) for part in representative.split(" AND "))


def verdict_text(now: Quality, before: Quality | None) -> Content:
    sign, style = _GRADES.get(now.grade or "", ("", ""))
    grade = plain(f"{sign} {now.grade.capitalize()}. ", f"bold {style}") if now.grade else Content()
    gain = _gain("silhouette", now, before)
    change = f" This is {'better' if gain > 0 else 'worse'} than the cut before." if gain else ""
    return grade + plain(now.words + change)


def measures_text(now: Quality, before: Quality | None) -> Content:
    """Shows each measure, and whether it got better or worse."""
    rows = []
    for name, (meaning, better, term) in _MEASURES.items():
        gain = _gain(name, now, before)
        change, style = ("✓ better", GOOD) if gain > 0 else ("✗ worse", BAD) if gain else ("", "")
        figure = plain(f"{_figure(now.measures.get(name)):>6} ", "bold")
        arrow = {1: "↑", -1: "↓", 0: " "}[better]
        rows.append(
            plain(f"{meaning:<26}{arrow}") + figure + plain(f"{change:<9}", style) + plain(term, MUTED)
        )
    return lines(rows)


def _gain(name: str, now: Quality, before: Quality | None) -> float:
    value, old = now.measures.get(name), before.measures.get(name) if before else None
    return 0.0 if value is None or old is None else (round(value, 2) - round(old, 2)) * _MEASURES[name][1]


def _figure(value: float | None) -> str:
    if value is None:
        return "–"
    return f"{value:.0f}" if isinstance(value, int) or abs(value) >= 100 else f"{value:.2f}"
