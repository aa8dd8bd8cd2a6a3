import io

import openpyxl
import pytest

from kbstore.formats import FORMATS, read, write
from tests.formats.bases import random_base, random_rses_base, saved_by_excel, with_expressions
from tests.formats.reading import parsed
from tests.support import PUBLISHED, data_file

WHOLE = ["text", "json", "csv", "tsv", "xlsx"]


def drawn(seed):
    base = random_base(seed)
    return with_expressions(base, seed) if seed % 2 else base


@pytest.mark.parametrize("name", WHOLE)
def test_random_bases_come_back_equal(name):
    for seed in range(60 if name == "xlsx" else 300):
        base = drawn(seed)
        assert parsed(name, FORMATS[name].write(base)) == base, f"seed {seed}"


def test_random_bases_come_back_equal_through_rses():
    for seed in range(300):
        base = random_rses_base(seed)
        assert parsed("rses", FORMATS["rses"].write(base)) == base, f"seed {seed}"


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8-sig"), (";", "utf-8"), ("\t", "utf-16")])
def test_a_csv_export_survives_excel(separator, encoding):
    for seed in range(150):
        base = drawn(seed)
        saved = saved_by_excel(FORMATS["csv"].write(base), separator, encoding)
        assert parsed("csv", saved) == base, f"seed {seed}"


def test_a_workbook_has_no_formula_or_date_and_survives_sorting_and_saving():
    for seed in range(25):
        base = drawn(seed)
        book = openpyxl.load_workbook(io.BytesIO(FORMATS["xlsx"].write(base)))
        assert {cell.data_type for row in book.active.iter_rows() for cell in row} <= {"s", "n"}
        header, *rows = book.active.values
        book = openpyxl.Workbook()
        for row in [header, *reversed(rows)]:
            book.active.append(row)
        book.save(saved := io.BytesIO())
        back = parsed("xlsx", saved.getvalue())
        assert (back.rules[::-1], back.attributes) == (base.rules, base.attributes), f"seed {seed}"


@pytest.mark.parametrize("extension", ["rules", "rul", "json", "csv", "xlsx"])
@pytest.mark.parametrize(("name", "size"), PUBLISHED.items())
def test_the_published_bases_come_back_unchanged(name, size, extension, tmp_path):
    base = read(data_file(f"papers/{name}.rul"))
    assert len(base) == size
    assert write(base, tmp_path / f"out.{extension}") == ()
    assert read(tmp_path / f"out.{extension}") == base


def test_real_dmn_files_come_back_equal_through_a_workbook(tmp_path):
    files = sorted(data_file("real/faults.tsv").with_name("current").rglob("*.dmn"))
    bases = [read(file) for file in files[::8]]
    assert any(base.computed for base in bases)
    for file, base in zip(files[::8], bases, strict=True):
        write(base, tmp_path / "out.xlsx")
        assert read(tmp_path / "out.xlsx") == base, file.name
