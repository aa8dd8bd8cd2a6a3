"""These options say how a file's columns become cases."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any

from kbstore.cli.options.common import Ignored, Now
from kbstore.cli.options.declaring import option
from kbstore.cli.options.files import RecordFile
from kbstore.cli.options.values import names, refuse


@dataclass
class CaseColumns:
    ignore: Ignored = None
    as_facts: Annotated[
        list[str] | None,
        option("--as-facts", "A,B", "Columns to take as facts, although the rules conclude them."),
    ] = None
    now: Now = None

    @property
    def options(self) -> dict[str, Any]:
        return {"ignore": names(self.ignore), "as_facts": names(self.as_facts), "now": self.now}


def case_source(path: str, reading: RecordFile, attributes: Iterable[str]) -> Any:
    """A table is read here, so that the user sees the notes on how it was read."""
    from kbstore.api.cases.files import is_json

    if not is_json(path):
        return reading.read(path, attributes)
    refuse("is for a table, and this file is JSON", **vars(reading))
    return path
