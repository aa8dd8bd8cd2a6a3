"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the stage's name, the steps done and the steps in all."""


def silent(stage: str, done: int, total: int) -> None:
    """The default: tell nobody."""


def counting(progress: Progress, stage: str, total: int) -> Callable[[int], None]:
    """Begin a stage, and return a function to call with each number of further steps. It reports each hundredth."""
    done = 0

    def advance(steps: int) -> None:
        nonlocal done
        before, done = done, done + steps
        if steps and done * 100 // total > before * 100 // total:
            progress(stage, done, total)

    progress(stage, 0, total)
    return advance
