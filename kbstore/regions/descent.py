"""A search may have to split on more inputs than Python has stack, so it recurses through a list."""

from collections.abc import Callable, Generator
from typing import TypeVar

Part = TypeVar("Part")
Found = TypeVar("Found")


def descend(explore: Callable[[Part], Generator[Part, Found, Found]], whole: Part) -> Found:
    """Run a generator that yields each narrower part, and is sent what was found in it."""
    stack = [explore(whole)]
    found: Found | None = None
    while stack or found is None:
        try:
            wanted = next(stack[-1]) if found is None else stack[-1].send(found)
        except StopIteration as done:
            stack.pop()
            found = done.value
        else:
            stack.append(explore(wanted))
            found = None
    return found


def halves(cells: int) -> tuple[int, int]:
    """Split a set of several bits at a round number, which lets ranges share their parts."""
    low, high = (cells & -cells).bit_length() - 1, cells.bit_length() - 1
    shift = (low ^ high).bit_length() - 1
    middle = high >> shift << shift
    upper = cells >> middle << middle
    return cells ^ upper, upper
