import json
import random
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score, silhouette_score

from kbstore.analysis.linkages import dendrogram
from kbstore.analysis.trees import DendrogramTree, TreeQuality
from kbstore.clusters import ClusterTree
from kbstore.clusters import linkage as blocked
from kbstore.clusters.nodes import Node
from kbstore.clusters.representatives import representative
from kbstore.clusters.stored import NodeTable
from kbstore.errors import InputError, StoreError
from kbstore.formats import read
from kbstore.rules import RuleBase, difference, parse_base, parse_rule
from kbstore.settings import Settings
from kbstore.similarity.neighbourhood import Neighbourhood
from kbstore.similarity.rule_space import RuleSpace
from tests import workloads
from tests.clusters.random_rules import random_base, random_edit, shuffled
from tests.clusters.repairs import cpcc, heights, revisions
from tests.support import PUBLISHED, data_file

DEFAULT = Settings()


def tree_type(settings):
    return ClusterTree if settings.is_repairable else DendrogramTree


def build(base, settings=DEFAULT, previous=()):
    return tree_type(settings).build(Neighbourhood.build(base), settings, previous=previous)


class Stored:
    """A tree with the rows that a store would hold, kept only from the changes that edits report."""

    def __init__(self, base, settings=DEFAULT):
        self.base, self.neighbourhood = base, Neighbourhood.build(base)
        self.tree = tree_type(settings).build(self.neighbourhood, settings)
        self.rows = {node.id: node for node in self.tree.nodes()}

    def move_to(self, base):
        changes, self.base = difference(self.base, base), base
        self.neighbourhood.update(base, changes)
        report = self.tree.update(base, changes)
        if report.rebuilt:
            self.rows.clear()
        for id in report.removed:
            del self.rows[id]
        for node in report.changed:
            assert node.parent is None or node.parent in self.rows
            self.rows[node.id] = node
        return report

    def put(self, key, text):
        return self.move_to(self.base.edited([replace(parse_rule(text), key=key)]))

    def restore(self):
        summary = json.loads(json.dumps(self.tree.summary()))
        nodes = sorted(self.rows.values(), reverse=True)
        self.tree = self.tree.restore(
            self.neighbourhood,
            self.tree.settings,
            NodeTable.of(nodes, self.neighbourhood.space.base.postings.numbers),
            summary,
        )


def depth(tree):
    depths = {None: -1}
    for node in tree.nodes():
        depths[node.id] = depths[node.parent] + 1
    return max(depths.values())


def planted(rng, groups, size):
    """Each group has its own value for most of eight attributes. Rule n is in group n % groups."""
    premises = (
        " AND ".join(f"a{a} = v{n % groups if rng.random() < 0.85 else rng.randrange(50)}" for a in range(8))
        for n in range(size)
    )
    return parse_base("".join(f"IF {premise} THEN o = x\n" for premise in premises))


def assert_sound(stored):
    tree, base, rows, settings = stored.tree, stored.base, stored.rows, stored.tree.settings
    assert rows == {node.id: node for node in tree.nodes()}
    assert sorted(key for id in tree.cut() for key in tree.members(id)) == sorted(base.by_key)
    assert set(tree.cut()) == {id for id, node in rows.items() if node.is_cluster}
    assert tree.cut(len(tree.cut()) or None) == tree.cut()
    for node in rows.values():
        rules = [base.rule(key) for key in tree.members(node.id)]
        assert node.size == len(rules)
        assert node.parent is None or node.height <= rows[node.parent].height
        assert (node.height == 0) == (len({rule.premise_signature for rule in rules}) == 1)
        if node.rule is None or node.is_cluster:
            exact = representative(rules, base, settings.representative, settings.threshold)
            assert node.representative == " AND ".join(c.signature for c in exact[:20])
    assert len({(rule.premise_signature, tree.cluster_of(rule.key)) for rule in base}) == len(RuleSpace(base))


def test_it_is_scipys_average_linkage():
    rng = random.Random(0)
    lines = [f"IF x = {rng.random()} AND y = {rng.random()} THEN o = a\n" for _ in range(120)]
    base = parse_base("".join(lines + rng.choices(lines[:10], k=40)))
    peer = linkage(squareform(RuleSpace(base).matrix()), "average")
    np.testing.assert_allclose(heights(build(base).nodes(), base), cophenet(peer), atol=1e-12)


@pytest.fixture(params=["exact", "in blocks"])
def either_way(request, monkeypatch):
    if request.param == "in blocks":
        for name, value in ("EXACT", 100), ("BLOCK", 100), ("PIECES", 50):
            monkeypatch.setattr(blocked, name, value)


