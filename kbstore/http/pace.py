"""Quick work is done where the request arrives, and whatever could be slow goes to a thread."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import TypeVar, TypeVarTuple

from kbstore.feel import tree
from kbstore.rules import RuleBase

T = TypeVar("T")
Given = TypeVarTuple("Given")

SMALL_BODY = 8 * 2**10
_THREADS = ThreadPoolExecutor(64, "kbstore-answer")
_REPEATING = tree.Loop, tree.Lambda, tree.Filter, tree.Context
_PATTERNS = frozenset({"matches", "replace", "split", "extract"})
_SLOW_SECONDS = 0.005


async def aside(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, work)


class Pace:
    """A pace knows whether one revision answers a small case quickly. A thread would cost more than such an answer."""

    def __init__(self, base: RuleBase) -> None:
        nodes = (node for formula in base.reads for node, _ in tree.walk(formula.expression.tree))
        self._may_run_long = any(map(_may_run_long, nodes))
        self._usual_seconds = 0.0
        """This is a moving average, since sheer size can make a base slow too."""

    @property
    def is_quick(self) -> bool:
        return not self._may_run_long and self._usual_seconds < _SLOW_SECONDS

    def timed(self, work: Callable[[*Given], T], *given: *Given) -> T:
        start = perf_counter()
        try:
            return work(*given)
        finally:
            self._usual_seconds += (perf_counter() - start - self._usual_seconds) / 10


def _may_run_long(node: tree.Node) -> bool:
    """Without these, each part of an expression is evaluated once, on values about as large as the facts."""
    return isinstance(node, _REPEATING) or (isinstance(node, tree.Name) and node.name in _PATTERNS)
