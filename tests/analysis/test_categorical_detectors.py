"""K-modes, ROCK, STIRR, GBOD and RWDT."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from kbstore.analysis.detectors import detect, detect_records, rock, stirr
from kbstore.analysis.detectors.running import sample_of
from kbstore.errors import InputError, LimitError
from kbstore.settings import Settings
from tests.analysis.material import PAPER, labelled_records, planted, premises, records, reference


@pytest.mark.parametrize(
    ("method", "sizes", "parameters"),
    [
        ("kmodes", [60, 40, 30], {"clusters": 3}),
        ("rock", [60, 40, 30], {"clusters": 3, "theta": 0.3}),
        ("stirr", [60, 40], {}),
        ("stirr", [150, 30], {}),
        ("stirr", [50, 50], {"combiner": "p-norm"}),
        ("stirr", [50, 50], {"combiner": "max"}),
    ],
)
@pytest.mark.parametrize("seed", range(3))
def test_planted_clusters_are_recovered(method, sizes, parameters, seed):
    frame, truth = planted(sizes, seed=seed)
    found = detect_records(frame, method, **parameters)
    assert adjusted_rand_score(truth, list(found.groups.values())) > 0.95


@pytest.mark.parametrize("method", ["kmodes", "rock", "stirr", "rwdt", "lof"])
def test_a_record_of_unseen_values_is_the_strangest(method):
    frame, _ = planted([60, 40])
    frame.loc["odd"] = "never"
    assert detect_records(frame, method).outliers[0].key == "odd"


@pytest.mark.parametrize(
    ("method", "parameters"),
    [("rock", {"theta": 0.6}), ("kmodes", {}), *(("stirr", {"combiner": name}) for name in stirr._COMBINERS)],
)
def test_the_order_of_columns_and_rows_changes_nothing(method, parameters):
    frame = records("house-votes-84.data.csv", sep=";", header=None)
    turned = frame.iloc[::-1, ::-1].set_axis(frame.columns, axis=1)
    first, second = (detect_records(table, method, **parameters) for table in (frame, turned))
    assert first.scores == second.scores
    assert first.groups == second.groups


def test_kmodes_scores_are_mismatches_with_the_nearest_true_mode():
    frame, _ = planted([30, 30, 30], noise=0.6)
    found = detect_records(frame, "kmodes", clusters=3)
    scores, labels = pd.Series(found.scores), pd.Series(found.groups)
    for label, members in frame.groupby(labels):
        least = sum(len(members) - members[column].value_counts().max() for column in members)
        assert scores[labels == label].sum() == least


def test_rock_links_in_the_baskets_of_its_paper():
    baskets = [*combinations("12345", 3), *combinations("1267", 3)]
    sample = sample_of(premises(*(" AND ".join(f"i{item} = in_it" for item in b) for b in baskets)), PAPER)
    near = rock.neighbours(sample.categories, np.arange(len(baskets)), 0.5)
    links = rock.links(near, np.ones(len(baskets), dtype=int), near.sum(axis=1) - 1)
    row = links[baskets.index(tuple("126"))]
    assert [row[baskets.index(tuple(other))] for other in ("127", "123")] == [5, 3]


def plain_rock(rows, theta, count):
    sets = [set(enumerate(row)) for row in rows]
    near = np.array([[len(a & b) / len(a | b) >= theta for b in sets] for a in sets], dtype=int)
    np.fill_diagonal(near, 0)
    links, power = near @ near, 1 + 2 * (1 - theta) / (1 + theta)
    clusters = [[n for n, other in enumerate(rows) if other == row] for row in dict.fromkeys(rows)]

    def goodness(pair):
        m, n = map(len, pair)
        return links[np.ix_(*pair)].sum() / ((m + n) ** power - (m**power + n**power))

    while len(clusters) > count and goodness(pair := max(combinations(clusters, 2), key=goodness)):
        pair[0].extend(pair[1])
        clusters.remove(pair[1])
    return [next(c for c, members in enumerate(clusters) if row in members) for row in range(len(rows))]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("theta", "sparse"), [(0.2, 0), (0.4, 1), (0.6, 0), (0.6, 1)])
def test_rock_equals_its_definition(seed, theta, sparse, monkeypatch):
    monkeypatch.setattr(rock, "_SPARSE", sparse)
    monkeypatch.setattr(rock, "_BLOCK", 7)
    frame, _ = planted([15, 10, 10], columns=5, noise=0.5, seed=seed)
    found = detect_records(frame, "rock", PAPER, theta=theta, clusters=4)
    labels = plain_rock(list(frame.itertuples(index=False)), theta, 4)
    assert list(found.groups.values()) == labels
    assert {o.key for o in found.outliers} == {row for row, c in enumerate(labels) if labels.count(c) == 1}


def test_rock_refuses_too_many_rows(monkeypatch):
    monkeypatch.setattr(rock, "LIMIT", 2)
    with pytest.raises(LimitError, match="kmodes"):
        detect(premises("a = x", "a = y", "a = z"), "rock")


def test_stirr_by_sums_finds_the_second_eigenvector():
    frame, _ = planted([60, 40], noise=0.3)
    hot = pd.get_dummies(frame).to_numpy(dtype=float)
    together = hot.T @ hot
    np.fill_diagonal(together, 0)
    sums = np.abs(hot @ np.linalg.eigh(together).eigenvectors[:, -2])
    assert list(detect_records(frame, "stirr").scores.values()) == pytest.approx(
        1 - sums / sums.max(), abs=1e-6
    )


def test_stirr_names_its_combiners():
    with pytest.raises(InputError, match="choose from sum, product"):
        detect(premises("a = x", "a = y"), "stirr", combiner="mean")


@pytest.fixture
def witness():
    table = reference()["wdt_witness_own"]
    frame = pd.DataFrame(table["granules"], index=[f"g{n}" for n in range(1, 9)], columns=range(1, 8))
    copies = frame.loc[frame.index.repeat(np.array(table["support"]) - 1)].reset_index(drop=True)
    return pd.concat([frame, copies])


def test_the_rwdt_example(witness):
    found = detect_records(witness, "rwdt")
    assert [
        (o.key, round((1 - o.score) * 14 * 7), "".join(sorted(o.attributes))) for o in found.outliers
    ] == [
        ("g6", 19, "23567"),
        ("g8", 22, "24567"),
        ("g7", 26, "1456"),
    ]
    assert "add up to 19, against a mean of 36.25" in found.outliers[0].reason
    assert list(found.groups.values())[:8] == ["frequent"] * 2 + ["uncertain"] * 3 + ["outlier"] * 3


def test_gbod_flags_granules_below_the_support(witness):
    assert sorted(o.key for o in detect_records(witness, "gbod").outliers) == [f"g{n}" for n in range(3, 9)]
    assert len(detect_records(witness, "gbod", Settings(), min_support=5).outliers) == 14


def test_rwdt_finds_the_rare_classes_of_lymphography():
    frame, truth = labelled_records()["lymphography"]
    assert roc_auc_score(truth, list(detect_records(frame, "rwdt").scores.values())) > 0.98
