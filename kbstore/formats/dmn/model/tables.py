"""What a decision table states, and a table inside another expression as FEEL.

Under Priority and Output order, outputs rank from left to right by their listed values or ranges, and then the
earlier row comes first. In an aggregator equal outputs each count, as in DMN 1.2 and later.
"""

from typing import Protocol

from kbstore import feel, limits
from kbstore.errors import InputError
from kbstore.feel import tree
from kbstore.formats.dmn.model.trees import NULL, filled
from kbstore.formats.dmn.vocabulary import HIT_POLICIES, RANKED
from kbstore.formats.xml import Element
from kbstore.rules import Policy

_POLICIES = {words: policy for policy, words in HIT_POLICIES.items()}
_RESULTS = {
    Policy.UNIQUE: "if count(_hits) > 1 then null else _hits[1]",
    Policy.CONFLICT: "if count(distinct values(_hits)) > 1 then null else _hits[1]",
    Policy.FIRST: "_hits[1]",
    Policy.PREFERENCE: "_hits[1]",
    Policy.SUM: "sum(_hits)",
    Policy.MIN: "min(_hits)",
    Policy.MAX: "max(_hits)",
    Policy.COUNT: "count(_hits)",
}


class Cells(Protocol):
    """Reads the text of cells."""

    def expression(self, element: Element, names: frozenset[str]) -> tree.Node: ...

    def tests(self, element: Element, names: frozenset[str]) -> tree.UnaryTests: ...


def policy_of(table: Element) -> Policy:
    """Read a table's hit policy, and refuse a table whose shape DMN does not allow."""
    hit = table.get("hitPolicy").replace("_", " ").upper() or "UNIQUE"
    aggregation = table.get("aggregation").upper() if hit == "COLLECT" else ""
    policy = _POLICIES.get((hit, aggregation))
    if policy is None:
        raise InputError(f"DMN has no hit policy {f'{hit} {aggregation}'.strip()[:60]!r}", line=table.line)
    if policy.aggregates and len(table.all("output")) > 1:
        raise InputError(
            f"DMN allows {aggregation} only in a table with one output; give each output a table of its own",
            line=table.line,
        )
    for columns in ("input", "output"):
        limits.require(len(table.all(columns)), limits.CONDITIONS, f"{columns}s in one table")
    return policy


def cells_of(row: Element, inputs: int, outputs: int) -> tuple[list[Element], list[Element]]:
    """Give a row's input and output entries, which must be as many as the columns."""
    tests, results = row.all("inputEntry"), row.all("outputEntry")
    if (len(tests), len(results)) != (inputs, outputs):
        cause = (
            f"a row has {len(tests)} input and {len(results)} output cells, which the columns do not match"
        )
        raise InputError(cause, line=row.line)
    return tests, results


def table_expression(table: Element, cells: Cells, names: frozenset[str]) -> tree.Node:
    """Build the expression that gives a table's result."""
    policy, inputs, outputs = policy_of(table), table.all("input"), table.all("output")
    subjects = [cells.expression(column.child("inputExpression"), names) for column in inputs]

    def row_of(entries: list[Element]) -> tree.Node:
        values = [cells.expression(entry, names) for entry in entries]
        keys = [output.get("name") for output in outputs]
        return values[0] if len(values) == 1 else tree.Context(tuple(zip(keys, values, strict=True)))

    rows = []
    for row in table.all("rule"):
        tests, results = cells_of(row, len(inputs), len(outputs))
        passes = _all([(cells.tests(cell, names), s) for cell, s in zip(tests, subjects, strict=True)])
        rows.append(filled("if passes then [row] else []", passes=passes, row=row_of(results)))
    hits: tree.Node = tree.Call(tree.Name("concatenate"), (tree.List(()), *rows))
    for output in reversed(outputs) if policy in RANKED else ():
        if ranks := cells.tests(output.child("outputValues"), names).tests:
            hits = _sorted(hits, ranks, output.get("name") if outputs[1:] else "")
    result = filled(_RESULTS.get(policy, "_hits"))
    defaults = [output.child("defaultOutputEntry") for output in outputs]
    if any(default.text for default in defaults):
        result = filled("if count(_hits) = 0 then other else found", other=row_of(defaults), found=result)
    result = tree.Call(tree.Lambda((("_hits", None),), result), (hits,))
    allowed = [(cells.tests(c.child("inputValues"), names), s) for c, s in zip(inputs, subjects, strict=True)]
    if limited := [(tests, s) for tests, s in allowed if tests.tests]:
        fits = _all([(t if t.negated else tree.UnaryTests((*t.tests, NULL)), s) for t, s in limited])
        return tree.If(fits, result, NULL)
    return result


def _all(cells: list[tuple[tree.UnaryTests, tree.Node]]) -> tree.Node:
    parts = tuple(feel.as_condition(tests, subject) for tests, subject in cells if tests.tests)
    return tree.Logic("and", parts) if parts[1:] else parts[0] if parts else tree.Literal(True)


def _sorted(hits: tree.Node, ranks: tuple[tree.Node, ...], output: str) -> tree.Node:
    """Sort hits by the first of the output values that each passes, keeping the order of equals."""

    def rank(hit: str) -> tree.Node:
        value = tree.Path(tree.Name(hit), output) if output else tree.Name(hit)
        passes = (*(tree.In(value, (test,)) for test in ranks), tree.Literal(True))
        return filled("index of(passes, true)[1]", passes=tree.List(passes))

    return filled(
        "sort(hits, function(_a, _b) first < second)", hits=hits, first=rank("_a"), second=rank("_b")
    )
