"""Expressions that would take too long or too much are refused."""

import pytest

from kbstore import feel, limits
from kbstore.errors import LimitError
from kbstore.feel.runtime.run import Run


def doubling(first, step):
    return f"(for i in 1..90 return if i = 1 then {first} else {step.replace('X', 'partial[-1]')})[-1]"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("count(for i in 1..100000, j in 1..100000 return i)", "steps"),
        ("some i in 1..1e15, j in [] satisfies true", "steps"),
        ("10 ** 999999999", "too large"),
        ("1e999999", "too large"),
        ("for i in 1..9999 return 9e6000", "too large"),
        ("exp(1e9)", "too large"),
        (doubling('"x"', "X + X"), "characters"),
        (doubling('"x"', "string join([X, X])"), "characters"),
        (doubling('"xx"', 'replace(X, "x+", "$0$0")'), "characters"),
        (doubling("[1]", "concatenate(X, X)"), "steps"),
        (doubling("[1]", "[X, X]"), "steps"),
        (doubling("[1]", "{a: X, b: X}") + " = null", "steps"),
        ("for i in 1..200 return [partial[-1]]", "levels"),
        ("{f: function(n) f(n + 1), r: f(0)}", "calls"),
        ("{f: function(n) if n = 0 then 0 else f(n - 1) + f(n - 1), r: f(60)}", "steps"),
        ('matches("' + "a" * 60 + '!", "^(a|aa)+$")', "patterns take too long"),
        ('matches("a", "((a{999}){999}){999}")', "pattern"),
        ('@"9999-12-31" + @"P1D"', "out of range"),
        ('date("-0044-03-15")', "out of range"),
        ("(" * 5000 + "1" + ")" * 5000, "levels"),
        ("1" + " + 1" * 5000, "levels"),
        ("{" + ",".join(f"a{i}:1" for i in range(2000)) + "}", "entries"),
        (" " * 100_001, "characters"),
    ],
    ids=lambda text: text[:60],
)
def test_refused(text, message, monkeypatch):
    monkeypatch.setattr(Run, "steps", 300_000)
    monkeypatch.setattr(Run, "pattern_seconds", 0.1)
    with pytest.raises(LimitError, match=message):
        feel.parse(text).evaluate()


@pytest.mark.parametrize(
    "shape",
    [
        "[X]",
        "{a: X}",
        "f(X)",
        "abs(X)",
        "x[X]",
        "X + 1",
        "if a then 1 else X",
        "(x in X)",
        "for i in 1 return X",
    ],
)
def test_whatever_parses_is_not_too_deep_for_the_rest(shape):
    text = "x"
    for _ in range(limits.EXPRESSION_DEPTH - 1):
        text = shape.replace("X", text)
    expression = feel.parse(text, ["x", "f"])
    assert feel.parse(expression.text).tree == expression.tree
    assert "x" in expression.reads.names
    assert set(feel.guess_types(expression.tree).names) <= {"a", "x"}


def test_a_value_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(LimitError, match="levels"):
        feel.parse("x").evaluate({"x": loop})


def test_recursion_through_python_shares_the_limits():
    again = feel.parse("again()")
    facts = {"again": lambda: again.evaluate(facts)}
    with pytest.raises(LimitError, match="calls"):
        again.evaluate(facts)


def test_ordinary_work_fits():
    assert feel.parse("sum(for i in 1..100000 return i * 2)").evaluate() == 100_000 * 100_001
