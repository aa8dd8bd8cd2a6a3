"""Each limit, with the value and the docstring of its constant."""

from pkgutil import resolve_name

from docs.generate.markdown import table
from docs.generate.source import docstring

SECTIONS = {
    "Every base": {
        "limits": "RULES CONDITIONS NAME_CHARACTERS VALUE_CHARACTERS NESTING",
    },
    "Files": {
        "limits": "FILE_BYTES LINE_CHARACTERS",
        "formats.files": "LINES",
        "formats.json.parsing": "ITEMS",
        "formats.sheets.sheet": "ROWS CELLS",
        "formats.sheets.writing": "CELL_CHARACTERS EXCEL_ROWS",
        "formats.sheets.archive": "PARTS ELEMENTS HELD_ELEMENTS",
        "formats.decision_table.books.finding": "TABLES",
        "formats.decision_table.refusals": "LONGEST",
        "formats.decision_table.sentences.clauses": "_LONGEST _ALTERNATIVES",
        "formats.xml": "MOST_ELEMENTS _LONGEST_ELEMENT _MOST_NAMES",
        "formats.dmn.model.types": "_MOST_PARTS",
        "formats.pmml.expansion": "STEPS STEPS_AN_ELEMENT",
        "formats.pmml.rule_sets": "_TIE_STEPS",
        "formats.gorules.reading.model": "NODES",
        "formats.gorules.zen.terms": "_NODES",
    },
    "Streams": {
        "formats.sheets.sheet": "COLUMNS",
        "formats.sheets.delimited": "ROW_CHARACTERS",
        "api.batches.summary": "KEPT_ROWS CONFUSION_PAIRS",
    },
    "Expressions": {
        "limits": "EXPRESSION_CHARACTERS EXPRESSION_DEPTH EXPRESSION_VARIABLES EXPRESSION_STEPS CALL_DEPTH "
        "COMPUTED_CHARACTERS PATTERN_CHARACTERS PATTERN_SECONDS",
    },
    "Cases": {"limits": "TESTS RECORDS CASE_CHARACTERS"},
    "The service": {"limits": "BODY_BYTES BATCH_CASES EXPLANATIONS REQUEST_SECONDS WORKERS"},
    "Analysis": {
        "analysis.measures": "MATRIX_LIMIT",
        "analysis.linkages.by_representatives": "LIMIT",
        "analysis.detectors.rock": "LIMIT",
        "analysis.detectors.categories": "CELLS",
        "cli.commands.checking": "_MOST_REGIONS",
    },
    "Stores": {"storage.database": "LOCK_WAIT_SECONDS"},
}


def page():
    yield "# Limits"
    yield (
        "Input past a limit is refused with a `LimitError` that names it, and nothing is changed, unless the limit "
        "says otherwise. [Batches](../batches.md) stream CSV, JSON Lines and Parquet with any number of rows."
    )
    for title, modules in SECTIONS.items():
        yield f"## {title}"
        paths = [f"kbstore.{module}.{name}" for module, names in modules.items() for name in names.split()]
        yield table(["Limit", "Meaning"], ((_value(path), docstring(path)) for path in paths))


def _value(path):
    value = resolve_name(":".join(path.rsplit(".", 1)))
    return f"{value:,} ({value / 2**20:g} MiB)" if path.endswith("BYTES") else f"{value:,}"
