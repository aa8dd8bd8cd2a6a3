"""Quick work is done where the request arrives, and whatever could be slow goes to a thread."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from kbstore.feel import tree
from kbstore.rules import RuleBase

T = TypeVar("T")

SMALL_BODY = 8 * 2**10
_THREADS = ThreadPoolExecutor(64, "kbstore-answer")
_REPEATING = tree.Loop, tree.Lambda, tree.Filter, tree.Context
_PATTERNS = frozenset({"matches", "replace", "split", "extract"})
_SLOW_SECONDS = 0.02
_WARY_SECONDS = 10


async def aside(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, work)


class Pace:
    """A pace knows whether one revision answers a small case quickly. A thread would cost more than such an answer."""

    def __init__(self, base: RuleBase) -> None:
        nodes = (node for formula in base.reads for node, _ in tree.walk(formula.expression.tree))
        self._may_run_long = any(map(_may_run_long, nodes))
        self._wary_until = 0.0

    async def run(self, work: Callable[[], T]) -> T:
        if self._may_run_long or time.monotonic() < self._wary_until:
            return await aside(work)
        start = time.thread_time()
        try:
            return work()
        finally:
            if time.thread_time() - start > _SLOW_SECONDS:  # Sheer size can make a base slow too.
                self._wary_until = time.monotonic() + _WARY_SECONDS


def _may_run_long(node: tree.Node) -> bool:
    """Without these, each part of an expression is evaluated once, on values about as large as the facts."""
    return isinstance(node, _REPEATING) or (isinstance(node, tree.Name) and node.name in _PATTERNS)
