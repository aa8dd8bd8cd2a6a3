"""This module answers a table of cases, scores the answers, and writes them beside their cases."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from kbstore import formats
from kbstore.errors import InputError
from kbstore.formats.files import FilePath, naming
from kbstore.inference import Engine, Evaluation, evaluate
from kbstore.inference.expressions.plan import clock
from kbstore.inference.provenance import Provenance
from kbstore.progress import Progress, silent
from kbstore.rules import Kind
from kbstore.rules.boxes import Typed, boxed
from kbstore.rules.values import jsonable, spell


@dataclass(frozen=True, eq=False)
class AnsweredCases:
    """These are the cases with their answers, both as one plain table and as `infer_many` gives them."""

    header: list[str]
    rows: list[tuple[Any, ...]]
    answers: pd.DataFrame
    evaluation: Evaluation | None
    """There is no evaluation unless the cases hold expected answers."""
    provenance: Provenance | None = None
    """Answers from a stored base end with a column for each of its parts."""

    @cached_property
    def statuses(self) -> dict[str, dict[str, int]]:
        """For each concluded attribute, this counts the cases that end in each status."""
        return {
            name: {
                str(status): int(n)
                for status, n in self.answers[column].value_counts(sort=False).items()
                if n
            }
            for name, column in self.answers.attrs["status_columns"].items()
        }

    def cells(self) -> list[list[Any]]:
        """Return the rows as a file holds them, with collected values side by side in one cell."""
        given = len(self.header) - len(self.answers.columns) - len(self.provenance or ())
        return [
            [_cell(c) if at >= given or isinstance(c, tuple | list | dict) else c for at, c in enumerate(row)]
            for row in self.rows
        ]

    def to_json(self) -> dict[str, Any]:
        noticed = {n: self.answers.attrs[n] for n in ("unmatched_columns", "absent_inputs", "unknown_values")}
        scores = self.evaluation and self.evaluation.to_json()
        summary = {
            "cases": len(self.rows),
            "statuses": self.statuses,
            **jsonable(noticed),
            "evaluation": scores,
        }
        return summary | (self.provenance._asdict() if self.provenance else {})


def answer_cases(
    engine: Engine,
    cases: FilePath | pd.DataFrame,
    output: FilePath | None = None,
    *,
    goal: str | None = None,
    as_facts: Collection[str] = (),
    now: date | None = None,
    progress: Progress = silent,
) -> AnsweredCases:
    """Answer each case, and write the table to `output` if one is given.

    A column named after a concluded attribute holds the expected answers, unless `as_facts` names it.
    """
    if not isinstance(cases, pd.DataFrame):
        cases = formats.read_table(cases, expected=engine.base.attributes)
    file = cases.attrs.get("file")
    if output:
        formats.require_table_file(output)
        if file and len({os.path.realpath(os.path.expanduser(path)) for path in (file, output)}) == 1:
            raise InputError("this is the file that is read; write to another", file=os.fspath(output))
    now, typed = clock(now), cases
    if file and engine.base.is_exact:  # A file's cells are all text, though not all are meant as text.
        typed = cases.map(lambda cell: Typed(cell) if isinstance(cell, str) else cell).astype(object)
    with naming(file):
        answers = engine.infer_many(typed, goal, as_facts=as_facts, now=now, progress=progress)
        scores = None if as_facts else evaluate(engine, typed, now=now, progress=progress)
    provenance = engine.provenance
    stamp = [f"kbstore_{part}" for part in Provenance._fields if provenance]
    header = _header(cases, [*answers.columns, *stamp], {*as_facts, *engine.network.assumed, *stamp})
    columns = [
        c.astype(object).where(c.notna(), None) for frame in (cases, answers) for _, c in frame.items()
    ]
    for position, name in enumerate(cases.columns):
        if name in engine.base.attributes and engine.base.attributes[name].kind is Kind.DATE:
            columns[position] = pd.Series(list(map(_as_date, columns[position])), dtype=object)
    rows = [(*row, *(provenance or ())) for row in zip(*columns, strict=True)]
    answered = AnsweredCases(
        header, rows, answers, scores if scores and scores.confusion else None, provenance
    )
    if output:
        progress("Writing the answers", 0, 1)
        formats.write_table(header, answered.cells(), output)
    return answered


def _cell(value: Any) -> Any:
    """A list, a context, a time or a duration is written as the text that reads back as it."""
    if isinstance(value, tuple):
        return "; ".join(spell(_cell(each)) if each is not None else "null" for each in value)
    if value is None or isinstance(value, str | Number | np.bool_) or type(value) is date:
        return value
    return str.__str__(boxed(value)) if isinstance(value, list | dict) else jsonable(value)


def _as_date(cell: Any) -> Any:
    """A date among the cases is written back as a date, like one among the answers."""
    try:
        return cell and Kind.DATE.parse(cell, "")
    except InputError:
        return cell


def _header(cases: pd.DataFrame, added: list[str], facts: set[str]) -> list[str]:
    """The cases' columns come first, and one that has the name of an answer gets a suffix."""
    header, taken = [], {*cases.columns, *added}
    for name in cases.columns:
        label = name
        while name in added and label in taken:
            label += "_given" if name in facts else "_expected"
        header.append(label)
    return [*header, *added]
