"""A base as decision tables, on both databases."""

from dataclasses import replace

import pytest

import kbstore
from kbstore import InputError, TableColumn, TableView
from tests.formats.bases import random_base, with_expressions

SHIPPING = """
ATTRIBUTE carrier POLICY first GROUP Shipping
ATTRIBUTE price POLICY first GROUP Shipping
big: IF weight > 100 AND zone = "far, far away" THEN carrier = ship AND price = 90
vat: IF zone = home THEN tax = 20
mid: IF weight > 9 AND weight <= 100 THEN carrier = van AND price = 15 WITH note = "Ask Élise"
low: IF weight <= 9 AND zone IN (home, near) THEN carrier = post AND price = 4
any: IF TRUE THEN carrier = van AND price = {weight * 2}
"""
WEIGHT, ZONE, PRICE = TableColumn("weight"), TableColumn("zone"), TableColumn("price", "output")


@pytest.fixture
def kb(store):
    return store.create("shipping", kbstore.parse_base(SHIPPING))


def keys(kb, view, *span):
    return [row.rule.key for row in kb.tables.page(view, *span).rows]


def test_each_group_of_outputs_is_a_table_with_the_columns_that_its_rows_use(kb):
    shipping, tax = kb.tables.list()
    assert (shipping.name, shipping.outputs, shipping.policy) == ("Shipping", ("carrier", "price"), "first")
    assert (kb.tables.of(), kb.tables.of("vat")) == (shipping, tax)
    assert [column.name for column in kb.tables.page(TableView(tax)).columns] == ["zone", "tax"]
    view = TableView(shipping)
    page = kb.tables.page(view)
    assert [[row.cells[c].text if c in row.cells else "" for c in page.columns] for row in page.rows] == [
        [">100", '"far, far away"', "ship", "90", ""],
        ["(9..100]", "", "van", "15", "Ask Élise"],
        ["<=9", '"home", "near"', "post", "4", ""],
        ["", "", "van", "{weight * 2}", ""],
    ]
    kb.remove("big")
    assert (keys(kb, view, 1, 1), kb.tables.count(view), kb.tables.count()) == (["low"], 3, 4)
    assert [kb.tables.index(view, key) for key in ("any", "vat", "big")] == [2, None, None]


def test_a_view_searches_filters_and_sorts_without_changing_the_rules(kb):
    view = TableView(kb.tables.of())
    assert keys(kb, replace(view, search="VAN élise")) == ["mid"]
    assert keys(kb, replace(view, search="carrier")) == []
    assert keys(kb, replace(view, where={ZONE: ""})) == ["mid", "any"]
    assert keys(kb, replace(view, sort=WEIGHT)) == ["low", "mid", "big", "any"]
    assert keys(kb, replace(view, sort=WEIGHT, descending=True)) == ["big", "mid", "low", "any"]
    assert [cell.text for cell in kb.tables.values(view, PRICE)] == ["4", "15", "90", "{weight * 2}"]
    assert kb.revision == 1


@pytest.mark.parametrize(
    ("cells", "text"),
    [
        ({WEIGHT: "1 to 50", ZONE: "-"}, "IF weight >= 1 AND weight <= 50 THEN carrier = post AND price = 4"),
        ({WEIGHT: "", ZONE: "not(home)", PRICE: ""}, "IF zone != home THEN carrier = post"),
    ],
)
def test_typed_cells_change_only_their_parts(kb, cells, text):
    assert kb.replace("low", kb.tables.rule(cells, kb.rule("low"))).text == text


@pytest.mark.parametrize("cells", [{WEIGHT: "heavy"}, {PRICE: "cheap"}, {ZONE: "not(a"}])
def test_a_slip_is_refused_by_its_column(kb, cells):
    with pytest.raises(InputError, match=f"^{next(iter(cells)).name}: ") as refusal:
        kb.tables.rule(cells, kb.rule("low"))
    assert "--" not in str(refusal.value)
    assert "A2" not in str(refusal.value)


@pytest.mark.parametrize("seed", range(4))
def test_each_row_is_read_back_as_its_rule(store, seed):
    kb = store.create("random", with_expressions(random_base(seed), seed), deferred=True)
    rows = kb.tables.page().rows
    assert [row.rule for row in rows] == kb.rules()
    for row in rows:
        typed = kb.tables.rule({column: cell.text for column, cell in row.cells.items()})
        assert set(kb.base().edited([replace(typed, key="typed")]).rule("typed").parts) == set(row.rule.parts)


def test_rules_are_placed_and_moved_and_that_is_undone(kb):
    with kb.edit() as edit:
        edit.add("new: IF weight > 500 THEN carrier = none", after="big")
        edit.move("any", before="big")
    assert keys(kb, TableView()) == ["any", "big", "new", "vat", "mid", "low"]
    kb.undo_revision(2)
    assert keys(kb, TableView()) == ["big", "vat", "mid", "low", "any"]
