"""Short ways for tests to read a file's content."""

import csv
import io
import zipfile

import openpyxl
import pytest

from kbstore.errors import InputError
from kbstore.formats import FORMATS, ReadOptions


def parsed(name, content, **options):
    data = content.encode() if isinstance(content, str) else content
    return FORMATS[name].read(data, ReadOptions(**options))


def texts(base):
    return [rule.text for rule in base]


def refusal(name, content, **options):
    with pytest.raises(InputError) as caught:
        parsed(name, content, **options)
    return str(caught.value)


def workbook(*rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_part(data, name, change):
    """The workbook with one part changed."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return file.getvalue()


def table(*rows, header=("in:region", "in:base", "out:d"), separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([header, *rows])
    return file.getvalue()
