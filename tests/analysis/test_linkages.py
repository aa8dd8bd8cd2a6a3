import numpy as np
import pytest
from scipy.cluster.hierarchy import is_valid_linkage
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

from kbstore.analysis.indices import quality
from kbstore.analysis.linkages import LINKAGES, cluster_counts, cut, dendrogram, link
from kbstore.clusters.representatives import representative
from kbstore.errors import InputError
from kbstore.rules import Rule, RuleBase
from kbstore.settings import Settings
from kbstore.similarity.rule_space import RuleSpace
from tests import workloads
from tests.analysis.material import PAPER, POINT_SETS, premises, published, reference

FORMULAS = [name for name in LINKAGES if name != "representatives"]


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize(("points", "settings"), [*((p, PAPER) for p in POINT_SETS), ("thirty_points", None)])
def test_merges_equal_hclust(name, points, settings):
    coordinates, expected = reference()[points]["coordinates"], reference()[points]["linkages"][name]
    merges = link(squareform(pdist(coordinates)), name, settings)
    pairs = [sorted(-n - 1 if n < 0 else len(coordinates) + n - 1 for n in row) for row in expected["merge"]]
    assert is_valid_linkage(merges)
    assert merges[:, :2].tolist() == pairs
    assert merges[:, 2] == pytest.approx(expected["heights"])
    assert (cut(merges, 3) + 1).tolist() == expected["labels_k3"]


@pytest.mark.parametrize("name", FORMULAS)
def test_ties_break_as_in_hclust(name):
    tree = dendrogram(published("heart_disease"), Settings(preset="paper", linkage=name, clusters=3))
    cpcc = quality(tree.distances, tree.labels, tree.merges)["cpcc"]
    assert cpcc == pytest.approx(reference()["heart_disease"]["cpcc"][name])


def test_the_automatic_choices():
    tree = dendrogram(published("heart_disease"), Settings(preset="paper", linkage="auto"))
    assert tree.linkage == "average"
    widths = {
        n: silhouette_score(tree.distances, cut(tree.merges, n), metric="precomputed") for n in range(2, 21)
    }
    assert tree.clusters == max(widths, key=widths.get)


def test_the_published_cluster_counts():
    for size, counts in reference()["cluster_counts_own"].items():
        assert cluster_counts(int(size)) == counts


@pytest.mark.parametrize("name", [*LINKAGES, "auto"])
def test_shuffling_changes_no_cluster(name):
    base = published("heart_disease")
    shuffled = RuleBase.of(np.random.default_rng(0).permutation(base.rules), base.attributes.values())
    first, second = (dendrogram(b, Settings(linkage=name)) for b in (base, shuffled))
    assert first.rules == second.rules
    assert np.array_equal(first.merges, second.merges)
    assert first.clusters == second.clusters


@pytest.mark.parametrize("method", ["threshold", "lower", "upper", "weighted"])
def test_each_merge_joins_the_nearest_representatives(method):
    base = workloads.base("ranges", 20)
    tree = dendrogram(base, Settings(linkage="representatives", representative=method))
    space = RuleSpace(base)
    clusters = {node: [rule] for node, rule in enumerate(tree.rules)}
    for node, (left, right, height, _) in enumerate(tree.merges, len(base)):
        shown = {n: Rule("", representative(rules, base, method), ()) for n, rules in clusters.items()}
        assert height == pytest.approx(squareform(space.matrix([*shown.values()]), checks=False).min())
        assert height == pytest.approx(space.matrix([shown[left], shown[right]])[0, 1])
        clusters[node] = clusters.pop(left) + clusters.pop(right)


def test_representatives_need_the_rules():
    with pytest.raises(InputError, match="needs the rules"):
        link(1 - np.eye(3), "representatives")


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("name", [*LINKAGES, "auto"])
@pytest.mark.parametrize("texts", [[], ["a = x"], ["a = x", "a = y"], ["a = x"] * 5])
def test_tiny_bases_and_identical_rules(preset, name, texts):
    tree = dendrogram(premises(*texts), Settings(preset=preset, linkage=name))
    assert tree.labels.tolist() == [0] * len(texts)
    assert np.isfinite(tree.merges).all()


def test_identical_rules_are_never_parted():
    tree = dendrogram(premises("a = x", "a = y", "a = x", "a = y"), Settings(clusters=3))
    assert tree.labels.tolist() == [0, 0, 1, 1]
