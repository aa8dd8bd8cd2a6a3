"""This module answers the cases in a Dask dataframe. docs/batches.md shows it in use."""

from collections.abc import Collection
from datetime import date
from typing import Any, Literal

import pandas as pd

from kbstore.api.batches.job import Job
from kbstore.errors import InputError
from kbstore.formats.chunks import Chunk
from kbstore.inference import Engine

try:
    import dask.dataframe as dd
    from dask.delayed import delayed
except ImportError as error:
    raise InputError("this needs Dask; install it with: pip install 'kbstore[dask]'") from error


def infer_many(
    engine: Engine,
    cases: dd.DataFrame,
    goal: str | None = None,
    *,
    as_facts: bool | Collection[str] = False,
    now: date | None = None,
    errors: Literal["raise", "mark"] = "raise",
) -> dd.DataFrame:
    """Return the cases with their answers beside them, to be computed later with this engine and one clock.

    The arguments are those of `Engine.infer_many`. The engine is sent to each worker process once.
    """
    if not isinstance(cases, dd.DataFrame):
        raise InputError(f"cases must be a Dask DataFrame, not a {type(cases).__name__}")
    job = Job(engine, goal, as_facts, now, errors)
    # As a task of its own, the job is sent to each worker once, and not with each partition.
    shared: Any = delayed(job, traverse=False)
    meta = _answered(cases._meta, job)
    answered: dd.DataFrame = cases.map_partitions(_answered, shared, meta=meta)  # type: ignore[no-untyped-call]
    return answered


def _answered(cases: pd.DataFrame, job: Job) -> pd.DataFrame:
    part = job.answer(Chunk(cases))
    added = part.added().to_pandas(types_mapper=pd.ArrowDtype).set_axis(cases.index)
    return pd.concat([cases, added], axis="columns").set_axis(part.header, axis="columns")
