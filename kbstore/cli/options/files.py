"""These options give what a file may leave unsaid about itself."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Any

import kbstore
from kbstore.cli.options import completion
from kbstore.cli.options.common import format_option
from kbstore.cli.options.declaring import flag, option, whole
from kbstore.cli.options.values import names
from kbstore.cli.output.lines import note
from kbstore.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

_FILE = "How a file is laid out"
_RULES = "What a file of rules means"
_HEADER = "A table with no header"


@dataclass
class _Layout:
    encoding: Annotated[
        str | None, option("--encoding", "NAME", "The encoding of text, such as cp1250.", _FILE)
    ] = None
    sheet: Annotated[
        list[str] | None,
        option(
            "--sheet", "SHEET", "A workbook's sheet, by name or number. Repeat it for more tables.", _FILE
        ),
    ] = None
    header_row: Annotated[
        int | None,
        whole("--header-row", "The number of the row that holds a table's header.", _FILE, least=1),
    ] = None
    separator: Annotated[
        str | None, option("--separator", "MARK", "What stands between cells, such as ; or |.", _FILE)
    ] = None
    decimal: Annotated[
        str | None, option("--decimal", "MARK", "The decimal mark, which is a point or a comma.", _FILE)
    ] = None
    dates: Annotated[
        str | None,
        option(
            "--dates",
            "ORDER",
            "The order of day, month and year: dmy, mdy or ymd. `text` leaves dates as text.",
            _FILE,
        ),
    ] = None


@dataclass
class RuleColumns:
    """These options say how a file's contents become rules."""

    outputs: Annotated[
        list[str] | None,
        option(
            "--outputs",
            "A,B",
            "A table's output columns. Default: those marked as such, or else the last.",
            _RULES,
        ),
    ] = None
    inputs: Annotated[
        list[str] | None, option("--inputs", "A,B", "Columns to test, whatever their names suggest.", _RULES)
    ] = None
    notes: Annotated[list[str] | None, option("--notes", "A,B", "Columns to keep as notes.", _RULES)] = None
    text: Annotated[
        list[str] | None, option("--text", "A,B", "Columns where each cell is one value, as written.", _RULES)
    ] = None
    lists: Annotated[
        list[str] | None, option("--lists", "A,B", "Columns where a comma always separates values.", _RULES)
    ] = None
    kinds: Annotated[
        list[str] | None,
        option("--kinds", "A=KIND", "The kinds of some columns, as in age=integer,zip=symbolic.", _RULES),
    ] = None
    policy: Annotated[
        str | None,
        option(
            "--policy",
            "POLICY",
            "What happens when several rules match a case, such as first, priority, vote or collect.",
            _RULES,
            autocompletion=completion.registered("rules.Policy"),
        ),
    ] = None
    format: Annotated[
        str | None, format_option("text, rses, json, csv, tsv, xlsx, xls, ods, dmn, pmml or gorules", _RULES)
    ] = None

    @property
    def options(self) -> dict[str, Any]:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        if len(given.get("sheet", ())) == 1:  # A plugin that reads one sheet gets its name as text.
            [given["sheet"]] = given["sheet"]
        lists = [name for name, value in given.items() if isinstance(value, list) and name != "sheet"]
        given |= {name: names(given[name]) for name in lists}  # A sheet's name may hold a comma.
        if "kinds" in given:
            for text in (text for text in given["kinds"] if "=" not in text):
                raise InputError(f"--kinds takes columns with their kinds, as in age=integer, not {text!r}")
            given["kinds"] = dict(pair.rpartition("=")[::2] for pair in given["kinds"])
        return given


@dataclass
class RuleFile(RuleColumns, _Layout):
    """These are the options of `kbstore.read`."""


@dataclass
class RecordFile(_Layout):
    """These are the options of `kbstore.read_table`."""

    columns: Annotated[
        list[str] | None,
        option("--columns", "A,B", "The names of its columns.", _HEADER),
    ] = None
    no_header: Annotated[bool, flag("--no-header", "Call the columns c1, c2, ...", _HEADER)] = False

    @property
    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = asdict(self) | {"columns": names(self.columns) or None}
        options["header"] = not options.pop("no_header")
        return options

    def read(self, path: str, expected: Iterable[str] = ()) -> "DataFrame":
        frame = kbstore.read_table(path, expected=expected, **self.options)
        note_reading(frame.attrs["file"], frame.attrs["notes"])
        return frame


def note_reading(file: str | None, notes: Iterable[str]) -> None:
    for remark in notes:
        if not remark.startswith("Read as UTF-8"):
            note(f"{file}: {remark}")
