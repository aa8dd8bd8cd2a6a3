"""Each format, from the registry, and how it is read, from the docstrings of its readers."""

from dataclasses import fields

from docs.generate.markdown import table
from docs.generate.source import details, docstring
from kbstore.formats.format import ReadOptions
from kbstore.formats.registry import BUILT_IN, FORMATS

READERS = {
    "Rule text": (
        "rules",
        "conditions attributes groups labels kinds.numeric kinds.date formulas sources guessing",
    ),
    "The columns of a table": ("formats.decision_table", "layout roles ends titles"),
    "The rows of a table": ("formats.decision_table", "blanks rows"),
    "The cells of a table": ("formats.decision_table", "inputs phrases outputs patterns arithmetic"),
    "Dates in a table": ("formats", "decision_table.periods sheets.dates"),
    "A column of conditions": ("formats.decision_table.sentences", "clauses spelling"),
    "Several tables": ("formats.decision_table.books", "stacks purposes joining options parting"),
    "How a table may be saved": ("formats.sheets", "delimited numbers xlsx strikes"),
    "Exported tables": ("formats", "decision_table.writing sheets.guard"),
    "Cases and records": ("formats.sheets", "records totals arff"),
    "Association rules": ("formats", "association"),
    "JSON": ("formats.json", "shapes reading writing"),
    "DMN": ("formats.dmn", "cells columns variables names decision model.tables model.boxes model.graph"),
    "Writing DMN": ("formats.dmn", "writing editing.rows editing.history"),
    "PMML": ("formats.pmml", "expansion rule_sets trees fields schema"),
    "XML": ("formats", "xml"),
    "Exports to other engines": ("formats", "engines.expressions truths"),
    "CLIPS": ("formats.clips", "runtime"),
    "GoRules": (
        "formats.gorules",
        "graph document reading.tables reading.flow reading.naming reading.assembly",
    ),
    "RSES": ("formats.rses", "reading"),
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
            yield details(f"kbstore.{package}.{module}")


def _about(name):
    return docstring(BUILT_IN[name].replace(":", "."))


def _option(name, formats):
    takers = [known for known, one in formats.items() if one.read and name in (*one.options, "policy")]
    return (
        f"`--{name.replace('_', '-')}`",
        _codes(takers),
        docstring(f"kbstore.formats.format.ReadOptions.{name}"),
    )


def _codes(words):
    return ", ".join(f"`{word}`" for word in words)


def _yes(ability):
    return "Yes" if ability else "No"
