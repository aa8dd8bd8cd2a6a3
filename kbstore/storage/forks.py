"""This module lets a store stay open across a fork.

SQLite notes in memory which locks its process holds, and a child inherits those notes but not the locks.
Even a new connection in the child then goes unprotected: the parent takes itself for the last user, and
deletes the log that holds the child's edits. Nor may the child close what it inherits. So a fork waits
until no SQLite connection is in use, and closes them all. Each process then connects again as it needs to.
"""

import os
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import dropwhile
from pathlib import Path
from typing import Protocol
from weakref import WeakKeyDictionary, WeakSet

from sqlalchemy import QueuePool

_WAIT_SECONDS = 60.0
_GIVE_WAY_SECONDS = 1.0


class ForkListener(Protocol):
    """Such an object holds something that a child cannot use, such as a socket or another thread's lock."""

    def after_fork(self) -> None:
        """This runs in the child, before anything else uses the object."""


class Forks:
    """This object knows what this process has open, and acts before and after each fork."""

    def __init__(self) -> None:
        self._process = os.getpid()
        self._changed = threading.Condition()
        self._waiting = 0
        self._busy: list[tuple[int, Path]] = []
        """For each block that delays a fork: its thread, and the file that it uses."""
        self._listeners: WeakSet[ForkListener] = WeakSet()
        self._pools: WeakKeyDictionary[QueuePool, Path] = WeakKeyDictionary()
        self._inherited: dict[QueuePool, Path] = {}
        """Pools whose file was open at a fork after all. Holding them keeps Python from closing them."""

    def notify(self, listener: ForkListener) -> None:
        """Have an object called in each child."""
        with self._changed:
            self._listeners.add(listener)

    def empty_first(self, pool: QueuePool, file: Path) -> None:
        """Have the connections to an SQLite file closed before each fork."""
        with self._changed:
            self._pools[pool] = file

    def is_inherited(self, file: Path) -> bool:
        """Say whether a connection to the file came through a fork, so that this process cannot lock it."""
        return file in self._inherited.values()

    def notice(self) -> None:
        """Catch up with a fork that was made in C, where Python's hooks need not run."""
        if self._process != os.getpid():
            self.in_child()

    @contextmanager
    def delayed(self, file: Path) -> Iterator[None]:
        """A fork in another thread waits for the end of this block, which uses the file."""
        self.notice()
        thread = threading.get_ident()
        with self._changed:
            if all(thread != other for other, _ in self._busy):
                # Only for a while, since this thread may hold a lock that a busy one waits for.
                self._changed.wait_for(lambda: not self._waiting, _GIVE_WAY_SECONDS)
            self._busy.append((thread, file))
        try:
            yield
        finally:
            with self._changed:
                self._busy.remove((thread, file))
                self._changed.notify_all()

    def before(self) -> None:
        """Wait until a fork is safe. No other thread starts on a file until the fork is over."""
        thread, deadline = threading.get_ident(), time.monotonic() + _WAIT_SECONDS
        self._changed.acquire()
        self._waiting += 1
        try:
            self._changed.wait_for(lambda: all(thread == other for other, _ in self._busy), _WAIT_SECONDS)
        finally:
            self._waiting -= 1
            for pool, file in self._pools.items():
                if not self.is_inherited(file):
                    pool.dispose()
        while _is_importing_elsewhere() and time.monotonic() < deadline:
            time.sleep(0.005)

    def in_parent(self) -> None:
        """Let the other threads go on."""
        self._changed.notify_all()
        self._changed.release()

    def in_child(self) -> None:
        """Replace the locks of the threads that are gone, and note the files that were still open."""
        self._process, self._changed, self._waiting = os.getpid(), threading.Condition(), 0
        in_use = {file for _, file in self._busy}
        self._inherited |= {p: file for p, file in self._pools.items() if file in in_use or p.checkedin()}
        self._busy = [block for block in self._busy if block[0] == threading.get_ident()]
        _unlock_cached_properties()
        for listener in list(self._listeners):
            listener.after_fork()


def _is_importing_elsewhere() -> bool:
    """Say whether kbstore is loading a library in another thread. A child would wait for that import for ever."""
    for thread, frame in sys._current_frames().items():
        packages = [
            str(each.f_globals.get("__name__")).split(".")[0] for each, _ in traceback.walk_stack(frame)
        ]
        outward = dropwhile(lambda package: package not in ("importlib", "_frozen_importlib"), packages)
        if thread != threading.get_ident() and "kbstore" in outward:
            return True
    return False


def _unlock_cached_properties() -> None:
    """In Python 3.11 each has one lock for all instances, which a thread that is now gone may hold."""
    modules = [module for name, module in sys.modules.items() if name.startswith("kbstore.")]
    classes = {value for module in modules for value in vars(module).values() if isinstance(value, type)}
    for member in (member for each in classes for member in vars(each).values()):
        if isinstance(member, cached_property):
            vars(member)["lock"] = threading.RLock()


forks = Forks()
if sys.platform != "win32":
    os.register_at_fork(before=forks.before, after_in_parent=forks.in_parent, after_in_child=forks.in_child)
