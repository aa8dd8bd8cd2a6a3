"""This package clusters rules agglomeratively, by a linkage chosen by name."""

from kbstore.analysis.linkages.choice import FEW_CLUSTERS, Dendrogram, cluster_counts, dendrogram, grow
from kbstore.analysis.linkages.merges import LINKAGES, cut, link

__all__ = ["FEW_CLUSTERS", "LINKAGES", "Dendrogram", "cluster_counts", "cut", "dendrogram", "grow", "link"]
