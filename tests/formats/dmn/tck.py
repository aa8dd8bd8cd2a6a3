"""Runs the cases of the DMN TCK through the public API."""

import math
from collections import Counter
from xml.etree import ElementTree

import kbstore
from kbstore import feel

XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
RIGHT, WRONG, UNANSWERED = "right", "wrong", "unanswered"


def value_of(node):
    if (items := node.find("{*}list")) is not None:
        return None if items.get(f"{XSI}nil") == "true" else [value_of(item) for item in items]
    if parts := node.findall("{*}component"):
        return {part.get("name"): value_of(part) for part in parts}
    value = node.find("{*}value")
    if value is None:
        return None if node.get(f"{XSI}nil") == "true" else {}
    if value.get(f"{XSI}nil") == "true":
        return None
    kind, text = value.get(f"{XSI}type", "").rpartition(":")[2], value.text or ""
    if kind in ("date", "time", "dateTime", "duration"):
        return feel.parse(f'@"{text.strip()}"').evaluate()
    if kind == "boolean":
        return text.strip() == "true"
    return float(text) if kind in ("decimal", "double", "integer", "int", "long") else text


def same(found, expected):
    if isinstance(expected, float):
        return type(found) in (int, float) and math.isclose(found, expected, rel_tol=1e-9, abs_tol=1e-8)
    if type(found) is not type(expected):
        return False
    if isinstance(expected, list):
        return len(found) == len(expected) and all(map(same, found, expected))
    if isinstance(expected, dict):
        return found.keys() == expected.keys() and all(same(found[key], expected[key]) for key in expected)
    return found == expected


def verdicts(folder, carry=lambda base: base):
    """Yields each case's name, verdict and details. An error is never a right answer, even where null is expected."""
    for file in sorted(folder.glob("*.xml")):
        cases = ElementTree.parse(file).getroot()
        try:
            engine = kbstore.Engine(carry(kbstore.read(folder / cases.findtext("{*}modelName").strip())))
        except kbstore.KBStoreError as error:
            engine = error
        for case in cases.findall("{*}testCase"):
            yield f"{folder.name} {case.get('id')}", *_verdict(engine, case)


def _verdict(engine, case):
    if not isinstance(engine, kbstore.Engine):
        return UNANSWERED, engine
    facts = {node.get("name"): value_of(node) for node in case.findall("{*}inputNode")}
    for node in case.findall("{*}resultNode"):
        name, expected = node.get("name"), node.find("{*}expected")
        try:
            goal = name if name in engine.base.outputs else None
            found = engine.infer(facts, goal).decision(name)
        except kbstore.KBStoreError as error:
            return UNANSWERED, error
        if not same(found, expected := None if expected is None else value_of(expected)):
            return WRONG, (name, found, expected)
    return RIGHT, None


def score(level):
    return Counter(verdict for folder in sorted(level.iterdir()) for _, verdict, _ in verdicts(folder))
