"""What the rest of kbstore asks of an expression."""

import decimal
import pickle
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pytest

from kbstore import feel
from kbstore.errors import InputError, NotFoundError
from kbstore.feel import tree


@pytest.mark.parametrize(
    ("text", "names", "canonical"),
    [
        ("((a))/b+1.50", [], "a / b + 1.5"),
        ("a-(b-c)", [], "a - (b - c)"),
        ("a and (b and c)", [], "a and b and c"),
        ("date  of\nbirth", [], "date of birth"),
        ("loan-to-value - to", ["loan-to-value", "to"], "`loan-to-value` - to"),
        ("terms and conditions and x", ["terms and conditions"], "`terms and conditions` and x"),
        ("date and time", [], "date and (time)"),
        ('"a\nb" // note', [], '"a\\nb"'),
        ("x in ]1..2[", [], "x in (1..2)"),
        ("apply(abs, count)", ["apply", "count"], "apply(function(n) abs(n), count)"),
    ],
)
def test_canonical_text(text, names, canonical):
    assert feel.parse(text, names).text == canonical


def test_standard_text_has_no_backticks():
    assert feel.to_text(feel.parse("`a-b` + 1").tree, backticks=False) == "a-b + 1"


def test_true_and_one_are_different_trees():
    assert feel.parse("true").tree != feel.parse("1").tree == feel.parse("1.0").tree


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 +", "character 4 .* expected a value, but found the end"),
        ("if a\nthen 1 2", "line 2, column 8 .* expected 'else'"),
        ("a == 1", "character 4 .* expected a value"),
        ("a = 'x'", "double quotes"),
        ('f(1, "x', 'character 6 .* expected a closing "'),
        ("[1, 2", "expected ',' or ']'"),
    ],
)
def test_a_syntax_error_names_the_place(text, message):
    with pytest.raises(feel.ExpressionError, match=message):
        feel.parse(text)


def test_what_an_expression_reads():
    text = "{k: a.b.c, r: for x in xs[size > limit and item != null] return f(x, k) + g(today())}"
    reads = feel.parse(text, ["limit", "f"]).reads
    assert reads == feel.Reads(
        ("a", "xs", "limit", "f"), (("a", "b", "c"), ("xs",), ("limit",), ("f",)), ("size",), ("g",), (), True
    )
    assert reads.opaque
    assert feel.parse('function(a) external {java: {class: "x"}}').reads.opaque
    assert not feel.parse("now + 1").reads.clock


def test_unknown_names_suggest_the_nearest():
    with pytest.raises(NotFoundError, match="did you mean 'income'"):
        feel.parse("incme * 2", ["income"]).check()
    with pytest.raises(NotFoundError, match="did you mean 'starts with'"):
        feel.parse('start with("a", "b")').evaluate()
    with pytest.raises(NotFoundError, match="did you mean 'number'"):
        feel.parse("1 instance of numbr").evaluate()


@pytest.mark.parametrize(
    ("text", "result", "names"),
    [
        ("debt / income", "number", {"debt": "number", "income": "number"}),
        ('starts with(p, "x") and ok', "boolean", {"p": "string", "ok": "boolean"}),
        ("a + b", None, {}),
        ("a = b and b + c > 1", "boolean", dict.fromkeys("abc", "number")),
        ('signed.on in [@"2027-01-01"..end]', "boolean", {"signed.on": "date", "end": "date"}),
        ("(today() - date(born)).days", "number", {}),
        ('if x then "a" + y else null', "string", {"x": "boolean", "y": "string"}),
        ("for x in xs return x * 2", "list", {"xs": "list"}),
        ("max(a, 0)", "number", {"a": "number"}),
        ('date(x) + duration("P1D") * n', "date", {}),
    ],
)
def test_guessed_types(text, result, names):
    assert feel.guess_types(feel.parse(text).tree) == (result, names)


def test_declared_types_settle_others():
    assert feel.guess_types(feel.parse("a < b").tree, {"a": "date"}).names == {"a": "date", "b": "date"}


@pytest.mark.parametrize(
    ("tests", "condition"),
    [
        ("< limit", "x < limit"),
        ('not("a", [1..2])', 'not(x = "a" or x in [1..2])'),
        ("x > 1", "x > 1"),
        ("a > 1", "a > 1"),
    ],
)
def test_unary_tests_as_a_condition(tests, condition):
    assert (
        feel.to_text(feel.as_condition(feel.parse_tests(tests).tree, tree.Name("x"), "number")) == condition
    )


def test_camunda_takes_a_boolean_name_as_the_whole_condition():
    def passes(**options):
        condition = feel.as_condition(feel.parse_tests("flag").tree, tree.Name("x"), **options)
        return feel.Expression(condition).evaluate({"flag": True})

    assert (passes(), passes(camunda=True)) == (False, True)


def test_the_closing_brace():
    text = 'IF {{a: "}"}.a = `}` /* } */} THEN b = {1}'
    assert text[feel.closing_brace(text, 3) :] == "} THEN b = {1}"
    assert feel.closing_brace('{"}') is None


def test_python_values():
    same = feel.parse("x")
    stamp = pd.Timestamp("2027-03-01 09:00")
    assert same.evaluate({"x": (2.0, float("nan"), pd.NaT, stamp)}) == [
        2,
        None,
        None,
        datetime(2027, 3, 1, 9),
    ]
    assert same.evaluate({"x": 0.1}, exact=True) == Decimal("0.1")
    with pytest.raises(InputError, match="type object"):
        feel.parse("x.y").evaluate({"x": object()})


def test_a_result_is_the_callers_own():
    constant = feel.parse("[1, 2]")
    constant.evaluate().clear()
    assert constant.evaluate() == [1, 2]


def test_the_threads_decimal_context_does_not_count():
    with decimal.localcontext(prec=2):
        assert feel.parse("-abs(1234.5 * 2) + sum(1000, 1) + modulo(1234, 1000)").evaluate() == -1234


def test_a_function_keeps_its_facts_and_shares_the_callers_clock():
    scale = feel.parse("function(x) x * rate").evaluate({"rate": 3})
    facts = {"scale": scale, "rate": 100, "service": lambda: feel.parse("today()").evaluate()}
    assert feel.parse("[scale(2), service()]").evaluate(facts, now=datetime(2001, 2, 3)) == [
        6,
        date(2001, 2, 3),
    ]


def test_pickling():
    expression = feel.parse("a-b * 2", ["a-b"])
    assert expression.evaluate({"a-b": 2}) == pickle.loads(pickle.dumps(expression)).evaluate({"a-b": 2}) == 4
    assert pickle.loads(pickle.dumps(feel.parse_tests("< 5"))).matches(4)


def test_an_argument_is_converted_to_its_type_or_becomes_null():
    def passed(kind, value):
        return feel.parse(f"(function(x: {kind}) x)(given)").evaluate({"given": value})

    assert [passed("number", value) for value in ([4], 200, "4")] == [4, 200, None]
    assert passed("list<number>", 4) == [4]
    person = "context<ages: list<number>>"
    assert [passed(person, {"ages": ages}) for ages in ([3], ["x"])] == [{"ages": [3]}, None]
