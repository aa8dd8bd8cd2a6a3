"""Rules from trees against scikit-learn's own predictions, above all at the thresholds."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

from kbstore import Engine, InputError, parse_base
from kbstore.induction import from_forest, from_tree
from kbstore.rules import base_text

NAMES = ["x0", "x1", "x2"]


def records(rng, gaps):
    features = rng.normal(size=(120, 3)).round(2) * [1, 1e6, 1e-3]
    target = (features[:, 0] > 0) + (features[:, 1] > 0) * 1 + rng.integers(2, size=120)
    features[rng.random(features.shape) < gaps] = np.nan
    return features, target


def at_thresholds(model, features):
    """Records that reach each split, with its feature moved to either side of every rounding step."""
    reaches = model.decision_path(features).toarray()
    for node in np.flatnonzero((model.tree_.feature >= 0) & np.isfinite(model.tree_.threshold)):
        threshold = model.tree_.threshold[node]
        single = float(np.float32(threshold))
        steps = [threshold, *(single + n / 2 * float(np.spacing(np.float32(single))) for n in range(-2, 3))]
        for value in (np.nextafter(step, towards) for step in steps for towards in (-np.inf, step, np.inf)):
            record = features[reaches[:, node].argmax()].copy()
            record[model.tree_.feature[node]] = value
            yield record


def predictions(base, rows, target="target"):
    engine = Engine(base)
    return [engine.infer(dict(zip(NAMES, row, strict=True)))[target] for row in rows]


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier])
@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("seed", range(3))
def test_predictions_are_exactly_the_trees(kind, gaps, seed):
    rng = np.random.default_rng(seed)
    features, target = records(rng, gaps)
    model = kind(random_state=seed, min_samples_leaf=2).fit(features, target)
    rows = np.array([*features, *records(rng, 0.4)[0], *at_thresholds(model, features)])
    base = parse_base(base_text(from_tree(model)))
    assert predictions(base, rows) == model.predict(rows).tolist()
    assert len(base) <= 2 * model.get_n_leaves()


def test_plain_rules_for_reading():
    iris = load_iris(as_frame=True)
    model = DecisionTreeClassifier(max_depth=2, random_state=0).fit(iris.data, iris.target_names[iris.target])
    base = from_tree(model, target="species", missing=False, exact=False)
    assert len(base) == 3
    first = base.rule("leaf-1")
    assert (
        first.text == 'IF "petal width (cm)" <= 0.8 THEN species = setosa WITH support = 50, confidence = 1'
    )
    assert (base.rule("leaf-3").support, base.rule("leaf-3").confidence) == (49, 49 / 54)


def test_several_outputs_and_a_tree_with_no_split():
    features, target = records(np.random.default_rng(0), 0)
    model = DecisionTreeClassifier(random_state=0).fit(features, np.column_stack([target, target % 2]))
    assert predictions(from_tree(model, target=["a", "b"]), features, "b") == (target % 2).tolist()
    stump = DecisionTreeClassifier().fit(features, [True] * len(features))
    assert predictions(from_tree(stump), features[:1])[0] is True


@pytest.mark.parametrize("depth", [None, 2])
def test_a_forest_votes(depth):
    rng = np.random.default_rng(0)
    features, target = records(rng, 0)
    model = RandomForestClassifier(5, max_depth=depth, random_state=0).fit(
        features, np.where(target > 1, "hi", "lo")
    )
    base, rows = from_forest(model), records(rng, 0)[0]
    assert len(base) == sum(tree.get_n_leaves() for tree in model.estimators_)
    assert predictions(base, rows) == model.predict(rows).tolist()


def test_a_forest_of_regressors_gives_each_trees_value():
    features, target = records(np.random.default_rng(0), 0)
    model = ExtraTreesRegressor(3, max_depth=3, random_state=0).fit(features, target)
    rows = Engine(from_forest(model)).infer(dict(zip(NAMES, features[0], strict=True))).rows
    assert np.mean([row["target"] for row in rows]) == pytest.approx(model.predict(features[:1])[0])


def test_refusals():
    fitted = DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    for arguments, cause in [
        ((DecisionTreeClassifier(),), "not been fitted"),
        ((RandomForestClassifier(),), "not a scikit-learn decision tree"),
        ((fitted, ["a", "b"]), "1 features, and 2 names"),
        ((fitted, ["target"]), "must all differ"),
    ]:
        with pytest.raises(InputError, match=cause):
            from_tree(*arguments)


def test_a_tree_fitted_on_one_hot_booleans_answers_the_same_table():
    table = pd.get_dummies(
        pd.DataFrame({"kg": [1, 5, 9, 9, 2], "colour": list("rgbrg"), "lid": list("yyyyy")})
    )
    tree = DecisionTreeClassifier(random_state=0).fit(table, list("abcab"))
    engine = Engine(from_tree(tree))
    for cases in (table, table.astype(str)):
        assert list(engine.infer_many(cases)["target"]) == list(tree.predict(table))
