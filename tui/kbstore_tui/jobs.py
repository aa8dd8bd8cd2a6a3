"""This module keeps database work off the screen's thread.

Textual's own workers do not fit: leaving the app waits for a read that nobody wants any more, and cancels
a write that has not begun.
"""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from threading import Thread, local
from typing import Any, TypeVar

from textual.app import App
from textual.dom import DOMNode
from textual.screen import Screen

from kbstore import KBStoreError, StoreError
from kbstore_tui.widgets.dialogs import Confirm
from kbstore_tui.wording import sentence

T = TypeVar("T")
Action = Callable[[], T]
Done = Callable[[T], object]
Failed = Callable[[KBStoreError], object]
Slot = tuple[DOMNode, str]


_PATIENCE_SECONDS = 0.3
_LONG_SECONDS = 3
_thread = local()


class StoppedError(KBStoreError):
    """The user stopped the work. It is raised where the work next reports its progress."""


@dataclass(eq=False)
class Job:
    owner: DOMNode
    label: str
    action: Action[Any]
    done: Done[Any]
    failed: Failed
    started: float = field(default_factory=time.monotonic)
    stage: tuple[str, int, int] | None = None
    """This is the progress that it last reported."""
    stopped: bool = False


class Jobs:
    """Actions run in threads. Their `done` and `failed` run in the app, if the owner is still there."""

    def __init__(self, app: App[None], after_write: Callable[[bool], None]) -> None:
        self.writes: list[Job] = []
        self._app = app
        self._after_write = after_write
        self._writer = ThreadPoolExecutor(1)
        self._wanted: dict[Slot, Job] = {}
        self._running: set[Slot] = set()
        self._stalled: dict[Slot, StoreError] = {}
        self._closed: Future[bool | None] = Future()

    @property
    def busy(self) -> list[Job]:
        """Lists the work that a user may be waiting for, which a read for a page that they have left is not."""
        reads = (job for job in self._wanted.values() if _is_in_view(job.owner))
        return [job for job in (*self.writes, *reads) if job.label]

    @property
    def outage(self) -> StoreError | None:
        return next(iter(self._stalled.values()), None)

    @property
    def stage(self) -> tuple[str, int, int] | None:
        return next((job.stage for job in self.busy if job.stage), None)

    @property
    def waited_for(self) -> list[Job]:
        """Lists the work that has gone on for long enough to be shown."""
        return [job for job in self.busy if time.monotonic() - job.started > _PATIENCE_SECONDS]

    @property
    def can_be_stopped(self) -> bool:
        return any(map(self._is_stoppable, self.waited_for))

    def progress(self, stage: str, done: int, total: int) -> None:
        """An action calls this in its own thread."""
        _thread.job.stage = stage, done, total
        if _thread.job.stopped:
            raise StoppedError("it was stopped")

    def stop(self, owner: DOMNode | None = None) -> None:
        """Stops the long work of one owner, or of all. What has been saved by then stays saved."""
        for job in self.busy:
            job.stopped |= self._is_stoppable(job) and owner in (None, job.owner)
        for slot, job in list(self._wanted.items()):
            if job.stopped:  # Nobody need wait for a read to notice.
                del self._wanted[slot]
                self._deliver(job, StoppedError("it was stopped"))

    def read(
        self,
        owner: DOMNode,
        label: str,
        action: Action[T],
        done: Done[T],
        failed: Failed | None = None,
        *,
        part: object = "",
    ) -> None:
        """This replaces the owner's earlier read of that label and part, whose result is never shown."""
        slot = owner, f"{label}{part}"
        if slot in self._wanted:
            self._wanted[slot].stopped = True
        self._wanted[slot] = Job(owner, label, action, done, failed or self.show_error)
        self._start(slot)

    def forget(self, owner: DOMNode, label: str) -> None:
        self._wanted.pop((owner, label), None)

    def is_reading(self, owner: DOMNode, label: str) -> bool:
        return (owner, label) in self._wanted

    def is_writing(self, owner: DOMNode, label: str) -> bool:
        return any(job.owner is owner and job.label == label for job in self.writes)

    def retry(self) -> None:
        """Runs again the reads that found the database out of reach."""
        for slot in list(self._stalled):
            if slot in self._wanted:
                self._start(slot)
            else:
                del self._stalled[slot]

    def write(
        self, owner: DOMNode, label: str, action: Action[T], done: Done[T], failed: Failed | None = None
    ) -> None:
        """Writes happen one at a time, in the order in which they were asked for."""
        job = Job(owner, label, action, done, failed or self.show_error)
        self.writes.append(job)
        self._writer.submit(self._write, job)

    def show_error(self, error: KBStoreError) -> None:
        if isinstance(error, StoppedError):
            self._app.notify("Stopped.")
        else:
            self._app.notify(sentence(error), severity="error", timeout=12, markup=False)

    def close(self) -> None:
        """Waits until every write has finished."""
        self._closed.set_result(False)
        self._writer.shutdown()

    def _is_stoppable(self, job: Job) -> bool:
        """A write can stop only where it reports its progress. Any long read can simply be left."""
        is_long_read = job not in self.writes and time.monotonic() - job.started > _LONG_SECONDS
        return job.stage is not None or is_long_read

    def _start(self, slot: Slot) -> None:
        if slot not in self._running:
            self._running.add(slot)
            Thread(target=self._read, args=(slot, self._wanted[slot]), daemon=True).start()

    def _read(self, slot: Slot, job: Job) -> None:
        self._post(self._was_read, slot, job, _attempt(job))

    def _was_read(self, slot: Slot, job: Job, outcome: object) -> None:
        self._running.remove(slot)
        if self._wanted.get(slot) is not job:
            if slot in self._wanted:
                self._start(slot)
        elif isinstance(outcome, StoreError) and job.owner.is_attached:
            self._stalled[slot] = outcome
        else:
            del self._wanted[slot]
            self._stalled.pop(slot, None)
            self._deliver(job, outcome)

    def _write(self, job: Job) -> None:
        outcome = _attempt(job)
        while isinstance(outcome, StoreError) and self._wants_retry(job, outcome):
            outcome = _attempt(job)
        self._post(self._was_written, job, outcome)

    def _wants_retry(self, job: Job, error: StoreError) -> bool:
        answer: Future[bool | None] = Future()
        message = f"{job.label} did not work.\n{sentence(error)}"
        question = Confirm("Not saved yet", message, "Try again", "Give up", safe=True)
        self._post(self._app.push_screen, question, answer.set_result)
        wait([answer, self._closed], return_when=FIRST_COMPLETED)
        return answer.done() and bool(answer.result())

    def _was_written(self, job: Job, outcome: object) -> None:
        self.writes.remove(job)
        self._deliver(job, outcome)
        self._after_write(not isinstance(outcome, Exception))

    def _deliver(self, job: Job, outcome: object) -> None:
        if isinstance(outcome, KBStoreError):
            (job.failed if job.owner.is_attached else self.show_error)(outcome)
        elif isinstance(outcome, Exception):
            raise outcome
        elif job.owner.is_attached:
            job.done(outcome)

    def _post(self, callback: Callable[..., object], *arguments: object) -> None:
        def call() -> None:  # It returns nothing, or Textual would await what the callback returns.
            if not self._closed.done():
                callback(*arguments)

        if not self._closed.done():
            self._app.call_later(call)


def _is_in_view(owner: DOMNode) -> bool:
    return all(node.is_current for node in owner.ancestors_with_self if isinstance(node, Screen))


def _attempt(job: Job) -> object:
    _thread.job = job
    try:
        return job.action()
    except Exception as error:
        return error
