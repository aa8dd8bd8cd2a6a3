"""This package holds the cluster tree, and its repair after edits."""

from kbstore.clusters.cluster_tree import ClusterTree

__all__ = ["ClusterTree"]
