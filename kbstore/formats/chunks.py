"""A file of cases is read as a stream of chunks, so that its size does not matter."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from kbstore.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

CHUNK_CELLS = 2**18
_LEAST_ROWS = 200


class Fault(NamedTuple):
    """A fault is a cell or a line that cannot be read."""

    row: int
    column: str | None
    """This is None if the whole row is in doubt."""
    error: InputError


class Chunk(NamedTuple):
    frame: "pd.DataFrame"
    faults: Sequence[Fault] = ()
    table: Any = None
    """Cases from Parquet are here too, as the Arrow table that was read."""
    objects: Sequence[dict[str, Any]] | None = None
    """Cases from JSON Lines are here too, each with only the keys of its own line."""


@dataclass(frozen=True)
class Stream:
    columns: list[str]
    count: int
    chunks: Callable[[], Iterator[Chunk]]
    """Each call starts from the top and gives at least one chunk. Two must not be under way at once."""
    format: str = "csv"
    """Any table of text counts as `csv`, one of Python's values as `jsonl`, and one of Arrow's as `parquet`."""
    notes: tuple[str, ...] = ()
    file: str | None = None


def chunk_rows(columns: int) -> int:
    return max(_LEAST_ROWS, CHUNK_CELLS // max(columns, 4))
