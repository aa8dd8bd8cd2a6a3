"""The published methods, clusters and representatives take rules that hold expressions."""

import numpy as np
import pytest

import kbstore
from kbstore.analysis.detectors import detect
from kbstore.analysis.measures import distance_matrix
from kbstore.analysis.study.cases import made_up
from kbstore.inference import Engine
from kbstore.methods import DETECTORS, MEASURES, REPRESENTATIVES
from kbstore.rules import parse_base
from kbstore.settings import Settings

TEMPLATE = "IF RATIO > 0.{n} AND PREFIX = {truth} AND PICK = {pick} AND kind = k{kind} THEN rate = {rate}"
COMPUTED = {"RATIO": "{debt / income}", "PREFIX": '{starts with(p, "S")}', "PICK": "{items[1]}"}
PLAIN = {"RATIO": "a", "PREFIX": "b", "PICK": "c"}


def rules(names):
    text = "\n".join(
        TEMPLATE.format(
            n=n + 10, truth=str(n % 2 == 0).lower(), pick=["x", 1, "y"][n % 3], kind=n % 4, rate=rate
        )
        for n, rate in enumerate(["{base * 2}", "3", "{null}"] * 5)
    )
    for word, name in names.items():
        text = text.replace(word, name)
    return text


@pytest.mark.parametrize("measure", list(MEASURES))
def test_a_computed_attribute_is_as_far_as_a_plain_one(measure):
    plain = parse_base("ATTRIBUTE b BOOLEAN\n" + rules(PLAIN))
    settings = Settings(measure=measure)
    assert np.allclose(
        distance_matrix(parse_base(rules(COMPUTED)), settings), distance_matrix(plain, settings)
    )


@pytest.mark.parametrize("detector", list(DETECTORS))
def test_a_detector_scores_every_such_rule(detector):
    base = parse_base(rules(COMPUTED))
    scores = detect(base, detector, Settings(clusters=3), share=0.2).scores
    assert np.isfinite([scores[rule.key] for rule in base]).all()


def test_representatives_keep_expressions_apart_from_names(tmp_path):
    (path := tmp_path / "rates.rules").write_text(rules(COMPUTED))
    with kbstore.open(tmp_path / "store.db") as store:
        store.import_file(path)
        kb = store.kb("rates")
        texts = [
            c.to_json()["representative"]
            for name in REPRESENTATIVES
            for c in kb.tree.clusters(2, representative=name)
        ]
    assert any("{debt / income} >" in text for text in texts)
    assert not any('"{' in text for text in texts)


def test_made_up_cases_give_inputs_and_fire_a_rule():
    base = parse_base(rules(COMPUTED))
    engine = Engine(base)
    assert all(engine.infer(facts).fired for facts, _ in made_up(base, 10, 0))
