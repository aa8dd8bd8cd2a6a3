"""How long work tells its caller where it is."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
_STEP = 5_000

Progress = Callable[[str, int, int], None]
"""Long work calls this with the name of its stage, the steps done and the steps in all."""


def silent(stage: str, done: int, total: int) -> None:
    """The default: tell nobody."""


def counting(progress: Progress, stage: str, total: int) -> Callable[[int], None]:
    """Begin a stage, and return a function to call with each number of further steps. It reports each hundredth."""
    done = due = 0

    def advance(steps: int) -> None:
        nonlocal done, due
        done += steps
        if done >= due:
            due = min(done + total // 100, total)
            progress(stage, done, total)

    progress(stage, 0, total)
    return advance


_listener: ContextVar[Progress] = ContextVar("listener", default=silent)


@contextmanager
def listening(progress: Progress) -> Iterator[None]:
    """Hear from readers and writers, which take no `progress` of their own."""
    token = _listener.set(progress)
    try:
        yield
    finally:
        _listener.reset(token)


def tracked(items: Collection[T], stage: str) -> Iterable[T]:
    """Go through items, and tell whoever is `listening` how far that has got, if they are many."""

    def reported(progress: Progress) -> Iterator[T]:
        rest = iter(items)
        for done in range(0, len(items), _STEP):
            progress(stage, done, len(items))
            yield from islice(rest, _STEP)
        progress(stage, len(items), len(items))

    return reported(_listener.get()) if len(items) > _STEP else items
