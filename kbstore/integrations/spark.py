"""This module answers the cases in a Spark dataframe. docs/batches.md shows it in use."""

from collections.abc import Collection, Iterable, Iterator
from datetime import date
from typing import Literal

from kbstore.api.batches.job import Job
from kbstore.errors import InputError
from kbstore.formats.chunks import Chunk
from kbstore.inference import Engine

try:
    from pyspark.sql import DataFrame
    from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema
    from pyspark.sql.types import StructField, StructType
except ImportError as error:
    raise InputError("this needs Spark; install it with: pip install 'kbstore[spark]'") from error

# This comes second, so that someone who has neither library is told of the extra that brings both.
from kbstore.inference.batch.arrow import frame_of, pa


def infer_many(
    engine: Engine,
    cases: DataFrame,
    goal: str | None = None,
    *,
    as_facts: bool | Collection[str] = False,
    now: date | None = None,
    errors: Literal["raise", "mark"] = "raise",
) -> DataFrame:
    """Return the cases with their answers beside them, to be computed later with this engine and one clock.

    The arguments are those of `Engine.infer_many`. The engine is sent as a broadcast variable, which Spark Connect
    does not offer.
    """
    if not isinstance(cases, DataFrame):
        raise InputError(f"cases must be a Spark DataFrame, not a {type(cases).__name__}")
    job = Job(engine, goal, as_facts, now, errors)
    none = job.answer(Chunk(frame_of(to_arrow_schema(cases.schema).empty_table())))
    given = [
        StructField(label, field.dataType, field.nullable, field.metadata)
        for field, label in zip(cases.schema.fields, none.header, strict=False)
    ]
    schema = StructType([*given, *from_arrow_schema(none.added().schema).fields])
    shared = cases.sparkSession.sparkContext.broadcast(job)

    def answered(batches: Iterable["pa.RecordBatch"]) -> Iterator["pa.RecordBatch"]:
        for batch in batches:
            table = pa.Table.from_batches([batch])
            yield from shared.value.answer(Chunk(frame_of(table))).beside(table).to_batches()

    return cases.mapInArrow(answered, schema)
