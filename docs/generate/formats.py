"""Each format, from the registry, and how it is read, from the docstrings of its readers."""

from dataclasses import fields

from docs.generate.markdown import table
from docs.generate.source import details, docstring
from kbstore.formats.format import ReadOptions
from kbstore.formats.registry import BUILT_IN, FORMATS

READERS = {
    "The columns of a table": ("decision_table", "layout roles ends titles"),
    "The rows of a table": ("decision_table", "blanks rows"),
    "The cells of a table": ("decision_table", "inputs phrases outputs periods patterns arithmetic"),
    "A column of conditions": ("decision_table.sentences", "clauses spelling"),
    "Several tables": ("decision_table.books", "stacks purposes joining options parting"),
    "How a table may be saved": ("sheets", "delimited numbers dates xlsx strikes"),
    "Exported tables": ("", "decision_table.writing sheets.guard"),
    "Cases and records": ("sheets", "records totals arff"),
    "Association rules": ("", "association"),
    "JSON": ("json", "shapes reading writing"),
    "DMN": ("dmn", "cells columns variables names decision model.boxes model.graph writing editing.rows editing.history"),
    "PMML": ("pmml", "expansion rule_sets trees fields schema"),
    "XML": ("", "xml"),
    "RSES": ("rses", "reading"),
}


def page():
    formats = {name: FORMATS[name] for name in BUILT_IN}
    yield "# File formats"
    yield (
        "This page says what each format keeps, and how its details are read. "
        "Begin with [Formats](../formats.md), [Tables](../tables.md) or [DMN](../dmn.md)."
    )
    yield table(
        ["`--format`", "Extensions", "Read", "Written", "What it is, keeps and loses"],
        (
            (f"`{name}`", _codes(one.extensions), _yes(one.read), _yes(one.write), _about(name))
            for name, one in formats.items()
        ),
    )
    yield "## Reading options"
    yield "An option that a format does not take is refused. In Python, `--header-row` is `header_row`."
    yield table(["Option", "Formats", "Meaning"], (_option(one.name, formats) for one in fields(ReadOptions)))
    for title, (package, modules) in READERS.items():
        yield f"## {title}"
        for module in modules.split():
            yield details(".".join(filter(None, ["kbstore.formats", package, module])))


def _about(name):
    return docstring(BUILT_IN[name].replace(":", "."))


def _option(name, formats):
    takers = [known for known, one in formats.items() if one.read and name in (*one.options, "policy")]
    return f"`--{name.replace('_', '-')}`", _codes(takers), docstring(f"kbstore.formats.format.ReadOptions.{name}")


def _codes(words):
    return ", ".join(f"`{word}`" for word in words)


def _yes(ability):
    return "Yes" if ability else "No"
