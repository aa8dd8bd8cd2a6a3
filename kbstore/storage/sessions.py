"""A stored session is a revision, a goal and the answers in order, from which all else follows."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from kbstore.errors import InputError
from kbstore.rules.boxes import Boxed, boxed, unspelt
from kbstore.rules.values import jsonable
from kbstore.storage import rows
from kbstore.storage.schema import session_answers, session_clocks, sessions

Answer = tuple[str, Any]


@dataclass(frozen=True)
class SessionRecord:
    """A record is a session as it is stored."""

    number: int
    """This identifies the session in its base."""
    revision: int
    """It consults this revision."""
    goal: str | None
    """This is what it is to decide, or None for every conclusion."""
    title: str
    """This is the name that it was given, if any."""
    author: str
    """This is who started it."""
    started: datetime
    updated: datetime
    answers: tuple[Answer, ...]
    """Each pairs an attribute with its value, or with None for "don't know"."""


def create(connection: sa.Connection, base_id: int, answers: Sequence[Answer], **columns: Any) -> int:
    """Store a new session, and return its number. The caller holds the base's lock."""
    number, now = rows.next_number(connection, sessions, base_id), datetime.now(UTC)
    connection.execute(
        sessions.insert(), {"base_id": base_id, "number": number, "started": now, "updated": now, **columns}
    )
    save_answers(connection, base_id, number, answers)
    return number


def save_answers(connection: sa.Connection, base_id: int, number: int, answers: Sequence[Answer]) -> None:
    connection.execute(sessions.update().where(_one(base_id, number)).values(updated=datetime.now(UTC)))
    old = session_answers.c.base_id == base_id, session_answers.c.session == number
    connection.execute(session_answers.delete().where(*old))
    fresh = [
        (base_id, number, n, name, json.dumps(_stored(value)))
        for n, (name, value) in enumerate(answers, start=1)
    ]
    rows.insert(connection, session_answers, fresh)


def save_clock(connection: sa.Connection, base_id: int, number: int, now: datetime) -> None:
    """Store the moment as FEEL writes it, which keeps the name of its time zone."""
    rows.insert(connection, session_clocks, [(base_id, number, boxed(now)[:])])


def clock(connection: sa.Connection, base_id: int, number: int) -> datetime:
    mine = session_clocks.c.base_id == base_id, session_clocks.c.session == number
    moment: datetime = unspelt(
        connection.execute(sa.select(session_clocks.c.moment).where(*mine)).scalar_one()
    ).content
    return moment


def delete(connection: sa.Connection, base_id: int, number: int) -> None:
    connection.execute(sessions.delete().where(_one(base_id, number)))


def read(connection: sa.Connection, base_id: int, number: int | None = None) -> list[SessionRecord]:
    """Read one session, or all with the newest first."""
    chosen = sessions.c.base_id == base_id if number is None else _one(base_id, number)
    given = sa.select(*session_answers.c["session", "attribute", "value"]).join_from(
        session_answers, sessions
    )
    answers = defaultdict(list)
    for session, attribute, value in connection.execute(
        given.where(chosen).order_by(session_answers.c.ordinal)
    ):
        answers[session].append((attribute, _answer(value)))
    query = sa.select(*list(sessions.c)[1:]).where(chosen).order_by(sessions.c.number.desc())
    return [
        SessionRecord(**row._asdict(), answers=tuple(answers[row.number]))
        for row in connection.execute(query)
    ]


def _one(base_id: int, number: int) -> sa.ColumnElement[bool]:
    return sa.and_(sessions.c.base_id == base_id, sessions.c.number == number)


def _stored(value: Any) -> Any:
    """JSON would lose the types of the dates and durations in a box, so it is stored as the expression for it."""
    if isinstance(value, Boxed):
        if value.holds_function:
            raise InputError("a session cannot store a function as an answer; give a plain value")
        return {"feel": value[:]}
    return [_stored(each) for each in value] if isinstance(value, tuple) else jsonable(value)


def _answer(text: str) -> Any:
    value = json.loads(text, object_hook=lambda box: unspelt(box["feel"]))
    return tuple(value) if isinstance(value, list) else value
