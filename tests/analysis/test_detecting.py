"""What holds for every detector."""

import json
from importlib.metadata import EntryPoint

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_outlier_detector
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from kbstore.analysis.detectors import DETECTORS, Scores, agreement, detect, detect_records, parameters_of
from kbstore.analysis.detectors.estimators import RecordDetector
from kbstore.errors import InputError
from kbstore.rules import parse_base
from kbstore.settings import Settings
from tests import workloads
from tests.analysis.material import MIXED, planted, premises

pytestmark = pytest.mark.filterwarnings("error")
every_detector = pytest.mark.parametrize("method", list(DETECTORS))
LINES = workloads.base_text("ranges", 60).splitlines()


@every_detector
def test_shuffling_changes_no_score_or_cluster(method):
    lines = LINES + LINES[:5] + MIXED.strip().splitlines()
    results = []
    for order in (lines, np.random.default_rng(1).permutation(lines)):
        base = parse_base("\n".join(order))
        found = detect(base, method)
        each = {(rule.text, found.scores[rule.key], found.groups.get(rule.key)) for rule in base}
        assert len(each) == len(set(lines))
        results.append((each, [(base.rule(o.key).text, *o[1:]) for o in found.outliers]))
    assert results[0] == results[1]


@every_detector
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_findings_are_ranked_and_have_reasons(method, preset):
    base = parse_base(MIXED + "IF colour = red AND size > 6 THEN kind = a")
    found = detect(base, method, Settings(preset), share=1)
    listed = json.loads(json.dumps(found.to_json(), allow_nan=False))
    assert [item["score"] for item in listed] == sorted(found.scores.values(), reverse=True)
    assert list(found.scores) == list(base.by_key)
    assert all(
        item["reason"].endswith(".") and {*item["attributes"]} <= {*base.attributes} for item in listed
    )
    json.dumps([found.parameters, found.groups])


@every_detector
@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("texts", [[], ["TRUE"], ["a = x"] * 30, ["a = x", "a = y"], ["a = x", "b = x"]])
def test_nothing_stands_out_in_tiny_or_uniform_bases(method, preset, texts):
    found = detect(premises(*texts), method, Settings(preset))
    assert len(found.scores) == len(texts)
    assert np.isfinite(list(found.scores.values())).all()
    assert len(found.outliers) <= (method in ("kmodes", "stirr") and len(texts) == 2)


@pytest.mark.parametrize(("share", "count"), [(0.01, 1), (0.07, 7), (0.071, 8), (None, 5)])
def test_the_share_is_rounded_up(share, count):
    base = premises(*(f"n = {n**3}" for n in range(100)))
    assert len(detect(base, "kmeans", share=share, clusters=1).outliers) == count


@pytest.mark.parametrize("method", list(DETECTORS))
@pytest.mark.parametrize("share", [None, 0.1, 0.4])
def test_records_that_score_alike_are_flagged_alike(method, share):
    grid = pd.DataFrame([(f"p{p}", f"q{q}") for p in range(4) for q in range(7)], columns=["p", "q"])
    found = detect_records(grid, method, share=share)
    flagged = {outlier.key: outlier.score for outlier in found.outliers}
    assert {*flagged.values()}.isdisjoint(score for key, score in found.scores.items() if key not in flagged)


def test_strange_twins_do_not_hide_each_other():
    records = pd.DataFrame([("a", "x")] * 18 + [("b", "y")] * 2, columns=["p", "q"])
    assert {one.key for one in detect_records(records, "kmodes", clusters=1).outliers} == {18, 19}


def test_the_parameters_used_are_reported():
    assert detect(premises("a = x", "a = y", "b = x"), "LOF", neighbours=9).parameters == {
        "share": 0.05,
        "neighbours": 2,
    }


@pytest.mark.parametrize(
    ("method", "parameters", "message"),
    [
        ("lof", {"theta": 0.5}, "lof has no parameter 'theta'; it takes share, neighbours"),
        ("lof", {"neighbours": 0}, "neighbours must be"),
        ("rock", {"theta": 2}, "theta must be"),
        ("kmodes", {"seed": -1}, "seed must be"),
        ("small-clusters", {"linkage": "median"}, "no linkage"),
        ("forest", {}, "no detector"),
    ],
)
def test_bad_parameters(method, parameters, message):
    with pytest.raises(InputError, match=message):
        detect(premises(), method, **parameters)


def longest(sample, *, scale=1):
    lengths = np.array([len(rule.conditions) * scale for rule in sample.rules])
    return Scores(lengths, lambda row: ("It is long.", []))


