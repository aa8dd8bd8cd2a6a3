from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from kbstore.analysis.indices import INDICES, quality
from kbstore.analysis.linkages import LINKAGES, cut, link
from kbstore.analysis.measures import distance_matrix
from tests.analysis.material import PAPER, POINT_SETS, published, reference

ON_DISTANCES = {
    "silhouette": "silhouette",
    "dunn": "dunn",
    "gamma": "gamma_G2",
    "hubert-levine": "hubert_levine_G3",
}
ON_ROWS = ON_DISTANCES | {"davies-bouldin": "db_rows_q2", "pseudo-f": "ch_rows"}
ON_COORDINATES = ON_DISTANCES | {"davies-bouldin": "db_coords_q2", "pseudo-f": "ch_coords"}


@pytest.mark.parametrize("points", POINT_SETS)
@pytest.mark.parametrize("linkage", [name for name in LINKAGES if name != "representatives"])
@pytest.mark.parametrize(("settings", "names"), [(PAPER, ON_ROWS), (None, ON_COORDINATES)])
def test_indices_equal_r(points, linkage, settings, names):
    distances = squareform(pdist(reference()[points]["coordinates"]))
    expected = reference()[points]["linkages"][linkage]
    found = quality(distances, expected["labels_k3"], link(distances, linkage, PAPER), settings)
    wanted = {ours: expected["indices_k3"][theirs] for ours, theirs in names.items()}
    assert found == pytest.approx(wanted | {"cpcc": expected["cpcc"]})


def test_indices_on_heart_disease():
    expected = reference()["heart_disease"]["average_k3"]
    distances = distance_matrix(published("heart_disease"), PAPER)
    labels = cut(link(distances, "average", PAPER), 3)
    assert (labels + 1).tolist() == expected["labels"]
    wanted = {ours: expected["indices"][theirs] for ours, theirs in ON_ROWS.items()}
    assert quality(distances, labels, settings=PAPER) == pytest.approx(wanted | {"cpcc": None})


def test_gamma_equals_comparing_all_pairs_of_pairs():
    rng = np.random.default_rng(0)
    distances, labels = squareform(rng.integers(1, 5, 105) / 4), rng.integers(3, size=15)
    pairs = [(labels[i] == labels[j], distances[i, j]) for i, j in combinations(range(15), 2)]
    signs = [np.sign(b - w) for inside, w in pairs if inside for same, b in pairs if not same]
    assert quality(distances, labels)["gamma"] == pytest.approx(sum(signs) / np.count_nonzero(signs))


@pytest.mark.parametrize("labels", [[], [0], [0, 1], [0, 0], [0, 0, 0], [0, 1, 2]])
def test_an_undefined_index_is_none(labels):
    distances = 1 - np.eye(len(labels))
    assert quality(distances, labels, link(distances, "average")) == dict.fromkeys(INDICES)


def test_identical_rules_give_no_nan():
    distances = np.zeros((4, 4))
    found = quality(distances, [0, 0, 1, 1], link(distances, "ward.D"))
    assert found == dict.fromkeys(INDICES) | {"silhouette": 0}


def test_directions():
    assert [name for name in INDICES if INDICES[name].gain(1, 2) < 0] == ["davies-bouldin", "hubert-levine"]
