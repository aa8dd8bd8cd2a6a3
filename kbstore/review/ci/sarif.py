"""This module writes SARIF 2.1.0, which code scanning services and editors read."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from kbstore.findings import Severity
from kbstore.review.ci.problems import Place, Problem, Suite, topic
from kbstore.rules import printable

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.RARE: "note", Severity.INFO: "note"}


def write(suites: Sequence[Suite]) -> str:
    kinds = sorted({problem.kind for suite in suites for problem in suite.problems})
    driver = {"name": "kbstore", "version": version("kbstore"), "rules": list(map(_rule, kinds))}
    run = {"tool": {"driver": driver}, "results": [r for suite in suites for r in _results(suite, kinds)]}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(kind: str) -> dict[str, Any]:
    severity, summary, help = topic(kind)
    return {
        "id": kind,
        "shortDescription": _message(summary),
        "fullDescription": _message(summary),
        # In Markdown, an indented example is code only after an empty line.
        "help": _message(help) | {"markdown": _message(help.replace(":\n    ", ":\n\n    "))["text"]},
        "defaultConfiguration": {"level": _LEVELS[severity]},
    }


def _results(suite: Suite, kinds: list[str]) -> Iterator[dict[str, Any]]:
    seen: Counter[str] = Counter()
    for problem in suite.problems:
        source = _uri(problem.place) if problem.place else suite.name
        digest = sha256(json.dumps([source, problem.kind, *problem.identity]).encode()).hexdigest()[:32]
        seen[digest] += 1
        yield {
            "ruleId": problem.kind,
            "ruleIndex": kinds.index(problem.kind),
            "level": _LEVELS[problem.severity],
            "message": _message(f"{problem.message}\n{problem.detail}".strip()),
            "locations": [_location(suite, problem)],
            "relatedLocations": [
                {"id": number, "message": _message(key), **_physical(place)}
                for number, (key, place) in enumerate(problem.related, start=1)
            ],
            "partialFingerprints": {"kbstore/v1": f"{digest}:{seen[digest]}"},
            **_suppressions(problem),
        }


def _suppressions(problem: Problem) -> dict[str, Any]:
    why = printable(problem.justification)
    return {"suppressions": [{"kind": "inSource", "status": "accepted", "justification": why}] if why else []}


def _location(suite: Suite, problem: Problem) -> dict[str, Any]:
    if problem.place:
        return _physical(problem.place)
    names = {"name": problem.subject, "fullyQualifiedName": f"{suite.name}/{problem.subject}"}
    return {"logicalLocations": [names]}


def _physical(place: Place) -> dict[str, Any]:
    region = {"startLine": place.line or 1}
    return {"physicalLocation": {"artifactLocation": {"uri": _uri(place)}, "region": region}}


def _uri(place: Place) -> str:
    path = place.path
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))


def _message(text: str) -> dict[str, str]:
    """SARIF reads braces as placeholders, and `[text](target)` as a link."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text) if "](" in text else text}
