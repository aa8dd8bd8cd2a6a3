"""These plain values are what every form of report is written from."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from kbstore.findings import FINDINGS, Severity


class Topic(NamedTuple):
    """A topic describes a kind of problem to someone who meets it in a report."""

    severity: Severity
    summary: str
    help: str


_OTHER_TOPICS = {
    "gap": Topic(
        Severity.RARE,
        "Some inputs get no value for an output.",
        "Run `kbstore gaps` to list them. Add rules for them, or declare a DEFAULT.",
    ),
    "unreadable": Topic(
        Severity.ERROR,
        "The file cannot be read as rules.",
        "Nothing in the file was checked. Mend what the message names, and check again.",
    ),
    "test": Topic(
        Severity.ERROR,
        "A test is not decided as expected.",
        "Run `kbstore test` to see why. Mend the rules, or change the expected answer.",
    ),
}


def topic(kind: str) -> Topic:
    if finding := FINDINGS.get(kind):
        return Topic(finding.severity, finding.summary, finding.explanation)
    detected = f"The detector {kind} finds the rule unusual."
    return _OTHER_TOPICS.get(kind) or Topic(Severity.RARE, detected, detected)


class Place(NamedTuple):
    """A place is a line of a file, or a whole file."""

    file: str
    line: int | None = None

    @property
    def path(self) -> Path:
        """Build servers match paths from the top of the repository, where jobs run."""
        path = Path(os.path.abspath(os.path.expanduser(self.file)))
        return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


@dataclass(frozen=True)
class Problem:
    kind: str
    severity: Severity
    subject: str
    """This names the rule, attribute or test."""
    message: str
    place: Place | None
    """What is in a store has no place."""
    identity: tuple[str, ...]
    """This tells the problem from others of its kind, and stays the same when lines move."""
    related: tuple[tuple[str, Place], ...] = ()
    """These are the other rules that it speaks of."""
    detail: str = ""
    fails: bool = True
    justification: str = ""
    """If the source accepts the problem, this says why."""


@dataclass(frozen=True)
class Suite:
    """A suite is one file or base, with its problems and the names of what passed."""

    name: str
    problems: Sequence[Problem]
    passed: Sequence[str] = ()
