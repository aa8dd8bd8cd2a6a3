"""This package clusters rules agglomeratively, by a linkage chosen by name.

A linkage gives the distance between two clusters. `auto` takes whichever has the highest CPCC, other than
`representatives`. A tree is cut by the order of merging, since centroid heights can fall. Unless `clusters`
is set, any tree but the default one takes the best silhouette among the counts that the clustering study
tries: for N rules, steps of ⌈N/100⌉ on both sides of ⌈√N⌉, up to about twice that.
"""

from kbstore.analysis.linkages.choice import FEW_CLUSTERS, Dendrogram, cluster_counts, dendrogram, grow
from kbstore.analysis.linkages.merges import LINKAGES, cut, link

__all__ = ["FEW_CLUSTERS", "LINKAGES", "Dendrogram", "cluster_counts", "cut", "dendrogram", "grow", "link"]
