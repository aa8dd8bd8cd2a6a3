"""This package holds the cluster tree, and its repair after edits."""

from kbstore.clusters.cluster_tree import ClusterTree
from kbstore.clusters.nodes import Node, TreeChanges

__all__ = ["ClusterTree", "Node", "TreeChanges"]
