import errno
import json
from collections import Counter
from xml.etree import ElementTree

import pytest

from kbstore.analysis.detectors import detect
from kbstore.analysis.indices import INDICES, quality
from kbstore.analysis.linkages import dendrogram
from kbstore.analysis.study import inference_study, pictures, plot, study
from kbstore.analysis.study.cases import made_up
from kbstore.analysis.study.summaries import chi_square
from kbstore.errors import InputError, KBStoreError
from kbstore.inference import Engine
from kbstore.methods import REPRESENTATIVES
from kbstore.rules import parse_base
from kbstore.settings import Settings
from tests import workloads
from tests.analysis.material import MIXED, premises, published

TINY = {"none": premises(), "one": premises("a = x"), "two": premises("a = x", "a = y")}
TINY["same"] = premises(*["a = x"] * 6)


@pytest.fixture(scope="module")
def heart():
    return study({"heart": published("heart_disease")}, Settings("paper", clusters=3), draws=2)


def test_a_run_equals_removing_the_outliers_and_clustering_again(heart):
    base, settings = published("heart_disease"), Settings("paper", clusters=3)
    smaller = base.edited(remove=[o.key for o in detect(base, "cof", settings, share=0.05).outliers])
    tree = dendrogram(smaller, settings)
    expected = quality(tree.distances, tree.labels, tree.merges, settings)
    (row,) = [r for r in heart.to_json()["runs"] if (r["detector"], r["share"]) == ("cof", 0.05)]
    assert {index: row[index] for index in INDICES} == pytest.approx(expected)
    before = heart.to_json()["bases"][0]
    better = [(row[i] - before[i]) * (1 if INDICES[i].better == "higher" else -1) > 0 for i in INDICES]
    assert (row["removed"], row["improved"]) == (5, sum(better))


def test_the_counts_add_up(heart):
    tables = json.loads(json.dumps(heart.to_json(), allow_nan=False))
    runs = [row for row in tables["runs"] if row["detector"] != "random"]
    assert len(runs) == 8 * 3 + 1
    for outcome in ("improved", "worse", "unchanged"):
        totals = {
            sum(row[outcome] for row in rows) for rows in (runs, tables["indices"], tables["detectors"])
        }
        assert len(totals) == 1
    controls = {row["removed"] for row in tables["runs"] if row["detector"] == "random"}
    assert controls == {row["removed"] for row in runs} - {0}


def test_the_control_tells_a_real_effect_from_none():
    tight = [f"x = {centre + n / 100} AND y = {n % 7 / 30}" for centre in (0, 10) for n in range(45)]
    strays = [f"x = {n % 2 * 10} AND y = {1 + n / 2}" for n in range(10)]
    settings = Settings(measure="euclidean", clusters=2)
    tables = study(
        {"": premises(*tight, *strays)}, settings, detectors=["kmeans"], shares=[0.05, 0.1]
    ).to_json()
    (row,) = tables["detectors"]
    assert row["improved share"] > row["at random"] + 0.2


def test_chi_square():
    groups = [Counter(improved=30, worse=10), Counter(improved=20, worse=20), Counter()]
    assert chi_square(groups) == pytest.approx((16 / 3, 1, 0.020921, 15), abs=1e-6)
    assert chi_square([Counter(improved=3), Counter(improved=4)]) == (None,) * 4


def test_shuffling_changes_no_figure():
    lines = workloads.base_text("flat", 40).splitlines()
    bases = ({"flat": parse_base("\n".join(order))} for order in (lines, lines[::-1]))
    first, second = (study(each, Settings(linkage="auto"), shares=[0.1], draws=2) for each in bases)
    assert first.tables == second.tables


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_tiny_bases(preset, tmp_path):
    found = study(TINY, Settings(preset, linkage="auto"), shares=[0.1, 1], draws=1)
    assert [row["rules"] for row in json.loads(json.dumps(found.to_json(), allow_nan=False))["bases"]] == [
        0,
        1,
        2,
        6,
    ]
    plot(found, tmp_path / "trees.png")
    assert (tmp_path / "trees.png").read_bytes().startswith(b"\x89PNG")
    json.dumps(inference_study(TINY, Settings(preset), facts=[1]).to_json(), allow_nan=False)


def test_a_picture_names_the_outliers_and_keeps_text_as_text(tmp_path):
    text = "".join(f"IF n = {n} THEN c = a\n" for n in range(80)) + '"$\\\\odd$": IF n = 900 THEN c = a'
    base = parse_base(text, name="$\\frac$")
    plot(base, tmp_path / "trees.SVG")
    drawn = (tmp_path / "trees.SVG").read_text(encoding="utf-8")
    assert ElementTree.fromstring(drawn).tag.endswith("svg")
    assert "$\\odd$" in drawn
    assert "Without the 5 rules that lof flags" in drawn
    # Even those that stand side by side.
    assert all(f"<!-- {outlier.key} -->" in drawn for outlier in detect(base, "lof").outliers)


def test_a_full_disk_leaves_the_old_picture(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (old := tmp_path / "trees.svg").write_text("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(InputError, match="the disk is full"):
        plot(premises("n = 1", "n = 2"), old)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_tree_deeper_than_the_stack_is_drawn(tmp_path):
    chain = premises(*(f"n = {n * n}" for n in range(1100)))
    plot(chain, tmp_path / "chain.pdf", Settings(linkage="single", clusters=2))
    assert (tmp_path / "chain.pdf").read_bytes().startswith(b"%PDF")


def test_pictures_that_cannot_be_made(heart, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"\.png, \.svg, \.pdf"):
        plot(heart, tmp_path / "trees.txt")
    with pytest.raises(InputError, match="no run"):
        plot(heart, tmp_path / "trees.png", share=0.3)
    with pytest.raises(InputError, match="cannot be written"):
        plot(heart, tmp_path / "absent" / "trees.png")
    monkeypatch.setattr(pictures, "find_spec", lambda name: None)
    with pytest.raises(KBStoreError, match=r"kbstore\[plot\]"):
        plot(heart, tmp_path / "trees.png")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "base", [workloads.base("ranges", 40), workloads.base("chained", 40), parse_base(MIXED)]
)
def test_made_up_cases_reach_their_goals(base):
    engine = Engine(base)
    reached = [
        value in engine.infer(facts).values.get(name, ()) for facts, (name, value) in made_up(base, 20, 0)
    ]
    assert len(reached) == min(20, len(base))
    # No single value satisfies two of the mixed rules once the other inputs are given.
    assert reached.count(False) <= (2 if len(base) < 20 else 0)


def test_the_inference_study():
    tables = inference_study({"flat": workloads.base("flat", 30)}, facts=[1, 0.01], cases=5).to_json()
    assert len(tables["trees"]) == 4 * len([*REPRESENTATIVES])
    assert all(row["goal reached"] <= row["goal achievable"] for row in tables["trees"])
    full, one_fact = tables["facts"]
    assert full["goal achievable"] == full["runs"] == len(tables["trees"]) * 5
    assert 0 < full["rules fired"] <= full["rules fireable"]
    assert one_fact["rules fireable"] == 0
    empty = {row["representative"]: row["empty representatives"] for row in tables["representatives"]}
    assert empty["upper"] == 0 < empty["lower"]
