"""A job answers all chunks of one table alike: with one engine, one clock and one set of columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from kbstore.errors import AN_ENGINE, InputError, require_type
from kbstore.formats.chunks import Chunk
from kbstore.inference import Engine, Evaluation
from kbstore.inference.batch.cases import Cases
from kbstore.inference.batch.faults import Faults, is_strict
from kbstore.inference.batch.frames import answer_frame, scope_of
from kbstore.inference.batch.scoring import Scorer
from kbstore.inference.expressions.plan import clock
from kbstore.progress import silent
from kbstore.rules import Kind

if TYPE_CHECKING:
    import pyarrow as pa


class Job:
    """A job pickles, so that it can go to the workers of a cluster."""

    def __init__(
        self,
        engine: Engine,
        goal: str | None = None,
        as_facts: bool | Collection[str] = (),
        now: date | None = None,
        errors: str = "mark",
    ) -> None:
        require_type(engine, Engine, AN_ENGINE)
        self.engine, self._goal, self._as_facts, self._now = engine, goal, as_facts, clock(now)
        self._strict = is_strict(errors)
        parts = engine.provenance._asdict() if engine.provenance else {}
        self.stamp = {f"kbstore_{part}": value for part, value in parts.items()}

    def answer(self, chunk: Chunk, *, scored: bool = False) -> "Answered":
        network, frame = self.engine.network.at(self._now), chunk.frame
        faults = Faults(frame.index, strict=self._strict)
        cases = Cases(network, frame, self._as_facts, faults)
        for row, column, error in chunk.faults:
            if column not in cases.unread:  # A column that only passes through may hold anything.
                faults.add(int(frame.index.searchsorted(row)), error)
        scope = scope_of(network, self._goal)
        scorer = Scorer(network, cases) if scored and cases.expected and not self._as_facts else None
        sweeps = scorer.sweeps(silent) if scorer else cases.sweeps(scope, silent)
        answers = answer_frame(network, cases, frame.index, scope, sweeps)
        statuses = [status for _, status in sorted(faults.statuses.items())]
        return Answered(self, chunk, answers, cases.given, statuses, scorer.evaluation() if scorer else None)


@dataclass(frozen=True, eq=False)
class Answered:
    """This is one chunk with its answers."""

    job: Job
    chunk: Chunk
    answers: pd.DataFrame
    given: Collection[str]
    faults: Sequence[str]
    evaluation: Evaluation | None

    @cached_property
    def header(self) -> list[str]:
        """The cases' columns come first, and one that has the name of an answer gets a suffix."""
        names, added = list(map(str, self.chunk.frame.columns)), [*self.answers.columns, *self.job.stamp]
        header, taken = [], {*names, *added}
        for name in names:
            label = name
            while name in added and label in taken:
                label += "_given" if name in self.given or name in self.job.stamp else "_expected"
            header.append(label)
        return [*header, *added]

    def columns(self) -> list[list[Any]]:
        """Return the cases, the answers and their provenance as plain values, with None for a gap."""
        cases, attributes = self.chunk.frame, self.job.engine.base.attributes
        columns = _plain_columns(cases)
        for position, name in enumerate(cases.columns):
            if name in attributes and attributes[name].kind is Kind.DATE:
                columns[position] = list(map(_as_date, columns[position]))
        return columns + self.added_columns()

    def added_columns(self) -> list[list[Any]]:
        """Return the columns that follow those of the cases."""
        return _plain_columns(self.answers) + [
            [value] * len(self.answers) for value in self.job.stamp.values()
        ]

    def beside(self, cases: "pa.Table") -> "pa.Table":
        """Return the cases as they are, with the answers and their provenance."""
        from kbstore.inference.batch.arrow import pa

        fields = [field.with_name(label) for field, label in zip(cases.schema, self.header, strict=False)]
        added = self.added()
        # What other programs noted about a column by its name would now be taken for the answer's.
        notes = cases.schema.metadata if [field.name for field in fields] == cases.column_names else None
        return pa.table([*cases.columns, *added.columns], schema=pa.schema([*fields, *added.schema], notes))

    def added(self) -> "pa.Table":
        """Return the answers and their provenance, in types that follow from the rules alone."""
        from kbstore.inference.batch.arrow import answer_fields, answer_table, pa

        fields = answer_fields(self.job.engine.network, self.answers.attrs["status_columns"], self.given)
        table = answer_table(self.answers, fields)
        for name, value in self.job.stamp.items():
            kind = pa.int64() if isinstance(value, int) else pa.string()
            table = table.append_column(name, pa.repeat(pa.scalar(value, kind), len(table)))
        return table


def _plain_columns(frame: pd.DataFrame) -> list[list[Any]]:
    cells = frame.astype(object).to_numpy(copy=True)
    cells[frame.isna().to_numpy(bool)] = None
    columns: list[list[Any]] = cells.T.tolist()
    return columns


def _as_date(cell: Any) -> Any:
    """A date among the cases is written back as a date, like one among the answers."""
    if isinstance(cell, datetime):
        return cell.date() if cell.time() == time() and not cell.tzinfo else cell
    try:
        return Kind.DATE.parse(cell, "") if cell and isinstance(cell, str) else cell
    except InputError:
        return cell
