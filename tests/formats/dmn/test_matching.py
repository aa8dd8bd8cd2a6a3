"""A base from DMN answers as the standard says, by every route."""

import pandas as pd
import pytest

import kbstore
from kbstore.inference import Consultation
from tests.formats.dmn.models import cell, decision, load, model, output

FIRST = 'hitPolicy="FIRST"'
LISTED = decision("d", ["x"], ['"a" | 1'], [output(default="0")]).replace(
    "</input>", cell("inputValues", '"a", "b"') + "</input>"
)
RANKED = decision(
    "d", ["x"], ["> 0 | 5", "> 1 | 50", "> 2 | 60"], [output(values=">= 10, < 10")], 'hitPolicy="PRIORITY"'
)


def first(*rows):
    return decision("d", ["x"], rows, table=FIRST)


CASES = {
    "null": (first('not("a") | 1', "- | 2"), [(None, 1), ("a", 2), ("A", 1)]),
    "text": (
        first('"a" | 1', '"" | 2', "null | 3", "- | 4"),
        [("A", 4), (" a", 4), ("", 2), (None, 3), ("?", 4)],
    ),
    "types": (first("true | 1", '"true" | 2', "- | 3"), [(True, 1), ("true", 2), (False, 3)]),
    "blank": (first('"a" | ', "- | 2"), [("a", None), ("b", 2)]),
    "ranks": (RANKED, [(1, 5), (2, 50), (3, 50)]),
    "values": (LISTED, [("a", 1), ("b", 0), ("c", None), (None, 0)]),
    "unique": (decision("d", ["x"], ["> 0 | 1", "> 1 | 1"]), [(1, 1), (2, None)]),
    "empty": (decision("d", ["x"], []), [("a", None)]),
}


@pytest.mark.parametrize("ending", ["dmn", "rules", "json", "xlsx", "db"])
@pytest.mark.parametrize("name", CASES)
def test_every_route_gives_the_standards_answer(name, ending, tmp_path):
    table, cases = CASES[name]
    base, file = load(table), tmp_path / f"copy.{ending}"
    if ending == "db":
        with kbstore.open(file) as store:
            store.create("b", base)
        with kbstore.open(file) as store:
            engine = store.kb("b").engine()
    else:
        kbstore.write(base, file)
        engine = kbstore.Engine(kbstore.read(file))
    facts, expected = map(list, zip(*cases, strict=True))
    assert [engine.infer({"x": x}).decision("d") for x in facts] == expected
    assert [Consultation(engine, "d", [("x", x)]).result.decision("d") for x in facts] == expected
    answers = engine.infer_many(pd.DataFrame({"x": pd.Series(facts, dtype=object)}))
    assert [None if pd.isna(answer) else answer for answer in answers["d"]] == expected


def test_cells_of_a_file_get_their_types(tmp_path):
    (tmp_path / "cases.csv").write_text('x,n\ntrue,1\n"""true""",2\n,9\n')
    engine = kbstore.Engine(load(first("true | 1", '"true" | 2', "null | 3")))
    assert list(kbstore.answer_cases(engine, tmp_path / "cases.csv").answers["d"]) == [1, 2, 3]


def test_unused_facts_are_ignored_but_a_slip_is_not():
    engine = kbstore.Engine(load(decision("d", ["a.b", "income"], ["1 | - | 2"])))
    assert engine.infer({"a": {"b": 1, "c": 2}, "other": 3}).decision("d") == 2
    with pytest.raises(kbstore.KBStoreError, match="income"):
        engine.infer({"Income": 1})


def test_a_broken_cell_is_an_error_and_spoils_only_what_depends_on_it():
    base = load(first('"a" | 1', '"b | 2', "lookup(?) | 3"))
    assert kbstore.Engine(base).infer({"x": "a"}).decision("d") == 1
    assert kbstore.Engine(base).infer({"x": "b"}).status["d"] == "unsupported"
    broken = [i.rule.key for i in kbstore.check(base) if "invalid" in {reason.kind for reason in i.reasons}]
    assert broken == ["r2"]


def test_a_computed_default_holds_when_no_row_matches():
    engine = kbstore.Engine(load(decision("d", ["x"], ["1 | 5"], [output(default="x * 2")])))
    assert [engine.infer({"x": x}).decision("d") for x in (1, 4)] == [5, 8]


def test_a_table_may_have_the_name_of_its_input_and_repeat_an_id():
    base = load(decision("x", ["x"], ["1 | 5", "2 | 6"]).replace("<rule>", '<rule id="k">'))
    assert list(base.by_key) == ["k", "k-2"]
    assert kbstore.Engine(base).infer({"x": 2}).decision("x") == 6


@pytest.mark.parametrize(
    ("location", "is_read"), [("in.dmn", True), ("../out.dmn", False), ("link.dmn", False)]
)
def test_an_import_stays_inside_the_folder(location, is_read, tmp_path):
    (folder := tmp_path / "models").mkdir()
    for file in (folder / "in.dmn", tmp_path / "out.dmn"):
        file.write_bytes(model(decision("Risk", [], ["7"])))
    (folder / "link.dmn").symlink_to(tmp_path / "out.dmn")
    table = decision("d", ["m.Risk"], ["7 | 1"], requires=["Risk"]).replace('href="', 'href="urn:m')
    (folder / "a.dmn").write_bytes(
        model(f'<import name="m" namespace="urn:m" locationURI="{location}"/>', table)
    )
    assert ("m.Risk" in kbstore.read(folder / "a.dmn").outputs) is is_read


@pytest.mark.parametrize(("void", "other"), [("a", "z"), ("z", "a")])
def test_a_stray_value_voids_only_the_tables_that_test_it(tmp_path, void, other):
    (file := tmp_path / "two.rules").write_text(
        "ATTRIBUTE size SYMBOLIC EXACT VALUES (small, big)\n"
        f"one: IF size = small THEN {void} = 1\n"
        f"both: IF member = yes THEN {void} = 1 AND {other} = 2\n"
    )
    engine, case = kbstore.Engine(kbstore.read(file)), {"size": "huge", "member": "yes"}
    result = engine.infer(case)
    assert (result.values, result.fired, result.status[void]) == ({other: (2,)}, ("both",), "no rule")
    assert (result.rows_of(void), result.decision(void)) == ([], None)
    [row] = engine.infer_many(pd.DataFrame([case])).to_dict("records")
    assert row[other] == 2
    assert pd.isna(row[void])
