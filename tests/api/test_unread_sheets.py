import openpyxl
import pytest

import kbstore

RULES = """
young: IF age < 25 THEN risk = high WITH tags = ("table:Risk")
dear: IF risk = high THEN premium = 900 WITH tags = ("table:Premium")
"""


@pytest.fixture
def exported(tmp_path):
    with kbstore.open(tmp_path / "rules.db") as store:
        kb = store.create("cars", kbstore.parse_base(RULES))
        kb.export(path := tmp_path / "cars.xlsx")
        yield kb, path, openpyxl.load_workbook(path)


@pytest.mark.parametrize(("state", "options"), [("hidden", {}), ("visible", {"sheet": "Risk"})])
def test_a_sheet_that_is_not_read_keeps_its_rules(exported, state, options):
    kb, path, book = exported
    book["Premium"].sheet_state = state
    book.save(path)
    with pytest.raises(kbstore.InputError, match="the sheet 'Premium' is hidden or left out"):
        kb.update(path, **options)
    assert [rule.key for rule in kb.rules()] == ["young", "dear"]


def test_a_deleted_sheet_loses_its_rules(exported):
    kb, path, book = exported
    del book["Premium"]
    book.save(path)
    kb.update(path)
    assert [rule.key for rule in kb.rules()] == ["young"]
