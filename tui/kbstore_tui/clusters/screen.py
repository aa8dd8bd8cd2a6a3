"""This page shows the rules in clusters of similar ones."""

from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Static, Tree

from kbstore import Cluster, KBStoreError, KnowledgeBase, QueueItem, Settings
from kbstore.findings.shortening import shortened
from kbstore.wording import counted
from kbstore_tui.clusters.plots import ScorePlot, SizePlot, score_counts
from kbstore_tui.clusters.quality import METHODS, Quality, measures_text, verdict_text
from kbstore_tui.clusters.summary import summary_of
from kbstore_tui.clusters.tree import ClusterTree
from kbstore_tui.findings import describe_item
from kbstore_tui.rule_screens import SHOW_ROW, RulePage
from kbstore_tui.widgets.dialogs import Menu, Prompt
from kbstore_tui.widgets.paragraphs import Paragraphs, remark
from kbstore_tui.widgets.search import SEARCH, SearchLine
from kbstore_tui.wording import MUTED, WARNING, key_hint, key_of, lines, plain, rule_text, sentence

_MEASURING = "Measuring the clusters"
_READING_RULE = "Reading the rule"


class ClustersPage(RulePage):
    PLACE = "Clusters"
    HELP = """
        Rules with similar conditions form a cluster. Each row gives a cluster's size, what its rules have in
        common, and after → what they conclude. A share in brackets says how many of them that is true of, if
        not all. ▲ counts the rules that have a finding. Enter or → opens a cluster, and ← closes it.

        Try more or fewer clusters, and Quality says whether they are clearer. Among its figures, ↑ means that
        higher is better, and ↓ that lower is. ✓ and ✗ mark those that your last change made better or worse.
        This changes only what you see, and not the base's settings.
    """
    AUTO_FOCUS = "ClusterTree"
    BINDINGS = [
        Binding("plus,equals_sign", "step(1)", "More", key_display="+", tooltip="Cut into one cluster more"),
        Binding("minus", "step(-1)", "Fewer", tooltip="Cut into one cluster fewer"),
        SEARCH,
        Binding("escape", "show_all", "Show all", tooltip="End the search"),
        Binding("v", "review", "Review", tooltip="See this rule in the queue, beside its nearest rules"),
        Binding("e", "edit", "Edit", tooltip="Change this rule"),
        Binding("i", "indices", "Figures", tooltip="Show the figures behind the quality, and hide them"),
        Binding("m", "choose_method", "Summary", tooltip="Choose how a cluster is summed up"),
        Binding("c", "choose_count", "How many", tooltip="Type a number of clusters"),
        Binding("p", "plots", "Plots", tooltip="Switch between the tree and large plots"),
        SHOW_ROW,
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self.clusters = ClusterTree(kb)
        self.quality: Quality | None = None
        self._before: Quality | None = None
        self.search = SearchLine(self.clusters, self._narrow)
        self._tree_pane = Vertical(self.search, self.clusters, classes="pane")
        self._cut: list[Cluster] = []
        self._count: int | None = None
        self._method: str | None = None
        self._summed_up_by: str | None = None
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
        yield Vertical(self._tree_pane, self._details_pane, id="browser")
        yield Vertical(self._figures, Container(self._scores, self._sizes, id="plots"), id="figures")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "show_all":
            return bool(self.search.value)
        return action not in ("edit", "review") or self.clusters.rule is not None

    def reload(self) -> None:
        wanted = self.app.status and self.app.status.analysed, self._count, self._method
        if wanted == self._asked:
            self._show_chosen()
            return
        self._asked, jobs = wanted, self.app.jobs
        count, method = self._count, self._method

        def read() -> tuple[list[Cluster], str | None]:
            chosen = self.kb.settings.representative
            shown = method or (None if chosen == Settings.representative else chosen)
            return self.kb.tree.clusters(count, representative=shown), shown

        jobs.forget(self, _MEASURING)
        jobs.read(self, "Reading the clusters", read, self._loaded, self._failed)
        jobs.read(self, "Reading the scores", lambda: score_counts(self.kb.scores()), self._scores.plot)

    def _loaded(self, found: tuple[list[Cluster], str | None]) -> None:
        clusters, method = self._cut, self._summed_up_by = found
        if self._count:
            self._count = len(clusters) or None  # The tree may not part as far as was asked.
        self._narrow()
        choices = ["as you chose"] * bool(self._count) + [
            METHODS.get(method or "", method or "").lower()
        ] * bool(method)
        self._tree_pane.border_title = Content.assemble(
            (counted(len(clusters), "cluster"), "bold"), *(plain(f" · {each}", MUTED) for each in choices)
        )
        self._sizes.plot([cluster.size for cluster in clusters])
        if clusters:
            self._figures.border_subtitle = "measuring…"
            self.app.jobs.read(
                self,
                _MEASURING,
                partial(Quality.read, self.kb, self._count, clusters),
                self._measured,
                self._failed,
            )
        else:
            self._details.show([remark("There are no clusters yet.")])

    def _narrow(self) -> None:
        def find() -> set[str]:
            return {rule.key for rule in self.kb.base() if self.search.matches(f"{rule.key} {rule.text}")}

        def show(keys: set[str] | None) -> None:
            self.clusters.show(self._cut, self._summed_up_by, keys)
            self._tree_pane.border_subtitle = None if keys is None else f"{counted(len(keys), 'rule')} found"
            self.call_after_refresh(self._show_chosen)

        self.app.jobs.forget(self, "Searching")
        if self.search.value.strip():
            self.app.jobs.read(self, "Searching", find, show)
        else:
            show(None)

    def action_search(self) -> None:
        self.remove_class("plots")
        self.search.open()

    def action_show_all(self) -> None:
        self.search.action_clear()

    def _measured(self, quality: Quality) -> None:
        self._before, self.quality = self.quality, quality
        sample = f"on a sample of {quality.sample:,} rules · " if quality.sample else ""
        self._figures.border_subtitle = plain(sample) + key_hint("i", "Figures")
        self._show_quality()

    def _failed(self, error: KBStoreError) -> None:
        self._asked = self._figures.border_subtitle = None  # Coming back to the page tries again.
        self._unavailable(error)

    def _unavailable(self, error: KBStoreError) -> None:
        self._details.show([remark(sentence(error))])

    def _show_quality(self) -> None:
        if self.quality:
            parts = [verdict_text, measures_text] if self.has_class("indices") else [verdict_text]
            self._figures.update(lines(part(self.quality, self._before) for part in parts))

    def action_indices(self) -> None:
        self.toggle_class("indices")
        self._show_quality()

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
        self._details.show(
            [(Content(), rule_text(rule, spell=shortened))]
            if rule
            else summary_of(cluster, bool(self._summed_up_by))
        )
        if rule:
            read = partial(self.kb.item, rule.key)
            self.app.jobs.read(self, _READING_RULE, read, found, self._unavailable)

    def action_step(self, step: int) -> None:
        if count := self._count or len(self._cut):
            self._count = max(count + step, 1)
            self.reload()

    def action_choose_count(self) -> None:
        def chosen(text: str) -> None:
            if text and not (text.isdecimal() and len(text) < 10 and int(text)):
                self.app.say(plain("▲ Give a whole number from 1 up.", WARNING))
                return
            self._count = int(text) if text else None
            self.reload()

        self.ask(Prompt("How many clusters?", "Leave it empty for the usual number."), chosen)

    def action_choose_method(self) -> None:
        def chosen(method: str) -> None:
            self._method = method or None
            self.reload()

        choices = [(plain(f"{text:<50}") + plain(name, MUTED), name) for name, text in METHODS.items()]
        self.ask(Menu("Sum a cluster up by", choices, self._summed_up_by or ""), chosen)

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
