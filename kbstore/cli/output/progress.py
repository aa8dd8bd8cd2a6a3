"""This module shows that long work is under way."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from kbstore.cli.output.lines import console, is_terminal, safe
from kbstore.progress import Progress, listening, silent

_PATIENCE_SECONDS = 0.6


@contextmanager
def working(stage: str) -> Iterator[Progress]:
    """Show a bar on standard error, if that is a terminal. Quick work shows none, and none is left behind."""
    if not is_terminal(sys.stderr):
        yield silent
        return
    bar = _Bar(stage)
    bar.start()
    try:
        with listening(bar.report):
            yield bar.report
    finally:
        bar.finished.set()
        bar.join()


class _Bar(threading.Thread):
    def __init__(self, stage: str) -> None:
        super().__init__(daemon=True)
        self.finished = threading.Event()
        self._state = stage, 0, 1

    def report(self, stage: str, done: int, total: int) -> None:
        self._state = stage, done, total

    def run(self) -> None:
        if self.finished.wait(_PATIENCE_SECONDS):
            return
        from rich import progress

        with progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=console(sys.stderr),
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
        ) as bar:
            task = bar.add_task("", total=None, visible=False)
            while not self.finished.is_set():
                stage, done, total = self._state
                bar.tasks[0].total = total if total > 1 else None  # A stage of one step only pulses.
                bar.tasks[0].finished_time = None
                bar.update(
                    task, description=safe(stage, sys.stderr), completed=done, visible=True, refresh=True
                )
                self.finished.wait(0.15)
