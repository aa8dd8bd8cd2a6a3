from random import Random

import numpy as np
import pytest

import kbstore
from kbstore.errors import LimitError
from kbstore.rules import base_text
from tests.formats.pmml import models
from tests.formats.pmml.models import compound, pmml, rule_set, simple
from tests.formats.reading import parsed, refusal, texts
from tests.support import data_file

SMALL = simple("x", "lessThan", 2)
LEAF = '<Node score="a"><True/></Node>'
TREE = pmml("TreeModel", LEAF)


def rule(predicate, score="a", more=""):
    return f'<SimpleRule score="{score}" {more}>{predicate}</SimpleRule>'


def answer(base, **facts):
    return kbstore.Engine(base).infer(facts).get(base.outputs[0])


@pytest.mark.parametrize(
    ("make", "ways"), [(models.random_tree, 16), (models.random_tree, 1), (models.random_rule_set, 1)]
)
def test_random_models_answer_as_a_direct_scorer_does(make, ways, monkeypatch):
    monkeypatch.setattr("kbstore.formats.pmml.trees.MOST_WAYS", ways)
    for seed in range(60):
        random = Random(seed)
        model = make(random)
        base = parsed("pmml", model)
        engine, score = kbstore.Engine(base), models.Scorer(model)
        for _ in range(40):
            case = models.random_case(random, model)
            result = engine.infer(case)
            assert result.get("y") == score(case) and not result.conflicts, (seed, case)
            answering = [key for key in result.fired if not key.startswith("node-")]
            assert make is models.random_rule_set or len(answering) < 2
        assert kbstore.parse_base(base_text(base)) == base


@pytest.mark.parametrize(("policy", "drug"), [(None, "drugA"), ("priority", "drugB"), ("first", "drugB")])
def test_the_rule_set_of_the_specification(policy, drug):
    base = kbstore.read(data_file("pmml/dmg-ruleset-simple.xml"), policy=policy)
    assert [one.key for one in base] == ["RULE1", "RULE2", "RULE3"]
    assert answer(base, BP="HIGH", K=0.0621, Age=36, Na=0.5023) == drug
    assert answer(base, BP="LOW") == "drugY"


def test_the_tree_of_the_specification():
    base = kbstore.read(data_file("pmml/dmg-tree-golf.xml"))
    assert answer(base, temperature=75, humidity=55, windy="false", outlook="overcast") == "may play"
    assert answer(base, temperature=75, humidity=85, outlook="rain") is None
    assert len(base) == 5


def test_a_tree_keeps_ids_counts_and_its_answers_for_missing_facts():
    base = kbstore.read(data_file("pmml/knime-tree-iris.xml"))
    assert {one.key: one.support for one in base} == {"1": 50, "3": 54, "10": 46, "0": None}
    assert base.rule("0").text.startswith("IF petal_width IS MISSING THEN class = Iris-setosa")
    assert base.attributes["petal_width"].range_text == "[0.1..2.5]"


def test_alternatives_on_one_field_stay_one_rule_and_others_never_count_twice():
    one = rule(compound("or", SMALL, simple("x", "isMissing")), more='id="one"')
    two = rule(compound("or", simple("n", "equal", 1), simple("flag", "equal", True)), more='id="two"')
    assert list(map(str, parsed("pmml", rule_set(one + two)))) == [
        "one: IF x < 2 OR MISSING THEN y = a",
        "two: IF n = 1 THEN y = a",
        '"two#2": IF n != 1 OR MISSING AND flag = true THEN y = a',
    ]


def test_a_rule_that_cannot_fire_is_kept_or_named():
    torn = rule(compound("and", simple("n", "lessThan", 1), simple("n", "greaterThan", 3)))
    base = parsed("pmml", rule_set(f"{torn}\n{rule('<False/>')}"))
    assert [reason.kind for item in kbstore.check(base) for reason in item.reasons][:1] == ["unsatisfiable"]
    assert len(base) == 1 and "No case reaches" in base.notes[-1]


@pytest.mark.parametrize("sign", models.COMPARISONS)
@pytest.mark.parametrize("threshold", [1.649999976158142, 1.65, 0.800000011920929, 0.8])
@pytest.mark.parametrize("field", ["x", "double(x)"])
def test_a_float_is_compared_in_32_bits(sign, threshold, field):
    fields = '<DataField name="x" dataType="float"/><DataField name="y" dataType="string"/>'
    cast = '<DerivedField name="double(x)" dataType="double"><FieldRef field="x"/></DerivedField>'
    tree = f'<Node score="a">{simple(field, sign, threshold)}</Node>'
    body = f"<LocalTransformations>{cast}</LocalTransformations>{tree}"
    base = parsed("pmml", pmml("TreeModel", body, fields=fields))
    limit = float(np.float32(threshold)) if field == "x" else threshold
    for x in (0.7999999, 0.8, 0.8000001, 1.6499999, 1.65, 1.6500001):
        fired = bool(base.rules) and answer(base, x=x) == "a"
        assert fired == models.COMPARISONS[sign](float(np.float32(x)), limit)


