"""This module answers a table of cases, scores the answers, and writes them beside their cases."""

import os
import sys
from collections import deque
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack, nullcontext
from datetime import date
from io import IOBase
from typing import Any, BinaryIO, cast

from kbstore import formats, inference
from kbstore.api.batches.job import Answered, Job
from kbstore.api.batches.outputs import writer_for
from kbstore.api.batches.summary import AnsweredCases
from kbstore.errors import AN_ENGINE, InputError, refuse_file_options, require_options, require_type
from kbstore.formats.chunks import Chunk, Stream
from kbstore.formats.files import FilePath, naming
from kbstore.formats.sheets.layout import LAYOUT_OPTIONS, Layout
from kbstore.formats.streams.opening import PIPE, open_cases
from kbstore.inference import Engine, Evaluation
from kbstore.inference.batch.cases import as_frame
from kbstore.inference.engine import Table
from kbstore.progress import Progress, silent
from kbstore.saving import replacing


def answer_cases(
    engine: Engine,
    cases: FilePath | Table,
    output: FilePath | BinaryIO | IOBase | None = None,
    *,
    output_format: str | None = None,
    goal: str | None = None,
    as_facts: Collection[str] = (),
    now: date | None = None,
    keep_all: bool | None = None,
    progress: Progress = silent,
    **options: Any,
) -> AnsweredCases:
    """Answer each case, a chunk at a time, and write the table to `output` if one is given.

    A column named after a concluded attribute holds the expected answers, unless `as_facts` names it. A row with a
    bad cell gets no decision, and counts among the `bad_rows`. `-` stands for standard input or output. Past
    100,000, the rows are kept only with `keep_all`, or by default if there is no output. The other options are
    those of `read_table`. `output_format` is `csv`, `tsv`, `jsonl` or `parquet`, for an output that has no name.

    JSON Lines may nest, and may put the facts and expected answers under `facts` and `expected`. In the answers,
    dates and times are ISO text, bytes are hexadecimal, and NaN is null. Parquet's columns pass through unchanged,
    and a struct holds nested facts. Written to Parquet, the columns of CSV are text, and a JSON key gets the type
    that all its values fit, or else text.
    """
    path = output if isinstance(output, str | os.PathLike) and output != PIPE else None
    write = writer_for(path, output_format)
    with ExitStack() as stack:
        stream = stack.enter_context(_opened(engine, cases, options, progress))
        paths = [os.path.realpath(os.path.expanduser(each)) for each in (stream.file, path) if each]
        if len(paths) > len(set(paths)):
            raise InputError("this is the file that is read; write to another", file=str(path))
        job = Job(engine, goal, as_facts, now)
        summary = AnsweredCases(
            stream, engine.provenance, keep_all=not output if keep_all is None else keep_all
        )
        parts = _answered(job, stream, summary, progress)
        if path:
            with replacing(path) as file, naming(path):
                write(file, stream, parts)
        elif output:
            write(cast(BinaryIO, sys.stdout.buffer if output == PIPE else output), stream, parts)
        else:
            deque(parts, maxlen=0)
    return summary


def evaluate(
    engine: Engine,
    cases: FilePath | Table,
    *,
    now: date | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Evaluation:
    """Score an engine on a table, or on a file that `read_table` reads with these options."""
    require_type(engine, Engine, AN_ENGINE)
    _check_options(cases, options)
    if isinstance(cases, str | os.PathLike):
        cases = formats.read_table(cases, expected=engine.base.attributes, **options)
    frame = as_frame(cases)
    with naming(frame.attrs.get("file")):
        return inference.evaluate(engine, frame, now=now, progress=progress)


def _check_options(cases: FilePath | Table, options: dict[str, Any]) -> None:
    if isinstance(cases, str | os.PathLike):
        require_options(options, LAYOUT_OPTIONS)
    else:
        refuse_file_options(options)


def _opened(
    engine: Engine, cases: FilePath | Table, options: dict[str, Any], progress: Progress
) -> AbstractContextManager[Stream]:
    _check_options(cases, options)
    if isinstance(cases, str | os.PathLike):
        return open_cases(cases, Layout(expected=engine.base.attributes, **options), progress)
    frame = as_frame(cases)
    chunk = Chunk(frame, table=None if frame is cases else cases)
    form = "parquet" if frame is not cases else "csv" if frame.attrs.get("is_text") else "jsonl"
    columns = list(map(str, frame.columns))
    return nullcontext(Stream(columns, len(frame), lambda: iter([chunk]), form, file=frame.attrs.get("file")))


def _answered(job: Job, stream: Stream, summary: AnsweredCases, progress: Progress) -> Iterator[Answered]:
    with naming(stream.file):
        for chunk in stream.chunks():
            part = job.answer(chunk, scored=True)
            summary.add(part)
            yield part
            progress("Answering the cases", summary.count, stream.count)
