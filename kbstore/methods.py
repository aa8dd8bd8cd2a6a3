"""This is the catalogue of the methods that settings can name. A method is loaded only when it is run.

- The outlier study is Nowak-Brzezińska and Horyń, *Exploration of Outliers in If-Then Rule-Based Knowledge
  Bases*.
- The clustering study is Nowak-Brzezińska, *Enhancing the Efficiency of a Decision Support System through the
  Clustering of Complex Rule-Based Knowledge Bases and Modification of the Inference Algorithm*, with its
  program CluVis.
- The study of qualitative data is Nowak-Brzezińska and Łazarz, *Qualitative Data Clustering to Detect
  Outliers*.
- The text on weighted decision tables is a fragment, probably from Alkharboush, *A Data Mining Approach to
  Improve the Automated Quality of Data*.
"""

from typing import Any

from kbstore.registry import Registry


def _within(module: str, names: str) -> dict[str, str]:
    """Return the path of each method in a module. A `{}` in the module's name stands for the method's."""
    spelled = {name: name.lower().replace("-", "_").replace(".", "_") for name in names.split()}
    return {name: f"kbstore.{module.format(own)}:{own}" for name, own in spelled.items()}


MEASURES: Registry[Any] = Registry(
    "measure",
    _within("analysis.measures.gower", "gower gower-filled")
    | _within("analysis.measures.similarity", "smc wsmc")
    | _within("analysis.measures.frequency", "of iof goodall1 goodall2 goodall3 goodall4")
    | _within("analysis.measures.geometric", "euclidean city-block minkowski chebyshev hamming"),
    group="kbstore.measures",
)
LINKAGES: Registry[Any] = Registry(
    "linkage",
    _within("analysis.linkages.lance_williams", "single complete average centroid mcquitty ward.D ward.D2")
    | _within("analysis.linkages.by_representatives", "representatives"),
)
DETECTORS: Registry[Any] = Registry(
    "detector",
    _within("analysis.detectors.{}", "lof cof kmeans small-clusters kmodes rock stirr gbod rwdt"),
    group="kbstore.detectors",
)
REPRESENTATIVES: Registry[Any] = Registry(
    "representative",
    _within("clusters.representatives.methods", "threshold lower upper weighted typical"),
    group="kbstore.representatives",
)
