"""This module spares Python's garbage collector the work of a bulk build."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """A large base is millions of objects that all live on, and the collector would search them again and again.

    Only the caller that paused the collector starts it again, so threads, nested calls and a program's own choice
    are all safe.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
