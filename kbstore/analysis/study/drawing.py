"""This module draws trees with matplotlib. SciPy's `dendrogram` recurses on a tree's depth, so it is not used."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import leaves_list
from scipy.optimize import isotonic_regression

from kbstore.analysis.indices import INDICES
from kbstore.analysis.linkages import Dendrogram
from kbstore.analysis.measures import Floats
from kbstore.analysis.study.trials import Quality, Trial
from kbstore.rules import printable
from kbstore.wording import counted

# No cluster is red, which is kept for the outliers.
_CLUSTERS = (
    "#0072b2",
    "#009e73",
    "#e69f00",
    "#8a63b8",
    "#56b4e9",
    "#8c6d31",
    "#9aa82b",
    "#39506b",
    "#2bb5b0",
    "#333333",
)
_ABOVE_CUT = "#9a9a9a"
_OUTLIER = "#d7191c"
_NAMED = 50
"""This is the most names that fit side by side under a tree."""


def figure(trials: Sequence[Trial]) -> Figure:
    sheet = Figure(figsize=(14, 4.6 * len(trials)))
    sheet.set_layout_engine("constrained", h_pad=0.15, w_pad=0.15)
    for trial, (left, right) in zip(trials, sheet.subplots(len(trials), 2, squeeze=False), strict=True):
        baseline, tree = trial.baseline, trial.baseline.tree
        after = baseline.without(trial.removed)
        labels = tree.labels
        _draw(left, tree, trial.removed, _colours(tree, labels.tolist()))
        _draw(right, after, (), _colours(after, np.delete(labels, list(trial.removed)).tolist()))
        right.set_ylim(left.get_ylim()[0], max(left.get_ylim()[1], right.get_ylim()[1]))
        left.set_ylim(right.get_ylim())
        left.set_ylabel(f"Height, by {tree.linkage} linkage")
        name = f"{printable(baseline.name)[:24]}: " if baseline.name else ""
        removed = f"Without the {baseline.sample.counted(len(trial.removed))} that {trial.detector} flags"
        marked = ", outliers in red (▲)" if trial.removed else ""
        _caption(left, f"{name}{baseline.sample.counted(len(tree.rules))}{marked}", tree, baseline.before)
        _caption(right, removed if trial.removed else f"{trial.detector} flags none", after, trial.after)
    return sheet


def _colours(tree: Dendrogram, earlier: list[int]) -> list[str]:
    """Return each leaf's colour. A cluster keeps that of the earlier one that it has most of, if it is free."""
    labels = tree.labels.tolist()
    numbers: dict[int, int] = {}
    for (label, old), _ in Counter(zip(labels, earlier, strict=True)).most_common():
        if label not in numbers and old not in numbers.values():
            numbers[label] = old
    free = (number for number in count() if number not in numbers.values())
    for label in sorted(set(labels) - numbers.keys()):
        numbers[label] = next(free)
    return [_CLUSTERS[numbers[label] % len(_CLUSTERS)] for label in labels]


def _draw(axes: Axes, tree: Dendrogram, outliers: Sequence[int], leaf_colours: list[str]) -> None:
    size = len(tree.rules)
    places = np.argsort(leaves_list(tree.merges)).astype(float) if size > 1 else np.zeros(size)
    x, y, colours = places.tolist(), [0.0] * size, list(leaf_colours)
    lines, line_colours = [], []
    for step, (left, right, height, _) in enumerate(tree.merges.tolist()):
        children = int(left), int(right)
        middle = (x[children[0]] + x[children[1]]) / 2
        colour = colours[children[0]] if step < size - tree.clusters else _ABOVE_CUT
        for child in children:
            lines += [[(x[child], y[child]), (x[child], height)], [(x[child], height), (middle, height)]]
            line_colours += [colours[child] if child < size else colour, colour]
        x.append(middle)
        y.append(height)
        colours.append(colour)
    width = float(np.clip(120 / max(size, 1), 0.55, 1.5))
    axes.add_collection(LineCollection(lines, colors=line_colours, linewidths=width, capstyle="projecting"))
    top = max(y, default=0) or 1
    axes.set(xlim=(-1 - size / 100, size * 1.01), ylim=(-0.04 * top, 1.04 * top))
    axes.spines[["top", "right", "bottom"]].set_visible(False)
    if outliers:
        joins = np.zeros(2 * size)
        joins[tree.merges[:, :2].astype(int)] = tree.merges[:, 2:3]
        rows = list(outliers)
        axes.vlines(places[rows], 0, joins[rows], color=_OUTLIER, linewidth=width * 1.3)
        axes.scatter(places[rows], [-0.02 * top] * len(rows), 24, _OUTLIER, marker="^", linewidths=0)
    _name_leaves(axes, tree, places, outliers)


def _name_leaves(axes: Axes, tree: Dendrogram, places: Floats, outliers: Sequence[int]) -> None:
    """Name all leaves if they fit, or else the strangest outliers, moved apart with a line to each leaf."""
    size = len(tree.rules)
    named = sorted(range(size) if size <= _NAMED else outliers[:_NAMED], key=places.__getitem__)
    spots = places[named]
    if named and size > _NAMED:
        # The nearest places that keep the names in order and a step apart.
        steps = np.arange(len(named)) * (size - 1) / _NAMED
        spots = isotonic_regression(spots - steps).x.clip(0, size - 1 - steps[-1]) + steps
        leads = [[(place, 0.025), (spot, -0.04)] for place, spot in zip(places[named], spots, strict=True)]
        lines = LineCollection(leads, colors=_OUTLIER, linewidths=0.5, clip_on=False)
        lines.set_transform(axes.get_xaxis_transform())
        axes.add_collection(lines, autolim=False)
        axes.tick_params(axis="x", pad=12)
    keys = [printable(tree.rules[row].key)[:16] for row in named]
    axes.set_xticks(spots, keys, rotation=90, fontsize=7.5, parse_math=False)
    axes.tick_params(axis="x", length=0)
    for row, label in zip(named, axes.get_xticklabels(), strict=True):
        label.set_color(_OUTLIER if row in outliers else "black")


def _caption(axes: Axes, title: str, tree: Dendrogram, quality: Quality) -> None:
    clusters = counted(tree.clusters, "cluster")
    axes.set_title(f"{title}; {clusters}", loc="left", fontweight="bold", pad=30, parse_math=False)
    figures = [f"{INDICES[name].title} {value:.3g}" for name, value in quality.items() if value is not None]
    lines = "    ".join(figures[:4]) + "\n" + "    ".join(figures[4:])
    axes.text(0, 1.015, lines, transform=axes.transAxes, va="bottom", fontsize=8.5, color="#444444")