@pytest.mark.parametrize("groups", [2, 7])
def test_the_automatic_cut_finds_planted_clusters(either_way, groups):
    base = planted(random.Random(groups), groups, 600)
    tree = build(base)
    assert (
        adjusted_rand_score([n % groups for n in range(600)], [tree.cluster_of(r.key) for r in base]) > 0.97
    )


def test_strays_are_gathered_by_attribute_and_new_ones_join_them():
    strays = [f"IF {name} = v{n} THEN o = x\n" for name in ("city", "job") for n in range(5)]
    stored = Stored(parse_base("".join(strays + [f"{r.text}\n" for r in planted(random.Random(1), 2, 90)])))
    stored.put("new", "IF job = v5 THEN o = y")
    shown = {stored.tree.node(id).representative for id in stored.tree.cut()}
    assert {"city IN (v0, v1, v2, v3, v4)", "job IN (v0, v1, v2, v3, v4, v5)"} < shown
    assert_sound(stored)


def test_children_are_the_nodes_below_largest_first():
    tree = build(random_base(random.Random(5), 60))
    nodes = sorted(tree.nodes(), key=lambda node: (-node.size, node.id))
    assert all(tree.children(node.id) == [n.id for n in nodes if n.parent == node.id] for node in nodes)


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_shuffled_file_gives_each_rule_the_same_cluster_and_factor(name):
    base = read(data_file(f"papers/{name}.rul"))
    rules = [replace(rule, key="") for rule in shuffled(random.Random(0), base)]

    def results(base):
        found = Neighbourhood.build(base)
        tree = ClusterTree.build(found, DEFAULT)
        return sorted((rule.signature, found.lof(rule.key), tree.cluster_of(rule.key)) for rule in base)

    assert results(RuleBase.of(rules, base.attributes.values())) == results(base)


def test_shuffling_changes_no_node(either_way):
    rng = random.Random(3)
    base = random_base(rng, 400)
    assert list(build(base).nodes()) == list(build(shuffled(rng, base)).nodes())
    assert_sound(Stored(base))


@pytest.mark.parametrize("shared", ["", "hub = h AND "])
def test_ties_make_a_shallow_tree(either_way, shared):
    stored = Stored(parse_base("".join(f"IF {shared}a{n} = x THEN o = y\n" for n in range(250))))
    for n in range(20):
        stored.put(f"new{n}", f"IF {shared}b{n} = x THEN o = y")
    assert depth(stored.tree) <= 14


@pytest.mark.parametrize("workload", ["flat", "ranges"])
def test_blocks_lose_little(monkeypatch, workload):
    base = workloads.base(workload, 700)
    exact = cpcc(build(base).nodes(), base)
    for name, value in ("EXACT", 200), ("BLOCK", 200), ("PIECES", 100):
        monkeypatch.setattr(blocked, name, value)
    assert cpcc(build(base).nodes(), base) > exact - 0.05


def test_a_chain_deeper_than_the_stack():
    stored = Stored(parse_base("".join(f"IF hub = h AND a{n} = x THEN o = y\n" for n in range(1200))))
    leaves = [Node(2000 + n, max(n, 2), 0, 1, f"r{n}", False, "") for n in range(1, 1201)]
    forks = [Node(n, n + 1 if n < 1200 else None, 0.7, n, None, n == 1200, "") for n in range(2, 1201)]
    stored.rows = {node.id: node for node in leaves + forks}
    stored.restore()
    assert depth(stored.tree) > sys.getrecursionlimit()
    assert not stored.put("r5", "IF hub = h AND a9 = x THEN o = y").rebuilt
    assert len(stored.tree.hierarchy().nodes) == 2 * 1200 - 1


@pytest.mark.parametrize(
    ("size", "settings"),
    [
        (0, DEFAULT),
        (12, Settings(clusters=3)),
        (70, Settings(clusters=5, representative="weighted", threshold=0.2)),
        (70, Settings(representative="upper")),
        (90, Settings(threshold=0.3)),
    ],
)
def test_random_edits_keep_it_sound_and_a_restored_tree_goes_on_alike(size, settings):
    rng = random.Random(size)
    base = random_base(rng, size)
    live, restored = Stored(base, settings), Stored(base, settings)
    rebuilt = []
    for _ in range(40):
        base = random_edit(rng, base)
        if rng.random() < 0.3:
            restored.restore()
        report = live.move_to(base)
        assert restored.move_to(base) == report
        assert_sound(live)
        assert live.tree.drift <= 0.15
        assert len(live.tree.cut()) == (settings.clusters or len(live.tree.cut()))
        rebuilt.append(report.rebuilt)
    assert any(rebuilt) and not all(rebuilt)


