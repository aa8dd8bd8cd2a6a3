"""The preview of an import, and the options that correct it."""

import pytest

import kbstore


def preview(tmp_path, text, **options):
    (tmp_path / "table.csv").write_text(text)
    return kbstore.preview_import(tmp_path / "table.csv", rows=1, **options)


def told(found):
    return [(c.name, c.role, c.attributes, c.kind, c.cells) for c in found.columns]


def test_each_column_is_described_as_the_file_has_it(tmp_path):
    found = preview(tmp_path, "id,Min age,Max age,offer\na,1,17,youth\nb,18,99,full\n")
    assert told(found) == [
        ("id", "key", (), None, ("a",)),
        ("Min age", "input", ("age",), "numeric", ("1",)),
        ("Max age", "input", ("age",), "numeric", ("17",)),
        ("offer", "output", ("offer",), "symbolic", ("youth",)),
    ]
    assert found.columns[3].meanings == ("offer = youth",)
    found = preview(tmp_path, "Condition,Conclusion\na > 1 and b = x,c = 1\na <= 1,c = 2\n")
    assert [(c.role, c.attributes) for c in found.columns] == [("input", ("a", "b")), ("output", ("c",))]
    assert found.columns[0].meanings == ("a > 1 AND b = x",)


def test_a_refused_table_still_has_its_columns_and_options_settle_it(tmp_path):
    text = "zip,price,size\n10,5,2\n20,6,3\n"
    found = preview(tmp_path, text, outputs=["price"])
    assert found.base is None and "follows the outputs" in str(found.error)
    assert [column.role for column in found.columns] == [None, "output", None]
    found = preview(tmp_path, text, outputs=["price"], inputs=["size"], kinds={"ZIP": "symbolic"})
    assert [(c.role, c.kind) for c in found.columns] == [
        ("input", "symbolic"),
        ("output", "numeric"),
        ("input", "numeric"),
    ]


@pytest.mark.parametrize(
    ("kinds", "cause"), [({"a": "integer"}, "1.5"), ({"a": "whole"}, "integer"), ({"c": "date"}, "no input")]
)
def test_a_kind_that_does_not_fit_is_refused(tmp_path, kinds, cause):
    assert cause in str(preview(tmp_path, "a,b\n1.5,x\n2,y\n", kinds=kinds).error)