def test_a_plugin(monkeypatch):
    entry = EntryPoint("longest", "tests.analysis.test_detecting:longest", "kbstore.detectors")
    monkeypatch.setattr(DETECTORS, "_plugins", {"longest": entry})
    found = detect(premises("a = x", "a = x AND b = x", "b = y"), "longest", scale=3)
    assert found.to_json() == [{"rule": "r2", "score": 6, "reason": "It is long.", "attributes": []}]


@every_detector
def test_missing_values_take_the_mode_and_empty_columns_go(method):
    whole, _ = planted([30, 10])
    gappy = whole.assign(unused=["x"] * 15 + [None] * 25)
    for row, blank in zip(whole.index[whole[0] == "v0"], [None, "?", " ", np.nan], strict=False):
        gappy.loc[row, 0] = blank
    found = detect_records(gappy, method)
    assert found.scores == detect_records(whole, method).scores
    assert found.notes == ("left out unused, which is over 60% empty", "filled the gaps in 0 (4)")


def test_an_id_column_and_words_for_a_gap_change_no_score():
    clean = pd.DataFrame({"kg": [*np.linspace(50, 90, 30), 900.0, None]})
    untidy = clean.astype(object).fillna("n/a").assign(ID=range(100, 132))
    assert detect_records(untidy, "lof").scores == detect_records(clean, "lof").scores


@pytest.mark.parametrize("method", ["lof", "cof", "small-clusters", "rwdt", "gbod"])
def test_measurements_are_numbers_whether_typed_or_text(method):
    frame = pd.DataFrame({"kg": [*np.linspace(50, 90, 60), 900.0]})
    found = detect_records(frame, method)
    assert found.to_json()[0]["record"] == 60
    assert found.scores == detect_records(frame.astype(str), method).scores


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a "]), "two columns are named a"),
        (pd.DataFrame({"a": [None, "?"]}), "no column"),
        (pd.DataFrame({"a": [[1], [2]]}), "single values"),
        (pd.DataFrame({"a": [1, np.inf]}), "infinite"),
    ],
)
def test_bad_records(frame, message):
    with pytest.raises(InputError, match=message):
        detect_records(frame, "rwdt")


@every_detector
@pytest.mark.parametrize("size", [0, 1])
def test_hardly_any_records(method, size):
    found = detect_records(pd.DataFrame({"a": ["x"] * size}), method)
    assert (len(found.scores), found.outliers) == (size, ())


@every_detector
def test_estimators(method):
    (kind,) = [kind for kind in RecordDetector.__subclasses__() if kind.method == method]
    frame, _ = planted([30, 20])
    estimator = clone(kind().set_params(share=0.1))
    assert is_outlier_detector(estimator)
    assert estimator.get_params().keys() - {"measure"} == parameters_of(method).keys()
    labels = make_pipeline(FunctionTransformer(), estimator).fit_predict(frame.set_axis([7] * 50))
    expected = detect_records(frame, method, share=0.1)
    assert estimator.scores_.tolist() == list(expected.scores.values())
    assert np.flatnonzero(labels == -1).tolist() == sorted(outlier.key for outlier in expected.outliers)
    assert np.array_equal(estimator.fit(frame.to_numpy()).labels_, labels)


@pytest.mark.parametrize("source", [parse_base("\n".join(LINES)), planted([40, 20], noise=0.3)[0]])
def test_agreement_counts_what_each_detector_flags(source):
    run = detect_records if isinstance(source, pd.DataFrame) else detect
    found = agreement(source)
    assert list(found.consensus) == [0.05, 0.1, 0.15]
    flags = {
        share: {m: {o.key for o in run(source, m, share=share).outliers} for m in found.methods}
        for share in found.consensus
    }
    for share, first, second, both, neither, differ in found.pairs.rows:
        left, right = flags[share][first], flags[share][second]
        assert (both, differ, both + neither + differ) == (len(left & right), len(left ^ right), 60)
    common = [set.intersection(*flagged.values()) for flagged in flags.values()]
    assert [set(keys) for keys in found.consensus.values()] == common
    assert set(found.outliers) == next(filter(None, common), set())
    assert json.loads(json.dumps(found.to_json()))["pairs"][0]["share"] == 0.05


def test_agreement_refuses_what_it_cannot_use():
    with pytest.raises(InputError, match="at least two"):
        agreement(premises("a = x"), ["lof", "LOF"])
    with pytest.raises(InputError, match="parameters for rock"):
        agreement(premises("a = x"), parameters={"rock": {"theta": 0.4}})
