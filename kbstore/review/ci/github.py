"""This module writes the workflow commands that GitHub Actions shows beside the lines of a change."""

from collections.abc import Sequence

from kbstore.findings import Severity
from kbstore.review.ci.problems import Problem, Suite
from kbstore.rules import printable

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def write(suites: Sequence[Suite]) -> str:
    """GitHub shows only the first few annotations of a step, so those that fail it come first."""
    found = [(suite, problem) for suite in suites for problem in suite.problems if not problem.justification]
    return "".join(_command(*each) for each in sorted(found, key=lambda each: not each[1].fails))


def _command(suite: Suite, problem: Problem) -> str:
    place, message = problem.place, f"{problem.message}\n{problem.detail}".strip()
    properties = {
        "file": place and place.path.as_posix(),
        "line": place and place.line,
        "title": f"kbstore {problem.kind}" if place else f"kbstore {problem.kind} in {suite.name}",
    }
    listed = ",".join(f"{k}={printable(str(v)).translate(_IN_PROPERTY)}" for k, v in properties.items() if v)
    command = _COMMANDS.get(problem.severity, "notice")
    return f"::{command} {listed}::{printable(message).translate(_IN_MESSAGE)}\n"
