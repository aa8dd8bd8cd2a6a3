import io
from datetime import date

import pytest
import xlwt
from odf import opendocument, style, table, text

from tests.formats.reading import parsed, refusal, texts, with_part

RULES = [
    "IF tier = gold AND day = 2027-03-01 THEN rate = 0.15",
    "IF tier = gold AND day = 2027-03-02 THEN rate = 0.2",
]


def xls(error=False):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Rates")
    for column, name in enumerate(("tier", "day", "rate")):
        sheet.write(0, column, name)
        sheet.write(3, column, "old", xlwt.easyxf("font: struck_out on"))
    sheet.write_merge(1, 2, 0, 0, "gold")
    for row, rate in (1, 0.15), (2, 0.2):
        sheet.write(row, 1, date(2027, 3, row), xlwt.easyxf(num_format_str="dd/mm/yyyy"))
        sheet.write(row, 2, rate, xlwt.easyxf(num_format_str="0%"))
    if error:
        sheet.row(4).set_cell_error(0, "#DIV/0!")
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(error=False):
    def cell(said, **settings):
        made = table.TableCell(**{"valuetype": "string"} | settings)
        made.addElement(text.P(text=said))
        return made

    def figures(day, rate):
        return cell("", valuetype="date", datevalue=day), cell("", valuetype="percentage", value=rate)

    book, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="Rates")
    struck = style.Style(name="struck", family="table-cell")
    struck.addElement(style.TextProperties(textlinethroughstyle="solid"))
    book.automaticstyles.addElement(struck)
    for cells in (
        map(cell, ("tier", "day", "rate")),
        (cell("gold", numberrowsspanned=2), *figures("2027-03-01", 0.15)),
        (table.CoveredTableCell(), *figures("2027-03-02", 0.2)),
        [cell("old", stylename="struck", numbercolumnsrepeated=3)],
        [cell("#DIV/0!")] * error,
    ):
        sheet.addElement(row := table.TableRow())
        for one in cells:
            row.addElement(one)
    book.spreadsheet.addElement(sheet)
    book.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize("make", [xls, ods])
def test_merges_dates_percentages_strikes_and_errors_count(make):
    name = make.__name__
    assert texts(parsed(name, make())) == RULES
    assert texts(parsed(name, make(), text=["rate"]))[0].endswith('"15%"')
    assert "cell A5: #DIV/0!" in refusal(name, make(error=True))
    assert "damaged" in refusal(name, make()[:700])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"<table:table-row>", b'<table:table-row table:number-rows-repeated="99999999">', "too many rows"),
        (b'columns-repeated="3"', b'columns-repeated="999999999"', "too many columns"),
        (b">gold<", b'>a<text:s text:c="999999999"/><', "too many characters"),
        (
            b"<office:document-content",
            b'<!DOCTYPE d [<!ENTITY e "x">]><office:document-content',
            "document type",
        ),
        (
            b"<table:covered-table-cell/>",
            b'<table:table-cell table:formula="of:=1"/>',
            "cell A3: its formula",
        ),
    ],
)
def test_an_ods_file_is_checked_before_it_is_spelt_out(old, new, message):
    assert message in refusal("ods", with_part(ods(), "content.xml", lambda xml: xml.replace(old, new)))
