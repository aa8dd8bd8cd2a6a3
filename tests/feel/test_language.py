"""What expressions and built-in functions give."""

from datetime import UTC, date, datetime, time, timedelta

import pytest

from kbstore import feel

FACTS = {
    "net pay": 0.1,
    "nothing": None,
    "limit": 5,
    "count": 3,
    "a": {"b": {"c": 1, "none": None}},
    "orders": [{"total": 4}, {"total": 9}],
}
LANGUAGE = {
    "net pay + 0.2 = 0.3": True,
    "1 + 2 * 3 ** 2 - -1": 20,
    "-2 ** 2": 4,
    "[1 / 0, 0 / 0, 0 ** -1, (-1) ** 0.5, 1 + true, absent * 2]": [None] * 6,
    '[true = 1, 1 = "1", null = null, 1 != null, null < 1]': [None, None, True, True, None],
    "[false and null, true and null, true or null, false or 1, not(null)]": [False, None, True, None, None],
    "if null then 1 else 2": 2,
    "[5 in (1, > 4), 5 in [1..5), 5 in ]4..5], 5 in [[1..2], 5], 5 in (? > 6)]": [
        True,
        False,
        True,
        True,
        False,
    ],
    "[2 between 1 and 3 and true, 2 between null and 1]": [True, None],
    "[[1] instance of list<number>, {a: 1} instance of context<a: string>, null instance of Any]": [
        True,
        False,
        False,
    ],
    "[a.b.c, a.x.y, orders.total, orders[-1].total, orders[3]]": [1, None, [4, 9], 9, None],
    "orders[total > limit]": [{"total": 9}],
    "[[][1], [][item > 1], nothing[1], 7[1]]": [None, [], None, 7],
    "[[1, 2], [3]][count(item[item > 1]) = 1]": [[1, 2], [3]],
    "for i in 1..2, j in i..1 return i * 10 + j": [11, 22, 21],
    "for i in 0..4 return if i = 0 then 1 else i * partial[-1]": [1, 1, 2, 6, 24],
    'for d in @"2024-02-28"..@"2024-03-01" return d.day': [28, 29, 1],
    "[some x in [] satisfies x, every x in [] satisfies x, for x in null return x]": [False, True, None],
    "{f: function(n) if n = 0 then 1 else n * f(n - 1), r: f(5)}.r": 120,
    "for f in (for i in 1..2 return function() i) return f()": [1, 2],
    "{limit: limit + 1, x-y: limit, z: x-y}.z": 6,
    '[(function(a, b) a - b)(b: 1, a: 3), (function(a) a)(1, 2), (function(a: number) 1)("x")]': [
        2,
        None,
        None,
    ],
    "count([1]) + count": 4,
    "1 /* one */ + // and\n `net pay`": 1.1,
    '"a\nb ${c} \\d \\u00e9\\""': 'a\nb ${c} \\d é"',
    "[is defined(nothing), is defined(absent), is defined(a.b.none), is defined(a.x.y)]": [
        True,
        False,
        True,
        False,
    ],
    "a.__class__": None,
}
DATES = {
    '@"2024-01-31" + @"P1M"': date(2024, 2, 29),
    '@"2027-03-01" - @"2027-02-01"': timedelta(28),
    '@"23:30:00" + @"PT1H"': time(0, 30),
    'string(@"2027-03-27T12:00:00@Europe/Paris" + @"P1D")': "2027-03-28T13:00:00@Europe/Paris",
    '@"2027-03-28T12:00:00@Europe/Paris" - @"2027-03-27T12:00:00@Europe/Paris"': timedelta(hours=23),
    '[@"2027-01-01T01:00:00+01:00" = @"2027-01-01T00:00:00Z", @"10:00:00" < @"11:00:00Z"]': [True, None],
    '@"2027-01-01T09:00:00" > @"2027-01-01"': True,
    '[@"P1Y" * 1.5, @"P1D" / @"PT6H", @"-P1DT2H".hours]': [feel.Months(18), 4, -2],
    '[date("2027-02-30"), date(2027, 1.5, 1), time("10:00:00@../x"), duration("P")]': [None] * 4,
    'date and time(date(2027, 3, 1), time(9, 0, 0, @"PT0H"))': datetime(2027, 3, 1, 9, tzinfo=UTC),
    'string(date and time(@"2027-07-01T12:00:00Z", "Europe/London"))': "2027-07-01T13:00:00@Europe/London",
    'years and months duration(@"2000-03-15", @"2027-03-14")': feel.Months(323),
    '[day of week(@"2027-01-01"), week of year(@"2027-01-01"), day of year(@"2024-12-31")]': [
        "Friday",
        53,
        366,
    ],
    '[month of year(@"2024-02-03"), last day of month(@"2024-02-03").day]': ["February", 29],
}
FUNCTIONS = {
    "[decimal(2.5, 0), round half up(2.5, 0), round half down(-2.5, 0), floor(-1.5), ceiling(1.21, 1)]": [
        2,
        3,
        -2,
        -2,
        1.3,
    ],
    "[modulo(-12, 5), modulo(12, -5), modulo(1, 0), sqrt(-1), log(0), odd(-3), even(1.5)]": [
        3,
        -3,
        None,
        None,
        None,
        True,
        None,
    ],
    '[number("1.000,5", ".", ","), number("12"), number("NaN"), number("1_0")]': [1000.5, 12, None, None],
    "[sum(1, 2), sum([]), mean([1, 2]), median(8, 2, 5, 3), mode(1, 6, 6, 1, 3), stddev(1, 3, 5)]": [
        3,
        None,
        1.5,
        4,
        [1, 6],
        2,
    ],
    '[min("b", "a"), max([1, "a"]), product(2, 3), all([]), any(false, null), and([true])]': [
        "a",
        None,
        6,
        True,
        None,
        True,
    ],
    '[substring("foobar", -2, 1), substring before("ab", "x"), substring after("ab", "a")]': ["a", "", "b"],
    '[string(1.50), string(100), string([1, "a", {b: null}]), string(@"PT90M")]': [
        "1.5",
        "100",
        '[1, "a", {b: null}]',
        "PT1H30M",
    ],
    '[string join(["a", null, "b"], ",", "<", ">"), trim(" a "), from base64(to base64("é"))]': [
        "<a,b>",
        "a",
        "é",
    ],
    'replace("abcd", "(ab)|(x)", "[$1|$2|\\\\$]")': "[ab||$]cd",
    '[matches("a\\n", "a$"), matches("B", "[a-c-[b]]", "i"), matches("a", "("), matches("a.", ".", "q")]': [
        False,
        False,
        None,
        True,
    ],
    '[split("a, b,", ",\\s*"), extract("a1b22", "[0-9]+")]': [["a", "b", ""], ["1", "22"]],
    "[sublist([1, 2, 3], -2), remove([1, 2], 1), insert before([1], 1, 0), append([1], [2], 3)]": [
        [2, 3],
        [2],
        [0, 1],
        [1, [2], 3],
    ],
    "[distinct values([1, 1.0, true, [1], [1]]), duplicate values([1, 2, 1]), union([1], [2, 1])]": [
        [1, True, [1]],
        [1],
        [1, 2],
    ],
    "[flatten([[1, [2]], 3]), partition([1, 2, 3], 2), index of([1, true, 1], 1)]": [
        [1, 2, 3],
        [[1, 2], [3]],
        [1, 3],
    ],
    '[sort([1, 3, 2], function(a, b) a > b), sort([2, 1]), sort([1, "a"])]': [[3, 2, 1], [1, 2], None],
    'context put(context merge({a: {b: 1}}, {c: 2}), ["a", "b"], 3)': {"a": {"b": 3}, "c": 2},
    '[context(get entries({a: 1})), get value(a, ["b", "c"]), get or else(nothing, 2)]': [{"a": 1}, 1, 2],
    "[before(1, (1..5]), before(1, [1..5]), meets([1..2], [2..3]), meets([1..2), [2..3])]": [
        True,
        False,
        True,
        False,
    ],
    "[overlaps([1..5], (5..8]), overlaps before([1..5], (1..5]), overlaps after([3..8], [1..5])]": [
        False,
        True,
        True,
    ],
    "[includes([1..5), 5), during([2..3], < 4), started by([1..5], 1), finishes(5, [1..5]), coincides(1, [1..1])]": [
        False,
        True,
        True,
        True,
        None,
    ],
    '[2 in range("[1..3]"), range("[x..3]"), upper case(1), upper case(), upper case(["a"])]': [
        True,
        None,
        None,
        None,
        "A",
    ],
}


