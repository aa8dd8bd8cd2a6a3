"""This module finds which decisions an edit changes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from kbstore import inference
from kbstore.api.handle import Handle
from kbstore.api.sessions import clock_of
from kbstore.errors import InputError
from kbstore.inference import Engine, Status
from kbstore.rules import Value
from kbstore.rules.values import jsonable
from kbstore.storage.sessions import SessionRecord

if TYPE_CHECKING:
    import pandas as pd


class Decision(NamedTuple):
    """A decision is the values and the status that one attribute gets."""

    values: tuple[Value, ...] = ()
    status: str = Status.NO_RULE


@dataclass(frozen=True)
class SessionChange:
    """One attribute of a stored session is decided differently after a change."""

    session: int
    title: str
    attribute: str
    before: Decision
    after: Decision


@dataclass(frozen=True, eq=False)
class Impact:
    """These decisions differ between the revisions `old` and `new`. A proposed change has no `new` number."""

    old: int
    """This is the revision before the change."""
    new: int | None
    """This is the revision after it, or None if the change is not saved."""
    sessions: tuple[SessionChange, ...]
    """These answers of stored sessions change. Each has a `session`, an `attribute`, and its `before` and `after`."""
    sessions_checked: int
    cases: "pd.DataFrame | None" = None
    """There is a row for each case and attribute that changes, with its value and status before and after."""
    cases_checked: int = 0
    changed_cases: int = 0
    unmatched_columns: tuple[str, ...] = ()
    """These columns of the cases match no attribute."""

    def to_json(self) -> dict[str, Any]:
        sessions = [
            {**vars(c), "before": c.before._asdict(), "after": c.after._asdict()} for c in self.sessions
        ]
        cases = [] if self.cases is None else self.cases.rename_axis("case").reset_index().to_dict("records")
        return {**vars(self), "sessions": jsonable(sessions), "cases": jsonable(cases)}


def impact(
    handle: Handle,
    span: tuple[int, int | None],
    old: Engine,
    new: Engine,
    cases: "pd.DataFrame | None",
    records: Sequence[SessionRecord],
) -> Impact:
    is_timed = any(each.network.plan and each.network.plan.reads_clock for each in (old, new))
    clocks = {record.number: clock_of(handle, record) for record in records if is_timed}
    sessions = tuple(
        change
        for record in records
        for change in _changes(old, new, record, clocks.get(record.number) or record.started.astimezone())
    )
    if cases is None:
        return Impact(span[0], span[1], sessions, len(records))
    changed = inference.changed_decisions(old, new, cases)
    counts = len(cases), changed.attrs["changed_cases"], tuple(changed.attrs["unmatched_columns"])
    return Impact(span[0], span[1], sessions, len(records), changed, *counts)


def _changes(old: Engine, new: Engine, record: SessionRecord, now: datetime) -> Iterator[SessionChange]:
    before, after = _decisions(old, record, now), _decisions(new, record, now)
    for name in {**before, **after}:
        was, later = before.get(name, Decision()), after.get(name, Decision())
        # Lists and contexts cannot be put in a set.
        same = all(value in was.values and value in later.values for value in (*was.values, *later.values))
        if not (same and was.status == later.status) and (was.values or later.values):
            yield SessionChange(record.number, record.title, name, was, later)


def _decisions(engine: Engine, record: SessionRecord, now: datetime) -> dict[str, Decision]:
    """The session may come from a revision with other attributes."""
    base = engine.base
    try:
        facts = {name: value for name, value in record.answers if name in base.attributes}
        result = engine.infer(facts, now=now)
    except InputError:
        return dict.fromkeys(base.outputs, Decision(status="its facts no longer fit"))
    return {name: Decision(result.values.get(name, ()), status) for name, status in result.status.items()}
