"""LOF, COF, K-means and small clusters."""

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from kbstore.analysis import measures
from kbstore.analysis.detectors import detect, lof
from kbstore.analysis.measures import distance_matrix
from kbstore.errors import InputError, LimitError
from kbstore.settings import Settings
from tests import workloads
from tests.analysis.material import EUCLIDEAN, PAPER, POINT_SETS, points_base, premises, published, reference


def scores(detection):
    return list(detection.scores.values())


def numbers(detection):
    return [int(outlier.key[1:]) for outlier in detection.outliers]


@pytest.mark.parametrize("points", POINT_SETS)
@pytest.mark.parametrize("count", [1, 2, 3, 5])
@pytest.mark.parametrize(("method", "tool"), [("lof", "lof_dbscan"), ("cof", "cof_DDoutlier")])
def test_factors_equal_r(points, count, method, tool):
    found = detect(points_base(points), method, EUCLIDEAN, neighbours=count)
    assert scores(found) == pytest.approx(reference()[points]["outlier_scores"][f"k={count}"][tool])


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_worked_example(preset):
    found = detect(published("example_10_points"), "lof", Settings(preset, "euclidean"), neighbours=2)
    assert found.outliers[0][:2] == ("r10", pytest.approx(2.5121, abs=5e-5))


@pytest.mark.parametrize(
    ("method", "parameters", "entry"),
    [
        ("lof", {"neighbours": 10}, "lof_k10"),
        ("cof", {"neighbours": 15}, "cof_k15"),
        ("kmeans", {"start": [1, 6]}, "kmeans_table3"),
        ("kmeans", {"start": ["r1", "r6"], "clusters": 2}, "kmeans_table3"),
        ("kmeans", {"restarts": 50}, "kmeans_best_found"),
    ],
)
def test_the_published_outliers_of_heart_disease(method, parameters, entry):
    found = detect(published("heart_disease"), method, PAPER, share=0.1, **parameters)
    assert numbers(found) == reference()["heart_disease"][entry]["top10"]
    assert scores(found) == pytest.approx(reference()["heart_disease"][entry]["scores"])


def test_the_published_small_clusters():
    found = detect(published("heart_disease"), "small-clusters", PAPER, clusters=9, linkage="average")
    expected = reference()["heart_disease"]["small_clusters"]
    assert sorted(numbers(found)) == expected["outliers"]
    assert [label + 1 for label in found.groups.values()] == expected["labels"]


def test_weather():
    base, expected = published("weather"), reference()["weather"]
    assert scores(detect(base, "lof", PAPER, neighbours=2)) == pytest.approx(expected["lof_k2"])
    assert scores(detect(base, "cof", PAPER, neighbours=2)) == pytest.approx(expected["cof_k2"])
    assert scores(detect(base, "kmeans", PAPER)) == pytest.approx(expected["kmeans_scores"])
    filled, expected = Settings("paper", "gower-filled"), expected["absent_as_zero"]
    assert scores(detect(base, "lof", filled, neighbours=4)) == pytest.approx(expected["lof_k4"])
    assert scores(detect(base, "cof", filled, neighbours=2)) == pytest.approx(expected["cof_k2"])


def test_kmeans_from_distances_equals_scikit_learn_on_coordinates():
    coordinates = np.array(reference()["thirty_points"]["coordinates"])
    peer = KMeans(3, init=coordinates[:3], n_init=1, tol=0).fit(coordinates)
    found = detect(points_base("thirty_points"), "kmeans", EUCLIDEAN, start=[1, 2, 3])
    assert adjusted_rand_score(peer.labels_, list(found.groups.values())) == 1
    assert scores(found) == pytest.approx(peer.transform(coordinates).min(axis=1))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"start": [1, 200]}, "no rule '200'"),
        ({"start": [1, "r1"]}, "twice"),
        ({"start": "r1"}, "must be a list"),
        ({"start": [1, 2], "clusters": 3}, "3 clusters cannot start from 2 rules"),
    ],
)
def test_bad_starts(parameters, message):
    with pytest.raises(InputError, match=message):
        detect(premises("a = x", "a = y", "a = z"), "kmeans", **parameters)


@pytest.mark.parametrize("workload", ["flat", "ranges"])
@pytest.mark.parametrize("count", [3, 40])
def test_lof_by_the_index_equals_the_definition_and_needs_no_matrix(workload, count, monkeypatch):
    base, settings = workloads.base(workload, 120), Settings(weights={"a1": 3})
    distances = distance_matrix(base, settings) + np.diag([np.inf] * len(base))
    radii = np.sort(distances)[:, count - 1]
    inside = distances <= radii[:, None]
    density = 1 / np.maximum(distances, radii).mean(axis=1, where=inside)
    monkeypatch.setattr(measures, "MATRIX_LIMIT", 100)
    monkeypatch.setattr(lof, "_KEPT", 2)
    found = detect(base, "lof", settings, neighbours=count)
    assert scores(found) == pytest.approx(inside @ density / inside.sum(axis=1) / density)
    with pytest.raises(LimitError):
        detect(base, "cof")


@pytest.mark.parametrize("method", ["lof", "cof"])
def test_a_small_base_takes_fewer_neighbours(method):
    found = detect(premises(*(f"n = {n}" for n in (1, 2, 3, 4, 5, 40))), method)
    assert (found.parameters["neighbours"], numbers(found)) == (3, [6])


@pytest.mark.parametrize("method", ["lof", "cof"])
def test_duplicates_do_not_make_their_neighbour_an_outlier(method):
    base = premises(*["n = 0"] * 30, *(f"n = {n}" for n in range(1, 12)), "n = 60")
    assert detect(base, method, neighbours=3).outliers[0].key == "r42"
    assert max(scores(detect(base, method, PAPER, neighbours=3))) < 1000
