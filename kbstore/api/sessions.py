"""Inference sessions are stored at each step, and can be resumed."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any

from kbstore import inference
from kbstore.api.handle import Handle
from kbstore.api.resolving import At
from kbstore.errors import NotFoundError
from kbstore.inference import Result
from kbstore.inference.provenance import Provenance
from kbstore.rules.values import check_text
from kbstore.storage import sessions
from kbstore.storage.database import Connection
from kbstore.storage.sessions import SessionRecord


class Session:
    """A session consults one revision of a base. Each step is stored, and later edits do not change it."""

    def __init__(self, handle: Handle, record: SessionRecord) -> None:
        self.record: SessionRecord = record
        """This is the session as it is stored."""
        engine, now = handle.engine(record.revision), clock_of(handle, record)
        assert engine.provenance
        self.provenance: Provenance = engine.provenance
        """These are the rules that it consults."""
        self.consultation = inference.Consultation(engine, record.goal, record.answers, now=now)
        self._handle = handle

    @property
    def number(self) -> int:
        """`kb.sessions.resume` takes this number."""
        return self.record.number

    @property
    def question(self) -> "inference.Question | None":
        """This is what to ask next; None once no unknown fact can change the answer."""
        return self.consultation.question

    @property
    def result(self) -> Result:
        """This is what follows from the answers so far."""
        return self.consultation.result

    def answer(self, attribute: str, value: Any) -> None:
        """Give any fact, asked or not. None says "don't know"."""
        self.amend({attribute: value})

    def retract(self, attribute: str) -> None:
        """Take back an answer. It raises `InputError` if none was given."""
        self.amend({}, [attribute])

    def amend(self, answers: Mapping[str, Any], retract: Iterable[str] = ()) -> None:
        """Take back some answers and give others, all or nothing."""
        with self._handle.write() as (connection, head):
            # It may be open elsewhere too, so the step is taken from what is stored.
            stored = _record(connection, head.id, self.number)
            before = self.consultation
            consultation = inference.Consultation(before.engine, stored.goal, stored.answers, now=before.now)
            for attribute in retract:
                consultation = consultation.retract(attribute)
            for attribute, value in answers.items():
                consultation = consultation.answer(attribute, value)
            sessions.save_answers(connection, head.id, self.number, consultation.answers)
            record = _record(connection, head.id, self.number)
        self.record, self.consultation = record, consultation


class Sessions:
    """These are the stored sessions of one base."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    def start(
        self,
        goal: str | None = None,
        facts: Mapping[str, Any] | None = None,
        title: str = "",
        *,
        at: At = None,
        now: date | None = None,
    ) -> Session:
        """Start a session `at` a revision, by default the newest. Without a goal, it asks about every conclusion.

        Its expressions read one clock for good: `now`, or else the moment at which it starts. `facts` are the
        answers that are known already, and `title` is a name by which to find it again.
        """
        check_text(title, "title")
        revision = self._handle.resolve(at).revision
        consultation = inference.Consultation(
            self._handle.engine(revision), goal, tuple((facts or {}).items()), now=now
        )
        columns = {"goal": consultation.goal, "title": title, "author": self._handle.author}
        with self._handle.write() as (connection, head):
            number = sessions.create(connection, head.id, consultation.answers, revision=revision, **columns)
            if consultation.now:
                sessions.save_clock(connection, head.id, number, consultation.now)
        return self.resume(number)

    def resume(self, number: int) -> Session:
        """Go on with a session, at the revision at which it began, or raise `NotFoundError`."""
        with self._handle.read() as (connection, head):
            record = _record(connection, head.id, number)
        return Session(self._handle, record)

    def list(self) -> list[SessionRecord]:
        """List the sessions, newest first."""
        with self._handle.read() as (connection, head):
            return sessions.read(connection, head.id)

    def delete(self, number: int) -> None:
        """Delete a session for good, or raise `NotFoundError`."""
        with self._handle.write() as (connection, head):
            sessions.delete(connection, head.id, _record(connection, head.id, number).number)


def clock_of(handle: Handle, record: SessionRecord) -> datetime | None:
    """Return a session's clock. It has one only if the expressions of its revision read it."""
    plan = handle.engine(record.revision).network.plan
    if not (plan and plan.reads_clock):
        return None
    with handle.read() as (connection, head):
        return sessions.clock(connection, head.id, record.number)


def _record(connection: Connection, base_id: int, number: int) -> SessionRecord:
    found = sessions.read(connection, base_id, number) if 0 < number < 2**31 else None
    if not found:
        raise NotFoundError(f"there is no session {number}", what="session")
    return found[0]
