"""This module reads and writes Parquet, whose columns keep their types."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

import pandas as pd

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.chunks import Chunk, Stream, chunk_rows
from kbstore.formats.sheets.sheet import COLUMNS
from kbstore.inference.batch.arrow import as_text, frame_of, pa, pq

_BUFFER_BYTES = 2**16


def stream_parquet(file: BinaryIO) -> Stream:
    with _undamaged():
        # By default a whole row group is read ahead, and a file may have only one.
        source = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    schema = source.schema_arrow
    limits.require(len(schema), COLUMNS, "columns in one table")
    for name in (name for name in schema.names if len(schema.get_all_field_indices(name)) > 1):
        raise InputError(f"two columns are named {name[:60]!r}; rename one")

    def chunks() -> Iterator[Chunk]:
        start = 1
        with _undamaged():
            for batch in source.iter_batches(chunk_rows(len(schema)), use_threads=False):
                yield _chunk(pa.Table.from_batches([batch]), start)
                start += len(batch)
        if start == 1:
            yield _chunk(schema.empty_table(), start)

    return Stream(schema.names, source.metadata.num_rows, chunks, "parquet")


def _chunk(table: "pa.Table", start: int) -> Chunk:
    return Chunk(frame_of(table, pd.RangeIndex(start, start + len(table), name="row")), table=table)


def write_tables(file: BinaryIO, tables: Iterable["pa.Table"]) -> None:
    """Write each table as a row group. All have the schema of the first."""
    writer = None
    with ExitStack() as stack:
        for table in tables:
            writer = writer or stack.enter_context(pq.ParquetWriter(file, table.schema))
            writer.write_table(table)


def schema_of(stream: Stream) -> list["pa.DataType"]:
    """Find one type for each column of cases that have none. A column of mixed values becomes text."""
    chunks = stream.chunks() if stream.format == "jsonl" else ()
    kinds = [pa.null() if chunks else pa.string()] * len(stream.columns)
    for chunk in chunks:
        kinds = [_joined(kind, cells) for kind, (_, cells) in zip(kinds, chunk.frame.items(), strict=True)]
    return [
        pa.string() if "struct<>" in str(kind) else kind for kind in kinds
    ]  # Parquet has no empty object.


def _joined(kind: "pa.DataType", cells: "pd.Series[Any]") -> "pa.DataType":
    try:
        schemas = [pa.schema({"": each}) for each in (kind, pa.array(cells, from_pandas=True).type)]
        joined = pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except (pa.ArrowException, OverflowError, TypeError, UnicodeError):
        return pa.string()
    return joined


def as_table(chunk: Chunk, kinds: list["pa.DataType"]) -> "pa.Table":
    if chunk.table is not None:
        return pa.table(chunk.table)
    columns = [_array(cells, kind) for (_, cells), kind in zip(chunk.frame.items(), kinds, strict=True)]
    return pa.table(columns, names=list(map(str, chunk.frame.columns)))


def _array(cells: "pd.Series[Any]", kind: "pa.DataType") -> "pa.Array":
    if kind == pa.string() and not isinstance(cells.dtype, pd.StringDtype):
        texts = map(as_text, cells.to_numpy(object, na_value=None))  # type: ignore[call-overload]
        return pa.array([text and text.encode(errors="backslashreplace") for text in texts], kind)
    try:
        return pa.array(cells, kind, from_pandas=True)
    except pa.ArrowException as error:
        raise InputError(
            f"the column {cells.name!r} does not fit one type: {str(error)[:100]}; "
            "write CSV or JSON Lines instead"
        ) from error


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is not Parquet, or it is damaged: {str(error)[:100]}") from error