@pytest.mark.parametrize(("text", "expected"), (LANGUAGE | DATES | FUNCTIONS).items())
def test_an_expression_gives(text, expected):
    assert repr(feel.parse(text).evaluate(FACTS)) == repr(expected)  # To `==`, True is 1.


@pytest.mark.parametrize(
    ("text", "passing", "failing"),
    [
        ("-", [None, 1], []),
        ("", [None], []),
        ("-1", [-1], [1]),
        ('"a", "b"', ["b"], ["A", None]),
        ('not("a")', ["b", None], ["a"]),
        ("not(< 5)", [5], [4, None]),
        ("null", [None], [0, ""]),
        ("false", [False], [True, None, 0]),
        ("< limit, [8..9[", [4, 8], [5, 9, None]),
        ("limit", [5], [4]),
        ("orders.total", [4, 9], [5]),
        ('starts with(?, "SW")', ["SW1"], ["N1", None]),
        ('"a" in ?', [["a"]], [["b"]]),
        ("not(? = 1) and ? < 3", [2], [1, 3]),
        ("limit > 4", ["x", None, True], [False]),
        ("some total in orders.total satisfies total = ?", [9], [5]),
        ("count(orders[total > ?]) = 1", [5], [1]),
    ],
)
def test_unary_tests_pass_the_same_values_alone_and_as_a_condition(text, passing, failing):
    tests = feel.parse_tests(text)
    condition = feel.parse(feel.to_text(feel.as_condition(tests.tree, feel.tree.Name("total"))))
    for expected, values in ((True, passing), (False, failing)):
        for value in values:
            assert tests.matches(value, FACTS) is expected
            assert (condition.evaluate(FACTS | {"total": value}) is True) is expected
