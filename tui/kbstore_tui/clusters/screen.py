"""This page shows the rules in clusters of similar ones."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static, Tree

from kbstore import Cluster, KBStoreError, KnowledgeBase, QueueItem
from kbstore.rules import quote
from kbstore_tui.clusters.plots import ScorePlot, SizePlot, score_counts
from kbstore_tui.clusters.quality import METHODS, Quality, measures_text
from kbstore_tui.clusters.tree import ClusterTree
from kbstore_tui.findings import describe_item
from kbstore_tui.rule_screens import SHOW_ROW, RulePage
from kbstore_tui.widgets.dialogs import Menu, Prompt
from kbstore_tui.widgets.paragraphs import Paragraph, Paragraphs, remark
from kbstore_tui.wording import MUTED, WARNING, counted, key_of, one_line, plain, rule_text, sentence

_MEASURING = "Measuring the clusters"
_READING_RULE = "Reading the rule"


class ClustersPage(RulePage):
    PLACE = "Clusters"
    HELP = """
        Rules with like conditions form a cluster. Each row gives a cluster's size and its representative: a
        few conditions that sum it up. ▲ marks the rules that have a finding. Enter or → opens a cluster, and
        ← closes it.

        Try more or fewer clusters, or another kind of representative, and Quality marks what got better (✓)
        or worse (✗). Lower is better (↓) for Davies-Bouldin and Hubert-Levine, and higher (↑) for the other
        five indices. This changes only what you see.
    """
    AUTO_FOCUS = "ClusterTree"
    BINDINGS = [
        Binding("plus,equals_sign", "step(1)", "More", key_display="+", tooltip="Cut into one cluster more"),
        Binding("minus", "step(-1)", "Fewer", tooltip="Cut into one cluster fewer"),
        Binding("c", "choose_count", "Cut", tooltip="Type a number of clusters"),
        Binding("m", "choose_method", "Method", tooltip="Choose how a cluster is summed up"),
        Binding("p", "plots", "Plots", tooltip="Switch between the tree and large plots"),
        Binding("e", "edit", "Edit", tooltip="Change this rule"),
        SHOW_ROW,
        Binding("v", "review", "Review", tooltip="See this rule in the queue, beside its like rules"),
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self.clusters = ClusterTree(kb)
        self.quality: Quality | None = None
        self._before: Quality | None = None
        self._shown = 0, ""
        """These are the number of clusters and the representative method on show."""
        self._count: int | None = None
        self._method: str | None = None
        self._asked: object = None
        self._details = Paragraphs()
        self._details_pane = VerticalScroll(self._details, id="cluster", classes="pane")
        self._figures = Static(id="quality", classes="pane")
        self._scores = ScorePlot(classes="pane")
        self._sizes = SizePlot(classes="pane")

    def body(self) -> ComposeResult:
        self._figures.border_title = plain("Quality", "bold")
        self._scores.border_title = plain("Rules by score", "bold")
        self._scores.border_subtitle = "higher is more suspicious"
        self._sizes.border_title = plain("Cluster sizes", "bold")
        yield Vertical(self.clusters, self._details_pane, id="browser")
        yield Vertical(self._figures, Container(self._scores, self._sizes, id="plots"), id="figures")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("edit", "review") or self.clusters.rule is not None

    def reload(self) -> None:
        wanted = self.app.status and self.app.status.analysed, self._count, self._method
        if wanted == self._asked:
            self._show_chosen()
            return
        self._asked, jobs = wanted, self.app.jobs
        count, method = self._count, self._method

        def read() -> tuple[list[Cluster], str]:
            clusters = self.kb.tree.clusters(count, representative=method)
            return clusters, method or self.kb.settings.representative

        jobs.forget(self, _MEASURING)
        jobs.read(self, "Reading the clusters", read, self._loaded, self._unavailable)
        jobs.read(self, "Reading the scores", lambda: score_counts(self.kb.scores()), self._scores.plot)

    def _loaded(self, found: tuple[list[Cluster], str]) -> None:
        clusters, method = found
        self._shown = len(clusters), method
        if self._count:
            self._count = len(clusters) or None  # The tree may not part as far as was asked.
        self.clusters.show(clusters, self._method)
        choice = "your cut" if self._count else "the base's cut"
        self.clusters.border_title = Content.assemble(
            (counted(len(clusters), "cluster"), "bold"), plain(f" · {choice} · {method} method", MUTED)
        )
        self._sizes.plot([cluster.size for cluster in clusters])
        self.call_after_refresh(self._show_chosen)
        if clusters:
            self._figures.border_subtitle = "measuring…"
            self.app.jobs.read(
                self, _MEASURING, partial(Quality.read, self.kb, self._count, clusters), self._measured
            )
        else:
            self._details.show([remark("There are no clusters yet.")])

    def _measured(self, quality: Quality) -> None:
        self._before, self.quality = self.quality, quality
        self._figures.border_subtitle = f"on a sample of {quality.sample:,} rules" if quality.sample else None
        self._show_quality()

    def _unavailable(self, error: KBStoreError) -> None:
        self._details.show([remark(sentence(error))])

    def _show_quality(self) -> None:
        self._figures.update(
            measures_text(self.quality or Quality({}, None), self._before, wide=self.has_class("-wide"))
        )

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_quality)

    @on(Tree.NodeHighlighted)
    def _show_chosen(self) -> None:
        def found(item: QueueItem) -> None:
            self._details.show(describe_item(item, roomy=False, keys=False))

        self.refresh_bindings()
        self.app.jobs.forget(self, _READING_RULE)
        if (cluster := self.clusters.cluster) is None:
            return
        rule = cluster.rule
        self._details_pane.border_title = plain(
            key_of(rule) if rule else counted(cluster.size, "rule"), "bold"
        )
        self._details.show([(Content(), rule_text(rule))] if rule else _summary(cluster))
        if rule:
            read = partial(self.kb.item, rule.key)
            self.app.jobs.read(self, _READING_RULE, read, found, self._unavailable)

    def action_step(self, step: int) -> None:
        if count := self._count or self._shown[0]:
            self._count = max(count + step, 1)
            self.reload()

    def action_choose_count(self) -> None:
        def chosen(text: str) -> None:
            if text and not (text.isdecimal() and len(text) < 10 and int(text)):
                self.app.say(plain("▲ Give a whole number from 1 up.", WARNING))
                return
            self._count = int(text) if text else None
            self.reload()

        self.ask(Prompt("Cut the tree", "How many clusters? Leave it empty for the base's own cut."), chosen)

    def action_choose_method(self) -> None:
        def chosen(method: str) -> None:
            self._method = method
            self.reload()

        choices = [(plain(f"{name:<11}") + plain(text, MUTED), name) for name, text in METHODS.items()]
        self.ask(Menu("Sum a cluster up by", choices, self._shown[1]), chosen)

    def action_plots(self) -> None:
        self.toggle_class("plots")
        self.set_focus(None if self.has_class("plots") else self.clusters)

    @property
    def marked_key(self) -> str | None:
        return self.clusters.rule.key if self.clusters.rule else None

    def action_edit(self) -> None:
        if rule := self.clusters.rule:
            self.edit_key(rule.key)

    def action_review(self) -> None:
        if rule := self.clusters.rule:
            self.app.go("Queue", rule.key)


def _summary(cluster: Cluster) -> list[Paragraph]:
    shared = plain(cluster.representative) if cluster.representative else plain("Nothing in common", MUTED)
    paragraphs = [(plain("Representative  ", MUTED), shared)]
    if cluster.flagged:
        paragraphs.append(
            (plain("With a finding  ", MUTED), plain(f"▲ {counted(cluster.flagged, 'rule')}", WARNING))
        )
    keys = ", ".join(one_line(quote(key), 40) for key in cluster.members[:30]) + ", …" * (cluster.size > 30)
    return [*paragraphs, (plain("Rules           ", MUTED), plain(keys, MUTED))]
