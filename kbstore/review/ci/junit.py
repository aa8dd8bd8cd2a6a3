"""This module writes JUnit XML, which most build servers show as test results."""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from kbstore.review.ci.problems import Problem, Suite
from kbstore.rules import printable


def write(suites: Sequence[Suite]) -> str:
    root = Element("testsuites", name="kbstore")
    for suite in suites:
        parent = _child(root, "testsuite", name=suite.name)
        seen: Counter[str] = Counter()
        for problem in suite.problems:
            name = problem.subject if problem.kind == "test" else f"{problem.subject} [{problem.kind}]"
            seen[name] += 1  # Servers show only one of the cases that share a name.
            name += f" ({seen[name]})" * (seen[name] > 1)
            _describe(_child(parent, "testcase", classname=suite.name, name=name), problem)
        for name in suite.passed:
            _child(parent, "testcase", classname=suite.name, name=name)
    for element in root, *root:
        for count, tag in ("tests", "testcase"), ("failures", "failure"), ("errors", "error"):
            element.set(count, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "us-ascii").decode()}\n'


def _describe(case: Element, problem: Problem) -> None:
    where = ""
    if place := problem.place:
        case.set("file", printable(place.path.as_posix()))
        if place.line:
            case.set("line", str(place.line))
        where = f"{place.path.as_posix()}:{place.line}: " if place.line else f"{place.path.as_posix()}: "
    if problem.fails:
        tag = "error" if problem.kind == "unreadable" else "failure"
        body = _child(case, tag, type=problem.severity.value, message=problem.message)
    elif problem.justification:
        body = _child(case, "skipped", message=f"Accepted: {problem.justification}")
    else:
        body = _child(case, "system-out")
    body.text = printable(f"{where}{problem.message}\n{problem.detail}".strip())


def _child(parent: Element, tag: str, **attributes: str) -> Element:
    """XML cannot hold most control characters, even as references."""
    return SubElement(parent, tag, {name: printable(text) for name, text in attributes.items()})
