"""This module reads Parquet, whose columns keep their types."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

import pandas as pd

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.chunks import Chunk, Stream, chunk_rows
from kbstore.formats.sheets.sheet import COLUMNS
from kbstore.inference.batch.arrow import frame_of, pa, pq

_BUFFER_BYTES = 2**16


def stream_parquet(file: BinaryIO) -> Stream:
    with _undamaged():
        # By default a whole row group is read ahead, and a file may have only one.
        source = pq.ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    schema = source.schema_arrow
    limits.require(len(schema), COLUMNS, "columns in one table")
    for name in (name for name in schema.names if len(schema.get_all_field_indices(name)) > 1):
        raise InputError(f"two columns are named {name[:60]!r}")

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


@contextmanager
def _undamaged() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is not Parquet, or it is damaged: {str(error)[:100]}") from error