@pytest.mark.parametrize("name", PUBLISHED)
def test_repair_stays_near_a_rebuild(name):
    first, *later = revisions(read(data_file(f"papers/{name}.rul")), random.Random(0))
    stored = Stored(first)
    for base in later:
        stored.move_to(base)
    assert cpcc(stored.tree.nodes(), stored.base) > cpcc(build(stored.base).nodes(), stored.base) - 0.05


def test_clusters_keep_their_ids_through_edits_and_rebuilds():
    rng = random.Random(4)
    base, more = planted(rng, 4, 200), planted(rng, 4, 100)
    stored = Stored(base)
    before = {key: stored.tree.cluster_of(key) for key in ("r1", "r2", "r3", "r4")}
    reports = [stored.put(f"r{n}", rule.text) for n, rule in zip(range(101, 201), more, strict=True)]
    for number in range(50):  # The smallest cluster becomes the largest.
        reports.append(
            stored.put(f"x{number}", f"IF {base.rule('r4').premise_text} AND b = {number} THEN o = x")
        )
    assert any(report.rebuilt for report in reports)
    assert np.median([len(report.changed) for report in reports]) < 60
    for tree in stored.tree, build(stored.base, previous=stored.rows.values()):
        assert {key: tree.cluster_of(key) for key in before} == before


def test_a_new_conclusion_changes_no_node():
    stored = Stored(workloads.base("flat", 50))
    assert stored.put("r1", f"IF {stored.base.rule('r1').premise_text} THEN class = new") == ((), (), False)
    assert stored.tree.drift == 0


@pytest.mark.parametrize(
    "settings",
    [Settings(linkage="centroid", clusters=4), Settings(measure="smc"), Settings(weights={"a1": 5})],
)
def test_other_methods_rebuild_on_each_edit(settings):
    stored = Stored(workloads.base("flat", 60), settings)
    assert stored.put("r1", "IF a1 = v1 THEN class = c0").rebuilt
    peer = dendrogram(stored.base, settings)
    assert adjusted_rand_score(peer.labels, [stored.tree.cluster_of(rule.key) for rule in peer.rules]) == 1
    assert stored.rows == {node.id: node for node in stored.tree.nodes()}


def test_quality_describes_the_tree_as_it_stands():
    stored = Stored(random_base(random.Random(6), 150))
    stored.put("r1", "IF colour = a AND flag = true THEN out = x")
    tree, base = stored.tree, stored.base
    labels = {key: id for id in tree.cut(5) for key in tree.members(id)}
    found = TreeQuality(tree).of_cut(5)
    peer = silhouette_score(
        RuleSpace(base).matrix(), [labels[rule.key] for rule in base], metric="precomputed"
    )
    assert (found["clusters"], found["measured"], len(found["indices"])) == (5, 150, 7)
    assert found["indices"]["silhouette"] == pytest.approx(peer)
    assert found["indices"]["cpcc"] == pytest.approx(cpcc(tree.nodes(), base))


@pytest.mark.parametrize("settings", [DEFAULT, Settings(linkage="single")])
@pytest.mark.parametrize("copies", [0, 1, 2, 50])
def test_no_rules_or_identical_ones(copies, settings):
    tree = build(parse_base("IF a = b THEN c = d\n" * copies), settings)
    assert [tree.node(id).representative for id in tree.cut(9)] == ["a = b"] * bool(copies)
    assert set(TreeQuality(tree).of_cut()["indices"].values()) == {None}
    assert (tree.hierarchy().root is None) == (copies == 0)


def test_bad_requests():
    stored = Stored(workloads.base("flat", 9))
    tree = stored.tree
    for request in lambda: tree.cut(0), lambda: tree.members(999), lambda: tree.cluster_of("nope"):
        with pytest.raises(InputError):
            request()
    with pytest.raises(StoreError, match="broken"):
        ClusterTree.restore(
            stored.neighbourhood,
            DEFAULT,
            NodeTable.of(list(tree.nodes())[1:], tree.space.base.postings.numbers),
            tree.summary(),
        )


def test_the_default_analysis_needs_neither_scipy_nor_scikit_learn():
    script = """
import sys
from kbstore.similarity import neighbourhood as space
from kbstore import clusters as tree
from kbstore import settings
from kbstore.rules import parse_base
base = parse_base("IF a = b THEN c = d\\nIF a = e THEN c = d")
tree.ClusterTree.build(space.Neighbourhood.build(base), settings.Settings())
print({"scipy", "sklearn"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
