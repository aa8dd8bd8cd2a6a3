"""These plots show the spread of the scores and the sizes of the clusters."""

from collections import Counter
from collections.abc import Iterable, Sequence

from textual.app import RenderResult
from textual.color import Color
from textual_plotext import PlotextPlot

BINS = 10
MOST_BARS = 15


def score_counts(scores: Iterable[float]) -> list[int]:
    counts = Counter(min(int(score * BINS), BINS - 1) for score in scores)
    return [counts[number] for number in range(BINS)]


class Bars(PlotextPlot):
    _heights: Sequence[int] = ()
    _ticks: dict[int, str]

    def on_mount(self) -> None:
        self.theme = "textual-clear"

    def show(self, heights: Sequence[int], ticks: dict[int, str]) -> None:
        """A tick stands where the bar of that index begins."""
        self._heights, self._ticks = heights, ticks
        self.refresh()

    def render(self) -> RenderResult:
        if not any(self._heights):
            return ""
        plot, tallest = self.plt, max(self._heights)
        marks: list[float] = sorted({0, tallest // 2, tallest})
        labels = [f"{mark:,} " for mark in marks]
        # Plotext's own bars come out uneven at this size, so these are laid out in whole columns.
        columns = max(self.size.width - len(labels[-1]), 2)
        pitch = min(max(columns // len(self._heights), 1), 8)
        points = {
            index * pitch + step: height
            for index, height in enumerate(self._heights)
            for step in range(max(pitch - 1, 1))
            if height
        }
        colour = Color.parse(self.app.theme_variables["primary"]).rgb
        plot.clear_figure()
        plot.scatter(list(points), list(points.values()), marker="sd", color=colour, fillx=True)
        for index, height in enumerate(self._heights):
            # Beside a tall bar, short ones all look alike.
            if 0 < height < tallest and len(str(height)) < pitch:
                above = min(height + tallest / max(self.size.height - 2, 1), tallest)
                plot.text(
                    str(height), index * pitch, above, color=colour, background="default", alignment="left"
                )
        plot.frame(False)
        plot.xlim(0, columns - 1)
        plot.ylim(0, tallest)
        plot.xticks([index * pitch for index in self._ticks], list(self._ticks.values()))
        plot.yticks(marks, labels)
        return super().render()


class ScorePlot(Bars):
    def plot(self, counts: Sequence[int]) -> None:
        self.show(counts, {index: f"{index / BINS:.1f}" for index in range(0, BINS, 2)})


class SizePlot(Bars):
    def plot(self, sizes: Sequence[int]) -> None:
        shown = sizes[:MOST_BARS]
        self.border_subtitle = "largest first" if shown == sizes else f"the {MOST_BARS} largest"
        self.show(shown, {index: str(index + 1) for index in (0, *range(4, len(shown), 5))})
