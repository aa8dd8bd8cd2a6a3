"""An exit code says how a command ends."""

from enum import IntEnum


class ExitCode(IntEnum):
    DONE = 0
    FINDINGS = 1
    BAD_INPUT = 2
    UNAVAILABLE = 3
    STALE = 4
    BUG = 70
    INTERRUPTED = 130
    CLOSED_PIPE = 141
