"""Reads Weka's ARFF files as a header and rows.

Weka's ARFF is known by its `@relation` line. Sparse rows, weights and relational attributes are refused.
"""

import re
from collections.abc import Iterator

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.files import lines_of
from kbstore.formats.sheets.sheet import CELLS, NumberText, Row, RowLimit, Sheet

_START = re.compile(r"(?:\s++|%[^\r\n]*+)*+@relation[ \t]", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    r"""@attribute\s++('[^']*+'|"[^"]*+"|[^\s{]++)\s*+(?:(numeric|real|integer)\b|string\b|date\b|\{)""",
    re.IGNORECASE,
)


def is_arff(text: str) -> bool:
    return bool(_START.match(text))


def read_arff(text: str, note: str, limit: RowLimit) -> Sheet:
    """The header is the line `@data`, with the attributes' names as its cells."""
    import arff

    lines = _Lines(text)
    try:
        document = arff.load(iter(lines), return_type=arff.DENSE_GEN)
        rows = [Row(lines.number, [name.strip() for name, _ in document["attributes"]])]
        for record in document["data"]:
            typed = zip(record, lines.numeric, strict=True)
            rows.append(Row(lines.number, [_cell(value or "", numeric) for value, numeric in typed]))
            limit.require(len(rows))
            limits.require(len(rows) * len(record), CELLS, "cells in one table")
    except InputError:
        raise
    except arff.BadAttributeName as error:
        raise InputError("an earlier attribute has the same name", line=lines.number) from error
    except (arff.ArffException, ValueError) as error:
        cause = (
            "ARFF needs @relation, each @attribute, @data, and then rows with one value for each attribute"
        )
        raise InputError(f"{cause}; put a value with spaces in quotes", line=lines.number) from error
    return Sheet(rows, separator=",", notes=(note, "Read as ARFF."), names_columns=True)


def _cell(value: str, numeric: bool) -> str:
    return NumberText(value) if numeric and "." in value else value.strip()


class _Lines:
    """Declares every attribute as text to the library, which would cut 2.5 to an integer and refuse dates."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.number = 0
        """Of the line that the library took last."""
        self.numeric: list[bool] = []

    def __iter__(self) -> Iterator[str]:
        for line in lines_of(self._text):
            self.number += 1
            if line.startswith("{"):
                raise InputError("sparse ARFF is not read; save it as plain ARFF or CSV", line=self.number)
            if line[:9].lower() == "@relation":
                yield "@relation records"
            elif line[:10].lower() == "@attribute":
                yield self._as_text(line)
            else:
                yield line

    def _as_text(self, line: str) -> str:
        match = _ATTRIBUTE.match(line)
        if not match:
            cause = "an attribute needs a name, and then numeric, string, date or its {values}"
            raise InputError(cause, line=self.number)
        self.numeric.append(bool(match[2]))
        return f"@attribute {match[1]} string"