def test_dates_are_compared_and_whole_numbers_have_no_fractions():
    fields = "".join(
        f'<DataField name="{name}" dataType="{kind}"/>'
        for name, kind in {"day": "date", "n": "integer", "y": "string"}.items()
    )
    late = rule(compound("and", simple("day", "greaterThan", "2026-01-31"), simple("n", "notEqual", 0.5)))
    base = parsed("pmml", rule_set(late + rule(simple("n", "lessThan", 1.5), "b"), fields=fields))
    cases = [("2026-02-01", 1), ("2026-01-31", 1), ("2026-01-31", 2)]
    assert [answer(base, day=day, n=n) for day, n in cases] == ["a", "b", None]


def test_a_leaf_without_a_score_gives_its_commonest_class():
    counts = '<ScoreDistribution value="a" recordCount="1"/><ScoreDistribution value="b" recordCount="3"/>'
    base = parsed("pmml", pmml("TreeModel", f"<Node><True/>{counts}</Node>"))
    assert texts(base) == ["IF TRUE THEN y = b WITH confidence = 0.75"]


def test_a_regression_gives_numbers_and_its_default():
    fields = '<DataField name="x" dataType="double"/><DataField name="y" dataType="integer"/>'
    targets = '<Targets><Target field="y"><TargetValue defaultValue="7"/></Target></Targets>'
    body = f'{targets}<Node score="2.5">{SMALL}</Node>'
    base = parsed("pmml", pmml("TreeModel", body, 'functionName="regression"', fields=fields))
    assert (answer(base, x=1), answer(base, x=3)) == (2.5, 7)


def test_a_field_that_must_be_given_withholds_even_the_default():
    needed = {"n": 'missingValueTreatment="returnInvalid"'}
    model = rule_set(rule(simple("n", "equal", 1)), settings='defaultScore="b"', treatments=needed)
    base = parsed("pmml", model)
    assert (answer(base, n=2), answer(base)) == ("b", None)


@pytest.mark.parametrize(
    "namespace", ["", 'xmlns="http://www.dmg.org/PMML-3_0"', 'xmlns="https://www.dmg.org/PMML-4_4"']
)
@pytest.mark.parametrize(
    ("name", "encoding"), [("m.pmml", "utf-8"), ("m.xml", "utf-8-sig"), ("m.xml", "utf-16")]
)
def test_any_version_is_recognised(tmp_path, namespace, name, encoding):
    model = "<!-- a <model> -->" + TREE.replace('xmlns="http://www.dmg.org/PMML-4_4"', namespace)
    (tmp_path / name).write_text(model, encoding=encoding)
    assert texts(kbstore.read(tmp_path / name)) == ["IF TRUE THEN y = a"]


DERIVED = '<LocalTransformations><DerivedField name="z"><Apply function="ln"/></DerivedField></LocalTransformations>'
SHORT = '<SimpleSetPredicate field="n" booleanOperator="isIn"><Array n="3">1 2</Array></SimpleSetPredicate>'


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (pmml("TreeModel", LEAF, 'missingValueStrategy="weightedConfidence"'), "'weightedConfidence'"),
        (pmml("TreeModel", LEAF, 'missingValueStrategy="aggregateNodes"'), "'aggregateNodes'"),
        (pmml("TreeModel", LEAF, 'isScorable="false"'), "isScorable"),
        (pmml("MiningModel", ""), "line 14: kbstore does not read the PMML model <MiningModel>"),
        (TREE.replace("</PMML>", "<TreeModel/></PMML>"), "several models"),
        (
            pmml("TreeModel", f'{DERIVED}<Node score="a">{simple("z", "equal", 1)}</Node>'),
            "fields, such as 'z'",
        ),
        (pmml("TreeModel", f'<Targets><Target rescaleFactor="2"/></Targets>{LEAF}'), "rescaleFactor"),
        (pmml("TreeModel", "<Node><True/><Regression/></Node>"), "<Regression>"),
        (pmml("TreeModel", '<Node score="a"/>'), "needs one predicate"),
        (rule_set(rule(SMALL), "bestGuess"), "criterion 'bestGuess'"),
        (rule_set(rule(SMALL)).replace('"double"', '"timeSeconds"'), "dataType 'timeSeconds'"),
        (rule_set(rule(simple("sise", "equal", 1))), "did you mean 'size'"),
        (rule_set(rule(simple("x", "equal", "one"))), "one is not a number"),
        (rule_set(rule(simple("flag", "lessThan", True))), "it is no number"),
        (rule_set(rule(SHORT)), "states 3 values, and has 2"),
        ('<!DOCTYPE PMML [<!ENTITY e "x">]>' + TREE, "entities"),
        (pmml("TreeModel", "<Node><True/>" * 101 + "</Node>" * 101), "too many levels of XML"),
    ],
    ids=lambda value: "" if len(value) > 70 else value,
)
def test_what_is_not_read_is_refused_by_name(model, message):
    assert message in refusal("pmml", model)


def test_expansion_is_bounded(monkeypatch):
    monkeypatch.setattr("kbstore.formats.pmml.expansion.STEPS", 1000)
    names = [f"f{n}" for n in range(40)]
    fields = "".join(f'<DataField name="{name}" dataType="string"/>' for name in (*names, "y"))
    parity = compound("xor", *(simple(name, "equal", "a") for name in names))
    with pytest.raises(LimitError, match="expand into too many rules"):
        parsed("pmml", rule_set(rule(parity), fields=fields))
