import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from kbstore.analysis import measures
from kbstore.analysis.measures import MEASURES, distance_matrix
from kbstore.errors import KBStoreError, LimitError
from kbstore.rules import parse_base
from kbstore.settings import Settings
from tests.analysis.material import MIXED, PAPER, points_base, premises, published, reference


def test_the_published_distance_on_heart_disease():
    expected = reference()["heart_disease"]
    distances = distance_matrix(published("heart_disease"), PAPER)
    assert distances[0] == pytest.approx(expected["distance_row_1"])
    assert squareform(distances).sum() == pytest.approx(expected["distance_sum_upper_triangle"])
    assert (squareform(distances) == 0).sum() == expected["zero_distance_pairs"]


def test_rows_as_points_by_a_matrix_product(monkeypatch):
    distances = distance_matrix(published("heart_disease"), PAPER)
    monkeypatch.setattr(measures, "_SUMMED_IN_ORDER", 0)
    assert measures.geometry(distances, PAPER) == pytest.approx(squareform(pdist(distances)))


def test_both_published_treatments_of_absence_on_weather():
    expected, base = reference()["weather"], published("weather")
    assert distance_matrix(base, PAPER).tolist() == expected["distance"]
    filled = distance_matrix(base, Settings(measure="gower-filled"))
    assert filled.tolist() == expected["absent_as_zero"]["distance"]


@pytest.mark.parametrize("name", ["SMC", "wSMC", "OF", "IOF", "Goodall1", "Goodall2", "Goodall3", "Goodall4"])
@pytest.mark.parametrize(
    "pair", ["weather_rules_3_5", "heart_rules_2_7", "heart_rules_4_9", "heart_rules_12_21"]
)
def test_similarity_sums(name, pair):
    source, _, *numbers = pair.split("_")
    base = published("weather" if source == "weather" else "heart_disease")
    first, second = ([base.rules[int(number) - 1]] for number in numbers)
    metric = MEASURES[name](base, Settings())
    # All but wSMC are published as sums, before they are divided by a number of attributes.
    rules = base.rules if name == "SMC" else first + second
    attributes = 1 if name == "wSMC" else len({test.attribute for rule in rules for test in rule.conditions})
    total = (1 - metric(first, second)[0, 0]) * attributes
    assert total == pytest.approx(reference()["rule_similarities_own"][pair][name])


@pytest.mark.parametrize(
    ("name", "metric", "options"),
    [
        ("euclidean", "euclidean", {}),
        ("city-block", "cityblock", {}),
        ("minkowski", "minkowski", {"p": 3}),
        ("chebyshev", "chebyshev", {}),
        ("hamming", "hamming", {}),
    ],
)
def test_geometric_measures_equal_scipy(name, metric, options):
    expected = pdist(reference()["ten_points"]["coordinates"], metric, **options)
    found = squareform(distance_matrix(points_base("ten_points"), Settings(measure=name)))
    assert found == pytest.approx(expected * (2 if name == "hamming" else 1))


@pytest.mark.parametrize(
    ("measure", "first", "second", "expected"),
    [
        ("wsmc", "a IN (x, y)", "a IN (y, z)", 0),
        ("wsmc", "a != x", "a = x", 1),
        ("wsmc", "a != x", "a != y", 0),
        ("wsmc", "n < 5", "n >= 5", 1),
        ("wsmc", "n <= 5", "n >= 5", 0),
        ("wsmc", "n IS MISSING", "n > 5", 1),
        ("wsmc", "n IS MISSING AND a = x", "n IS MISSING", 0.5),
        ("smc", "a = x", "a IN (x, y)", 0.5),
        ("of", "n >= 2 AND n <= 4", "n > 6", 0.5),
        ("goodall4", "a IN (x, y)", "a IN (x, y, z)", 1 - 3 * 2 / (4 * 3)),
        ("city-block", "a IN (x, y) AND n = 1", "a = x AND n IN (3, 5)", 0.5 + 3),
        ("city-block", "a = x", "n = 1", 1 + 10),
        ("hamming", "a IN (x, y) AND n = 1", "a = x", 2),
        ("gower-filled", "a = x", "a = x AND n = 4", 0.2),
    ],
)
def test_sets_and_intervals(measure, first, second, expected):
    base = premises(first, second, "n = 0 AND a = x", "n = 10")
    assert distance_matrix(base, Settings(measure=measure))[0, 1] == pytest.approx(expected)


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("name", list(MEASURES))
def test_every_measure_is_symmetric_and_ignores_order_and_blocks(name, preset, monkeypatch):
    settings = Settings(preset=preset, measure=name, weights={"size": 2.5})
    distances = distance_matrix(parse_base(MIXED), settings)
    assert distances.any()
    assert not distances.diagonal().any()
    assert np.array_equal(distances, distances.T)
    monkeypatch.setattr(measures, "_BLOCK_CELLS", 20)
    backwards = parse_base("\n".join(reversed(MIXED.splitlines())))
    assert np.array_equal(distance_matrix(backwards, settings)[::-1, ::-1], distances)


@pytest.mark.parametrize(
    "settings", [{}, {"preset": "paper"}, {"measure": "wsmc"}, {"measure": "gower-filled"}]
)
def test_weights(settings):
    base = premises("a = x AND b = x", "a = x AND b = y")
    assert distance_matrix(base, Settings(weights={"b": 3}, **settings))[0, 1] == pytest.approx(
        0.75, abs=1e-6
    )


def test_too_many_rules_are_refused_with_a_way_out():
    base = premises("a = x")
    with pytest.raises(LimitError, match=r"at most 10,000 .* lof"):
        distance_matrix(base, Settings(), base.rules * 1_000_000)


def test_overflow_is_an_error():
    with pytest.raises(KBStoreError, match="infinite distance"):
        distance_matrix(premises("n = 1e300", "n = 0"), Settings(measure="euclidean"))
