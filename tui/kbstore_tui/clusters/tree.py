"""This module shows the clusters as a tree, whose branches are read when they are opened."""

from collections.abc import Sequence
from functools import partial

from rich.style import Style
from rich.text import Text
from textual.binding import Binding
from textual.widgets import Tree
from textual.widgets.tree import TreeNode

from kbstore import Cluster, KnowledgeBase, Rule
from kbstore_tui.wording import key_of, one_line
from kbstore_tui.workspace import Workspace

PAGE = 200
PARTS = 8
Item = Cluster | Sequence[Cluster]
"""A row is a cluster or a rule. The last row of a page holds those that are not shown yet."""


def subclusters(kb: KnowledgeBase, cluster: Cluster, method: str | None) -> list[Cluster]:
    """Opens several levels at once, since a tree that forks in two takes a dozen steps to reach a rule."""
    parts = [cluster]
    while len(parts) < PARTS and (groups := [part for part in parts if not part.rule]):
        loosest = max(groups, key=lambda group: (group.height, group.size))
        index = parts.index(loosest)
        parts[index : index + 1] = kb.tree.children(loosest.id, representative=method)
    return sorted(parts, key=lambda part: -part.size)


class ClusterTree(Tree[Item]):
    COMPONENT_CLASSES = {"faint", "flagged"}
    BINDINGS = [
        Binding("enter", "select_cursor", "Open"),
        Binding("right", "open", show=False),
        Binding("left", "close", show=False),
        Binding("j", "cursor_down", show=False),
        Binding("k", "cursor_up", show=False),
    ]
    app: Workspace

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__("")
        self.show_root, self.guide_depth = False, 3
        self._kb = kb
        self._method: str | None = None
        self._only: set[str] | None = None
        self._opened: set[int] = set()
        self._return_to: int | None = None

    @property
    def cluster(self) -> Cluster | None:
        data = self.cursor_node and self.cursor_node.data
        return data if isinstance(data, Cluster) else None

    @property
    def rule(self) -> Rule | None:
        return self.cluster.rule if self.cluster else None

    def show(self, clusters: Sequence[Cluster], method: str | None, only: set[str] | None) -> None:
        """What was open opens again, and the cursor returns to its cluster. `only` narrows it to some rules."""
        self._only = only
        self._return_to, self._method = self.cluster.id if self.cluster else None, method
        self.clear()
        self._add(self.root, clusters)
        self.cursor_line = 0

    def _add(self, parent: TreeNode[Item], clusters: Sequence[Cluster]) -> None:
        clusters = [cluster for cluster in clusters if self._only is None or self._found(cluster)]
        for cluster in clusters[:PAGE]:
            node = parent.add("", cluster, allow_expand=not cluster.rule)
            if cluster.id in self._opened and not cluster.rule:
                node.expand()
            if cluster.id == self._return_to:
                self._return_to = None
                self.call_after_refresh(self.move_cursor, node)
        if rest := clusters[PAGE:]:
            parent.add_leaf("", rest)

    def _found(self, cluster: Cluster) -> int:
        return len((self._only or set()).intersection(cluster.members))

    def on_tree_node_expanded(self, event: Tree.NodeExpanded[Item]) -> None:
        node, root = event.node, self.root

        def found(parts: list[Cluster]) -> None:
            if self.root is root and not node.children:
                self._add(node, parts)

        if isinstance(cluster := node.data, Cluster):
            self._opened.add(cluster.id)
            if not node.children:
                read = partial(subclusters, self._kb, cluster, self._method)
                self.app.jobs.read(self, "Opening the cluster", read, found, part=cluster.id)

    def on_tree_node_collapsed(self, event: Tree.NodeCollapsed[Item]) -> None:
        if isinstance(event.node.data, Cluster):
            self._opened.discard(event.node.data.id)

    def on_tree_node_selected(self, event: Tree.NodeSelected[Item]) -> None:
        node = event.node
        if isinstance(rest := node.data, Sequence) and node.parent:
            node.data = None
            node.remove()
            self._add(node.parent, rest)

    def action_open(self) -> None:
        if (node := self.cursor_node) and node.allow_expand:
            node.expand()

    def action_close(self) -> None:
        if (node := self.cursor_node) and node.is_expanded:
            node.collapse()
        elif node and node.parent is not self.root:
            self.move_cursor(node.parent)

    def render_label(self, node: TreeNode[Item], base_style: Style, style: Style) -> Text:
        # Textual measures labels before the styles exist.
        faint, flagged = (
            self.get_component_rich_style(name, partial=True, default=Style())
            for name in ("faint", "flagged")
        )
        item = node.data
        if not isinstance(item, Cluster):
            label = Text(f"  … {len(item or ()):,} more", faint)
        elif item.rule:
            label = Text.assemble(
                ("▲ " if item.flagged else "· ", flagged if item.flagged else faint),
                (key_of(item.rule), flagged if item.flagged else "bold"),
                (f"  {one_line(item.rule.text)}", faint),
            )
        else:
            found = f"{self._found(item):,} of " if self._only else ""
            summary = item.representative if self._method else item.description
            label = Text.assemble(
                ("▾ " if node.is_expanded else "▸ ", Style.from_meta({"toggle": True})),
                (f"{found}{item.size:,} rules".ljust(9), "bold"),
                (f" ▲{item.flagged:<3,}" if item.flagged else " " * 5, flagged),
                one_line(summary) or ("nothing in common", faint),
            )
        indent, above = 0, node.parent
        while above and above.parent:
            indent, above = indent + self.guide_depth, above.parent
        label.truncate(max(self.size.width - indent - 2, 20), overflow="ellipsis", pad=True)
        label.stylize_before(base_style + style)
        return label
