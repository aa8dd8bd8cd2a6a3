"""GoRules models are read as bases that answer as zen-engine does."""

import json
import random
from collections import Counter

import pandas as pd
import pytest

import kbstore
from kbstore import Engine, InputError, LimitError, parse_base
from kbstore.formats.format import ReadOptions
from kbstore.formats.gorules import FORMAT
from kbstore.inference.consultation import Consultation
from kbstore.rules import base_text
from tests.formats.policies import policy
from tests.formats.zen_models import CASES, expression, expressions, model_of, random_model, table, unary
from tests.formats.zen_oracle import compare
from tests.support import data_file

FEES = model_of(
    table(["customer.tier", "total"], ["fees.rate"], [['"gold"', "> 100", "0.1"], ["", "[0..100]", "0.2"]]),
    expressions({"fees.total": "total * (fees.rate ?? 1)", "total": "total + $.fees.total"}),
)


def read(model):
    return FORMAT.read(json.dumps(model).encode(), ReadOptions())


def test_the_published_models():
    total, files = Counter(), sorted(data_file("gorules/aml.json").parent.glob("*.json"))
    for file in files:
        model, base = json.loads(file.read_text(encoding="utf-8")), kbstore.read(file)
        tables = [node["content"] for node in model["nodes"] if node["type"] == "decisionTableNode"]
        assert {row["_id"] for each in tables for row in each["rules"]} <= {rule.key for rule in base}
        counts, wrong = compare(
            model, parse_base(base_text(base)), [test["input"] for test in model["tests"]]
        )
        assert not wrong, file.name
        total += counts
    assert total["right"] > 0.9 * (total["right"] + total["unsupported"])


@pytest.mark.parametrize("seed", range(12))
def test_random_cells(seed):
    """A row that fails is skipped, so each table shows both the value of its cells and whether they fail."""
    rng, nodes = random.Random(seed), []
    for number in range(5):
        rows = [
            [unary(rng), "", "1"],
            ["", expression(rng, "truth"), "2"],
            ["", "", expression(rng)],
            ["", "", "4"],
        ]
        nodes.append(table([rng.choice("nstl"), ""], [f"out{number}"], rng.sample(rows[:3], 2) + rows[3:]))
    counts, wrong = compare(model := model_of(*nodes), read(model), CASES)
    assert not wrong
    assert counts["right"]


@pytest.mark.parametrize("seed", range(40))
def test_random_graphs(seed):
    model, cases = random_model(random.Random(seed))
    counts, wrong = compare(model, read(model), cases)
    assert not wrong
    assert not counts["unsupported"]


def test_rows_are_plain_rules_under_their_ids():
    assert (
        str(read(FEES).by_key["row0"])
        == 'row0: IF customer.tier = gold AND "given total" > 100 THEN fees.rate = 0.1'
    )


def test_a_stored_base_takes_nested_facts_and_ignores_the_rest(tmp_path):
    (file := tmp_path / "fees.json").write_text(json.dumps(FEES))
    kbstore.write(kbstore.read(file), tmp_path / "own.json")
    case = {"customer": {"tier": "gold", "name": "Ada"}, "total": 200, "totals": [1], "fees": {"total": 7}}
    with kbstore.open(tmp_path / "store.db") as store:
        engine = store.create("fees", kbstore.read(tmp_path / "own.json")).engine()
    result = engine.infer(case)
    assert (result.get("fees.total"), result.get("total"), result.get("totals")) == (20, 220, None)
    assert engine.infer(case | {"customer": {"tier": "Gold"}}).get("fees.rate") is None
    assert engine.infer({"customer.tier": "gold", "total": 200}).get("total") == 220
    cases = [case, {"total": 50}, {"total": "50"}, {"total": 500, "fees": {"rate": 2}}]
    assert list(engine.infer_many(pd.DataFrame(cases))["total"].fillna(0)) == [220, 60, 0, 1500]


def test_a_typed_answer_is_read_as_a_number():
    assert Consultation(Engine(read(FEES))).answer("given total", "50").result.get("total") == 60


def test_what_a_function_may_change_is_unsupported():
    function = {"type": "functionNode", "content": {"source": "export const handler = () => ({x: 2})"}}
    result = Engine(read(model_of(table(["a"], ["x"], [["", "1"]]), function))).infer({"a": 1})
    assert result.status["x"] == "unsupported"
    assert result.get("a") is None


@pytest.mark.parametrize(
    "text", ["rand(5)", "d(a).year()", "string(a * 1.5)", "1 +", "(" * 500, "1+" * 5000 + "1"], ids=range(6)
)
def test_what_has_no_exact_translation_is_opaque(text):
    result = Engine(read(model_of(expressions({"x": text, "y": "2"})))).infer({"a": 2})
    assert (result.status["x"], result["y"]) == ("unsupported", 2)


@pytest.mark.parametrize("seed", range(3))
def test_an_export_reads_back(seed):
    base, _ = policy(seed)
    assert (
        base_text(FORMAT.carried(base)) == base_text(read(json.loads(FORMAT.write(base)))) == base_text(base)
    )


def test_an_export_that_was_edited_is_read_from_its_nodes():
    model = json.loads(FORMAT.write(parse_base("IF a > 1 THEN x = 2\nIF x = 2 AND b = c THEN y = yes")))
    model["nodes"][1]["content"]["rules"][0]["in0"] = "> 5"
    counts, wrong = compare(model, base := read(model), [{"a": 3, "b": "c"}, {"a": 6, "b": "c"}])
    assert not wrong and not counts["unsupported"]
    assert Engine(base).infer({"a": 6, "b": "c"}).get("values.y") == ["yes"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"edges": [{"sourceId": "0", "targetId": "9"}]}, "names the node '9'"),
        ({"edges": [{"sourceId": "1", "targetId": "1"}]}, "circle"),
        ({"nodes": [1]}, "must be an object"),
        (model_of(table([], ["x"], [[1]])), "must be text"),
        (model_of(table([], ["x"], [["1"]], hitPolicy="all")), "first or collect"),
    ],
)
def test_faults_are_named(change, cause):
    with pytest.raises(InputError, match=cause):
        read(FEES | change)


@pytest.mark.parametrize("nodes", ["[" * 100_000, "[" + "{}," * 10_001 + "{}]}"], ids=["deep", "long"])
def test_limits(nodes):
    with pytest.raises(LimitError):
        FORMAT.read(('{"edges": [], "nodes": ' + nodes).encode(), ReadOptions())
