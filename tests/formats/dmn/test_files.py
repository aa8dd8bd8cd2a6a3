"""Other people's DMN: the TCK's models with their expected results, and files from modellers."""

from xml.etree import ElementTree

import pytest

import kbstore
from tests.support import data_file

TCK = """0004-simpletable-U 0005-simpletable-A 0007-simpletable-P2 0010-multi-output-U 0108-first-hitpolicy
0109-ruleOrder-hitpolicy 0111-first-hitpolicy-singleoutputcol 0112-ruleOrder-hitpolicy-singleinoutcol
0114-min-collect-hitpolicy 0116-count-collect-hitpolicy 0119-multi-collect-hitpolicy"""


def value_of(node):
    value = node.find("{*}value")
    kind = value.get("{http://www.w3.org/2001/XMLSchema-instance}type").partition(":")[2]
    return {"string": str, "decimal": float, "double": float, "boolean": "true".__eq__}[kind](value.text)


def expected_rows(result):
    expected = result.find("{*}expected")
    return [
        {part.get("name"): value_of(part) for part in item.findall("{*}component")}
        or {result.get("name"): value_of(item)}
        for item in expected.findall("{*}list/{*}item") or [expected]
    ]


@pytest.mark.parametrize("through", [None, "copy.dmn", "copy.rules"])
@pytest.mark.parametrize("name", TCK.split())
def test_tck_cases_give_their_expected_rows(name, through, tmp_path):
    base = kbstore.read(data_file(f"dmn/tck-{name}.dmn"))
    if through:
        kbstore.write(base, tmp_path / through)
        copy = kbstore.read(tmp_path / through)
        assert copy == base
        base = copy
    assert_passes(name, kbstore.Engine(base))


def test_tck_cases_pass_through_a_store(store, tmp_path):
    for name in TCK.split():
        store.import_file(data_file(f"dmn/tck-{name}.dmn"), name=name).export(tmp_path / "copy.dmn")
        assert_passes(name, store.import_file(tmp_path / "copy.dmn", name=f"copy-{name}").engine())


def assert_passes(name, engine):
    cases = ElementTree.parse(data_file(f"dmn/tck-{name}-test-01.xml")).findall("{*}testCase")
    assert cases
    for case in cases:
        facts = {node.get("name"): value_of(node) for node in case.findall("{*}inputNode")}
        assert engine.infer(facts).rows == expected_rows(case.find("{*}resultNode"))


def test_the_dinner_chains_from_the_dish_to_the_beverages():
    base = kbstore.read(data_file("dmn/user-camunda-dinner.dmn"))
    result = kbstore.Engine(base).infer({"season": "Spring", "guestCount": 10, "guestsWithChildren": True})
    assert result["Dish"] == "Stew"
    assert [row["Beverages"] for row in result.rows] == ["Guiness", "Apple Juice", "Water"]
    assert set(base.inputs) == {"season", "guestCount", "guestsWithChildren"}
    assert base.rule("row-506282952-4").note == "Save money"


@pytest.mark.parametrize(("degrees", "level"), [(26.1, 1), (26, 2), (21, 3), (15, 4), (5.1, 4), (5, 5)])
def test_reversed_brackets_are_open_ends(degrees, level):
    engine = kbstore.Engine(kbstore.read(data_file("dmn/user-outfit.dmn")))
    assert engine.infer({"temperature": degrees})["Outfit"] == level


def test_some_decisions_can_be_chosen():
    path = data_file("dmn/user-discount.dmn")
    assert "allowance" in kbstore.read(path).outputs
    base = kbstore.read(path, outputs=["discount"])
    assert kbstore.Engine(base).infer({"age": 31, "gender": "MALE"})["discount"] == 2.3
    assert "'allowance'" in base.notes[0]
