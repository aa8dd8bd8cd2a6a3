"""Models that public services run, and whether an export loads elsewhere."""

from xml.etree import ElementTree

import pytest
import xmlschema

import kbstore
from kbstore import example
from kbstore.formats.dmn import FORMAT
from tests.support import data_file


@pytest.fixture(scope="module")
def schema():
    file = data_file("tck/schemas/DMN13.xsd")
    return xmlschema.XMLSchema(str(file), base_url=str(file.parent), allow="sandbox")


def assert_loads_elsewhere(data, schema):
    root = ElementTree.fromstring(data)
    schema.validate(root)
    for tag in ("decision", "input", "output"):
        assert all(element.get("id") for element in root.findall(f".//{{*}}{tag}"))
    for node in (*root.findall("{*}decision"), *root.findall("{*}inputData")):
        assert node.find("{*}variable").get("name") == node.get("name")


@pytest.mark.parametrize("number", range(4, 210, 26))
def test_each_row_is_a_rule_and_comes_back(number, schema, tmp_path):
    file = sorted(data_file("real/current").rglob("*.dmn"))[number]
    base, ids = kbstore.read(file), [row.get("id") for row in ElementTree.parse(file).findall(".//{*}rule")]
    assert [rule.key for rule in base][: len(ids)] == ids
    for name in ("copy.dmn", "copy.rules"):
        kbstore.write(base, tmp_path / name)
        assert kbstore.read(tmp_path / name) == base
    assert_loads_elsewhere((tmp_path / "copy.dmn").read_bytes(), schema)


def test_the_example_loads_elsewhere(schema):
    assert_loads_elsewhere(FORMAT.write(kbstore.read(example.RULES)), schema)


def test_dates_integers_labels_and_expressions_come_back(schema, tmp_path):
    base = kbstore.parse_base("""
        ATTRIBUTE children INTEGER RANGE [0..20] REQUIRED
        ATTRIBUTE fee POLICY first
        IF signed >= 2026-01-01 AND {debt / income} > 0.4 AND {starts with(code, "SW")} THEN rate = {base * 1.2}
        IF children > 2 OR MISSING THEN desk = a WITH owner = Risk, source = "Policy 4.2", tags = (pricing, uk)
        IF TRUE THEN fee = {rate * 2} WITH note = "Twice the rate"
    """)
    assert "children" in kbstore.write(base, tmp_path / "a.dmn")[0]
    assert kbstore.read(tmp_path / "a.dmn") == base
    assert_loads_elsewhere((tmp_path / "a.dmn").read_bytes(), schema)
