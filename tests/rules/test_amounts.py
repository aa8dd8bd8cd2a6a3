from fractions import Fraction

import pytest

from kbstore.errors import InputError
from kbstore.formats.sheets.numbers import Numbers
from kbstore.rules.amounts import parse_amount

AMOUNTS = {
    "15%": 0.15, "7.1 %": 0.071, "7,1\u00a0%": 0.071, "-2.5%": -0.025, "%15": 0.15, "6.125%": 0.06125,
    "100%": 1, "1e-05%": 1e-07, "$1,200.50": 1200.5, "1.200,50 €": 1200.5, "1 200,50 zł": 1200.5,
    "-£5": -5, "£-5": -5, "($40)": -40, "(40 €)": -40, "EUR 40": 40, "40USD": 40, "$1,200": 1200,
    "CHF 1'200.50": 1200.5, "R$ 1.200.000": 1200000, "$3.499": 3.499, "$0": 0, "$.50": 0.5,
}  # fmt: skip


@pytest.mark.parametrize(("text", "number"), AMOUNTS.items())
def test_an_amount_is_its_number(text, number):
    assert parse_amount(text) == number


@pytest.mark.parametrize(
    "text", ["15", "%", "$5%", "$5k", "ABC 40", "try 3", "-$-5", "$1,2,3", "5%-10%", "(5%)"]
)
def test_other_text_is_no_amount(text):
    assert parse_amount(text) is None


def test_percentages_are_exact():
    assert all(parse_amount(f"{n // 10}.{n % 10}%") == float(Fraction(n, 1000)) for n in range(2000))


@pytest.mark.parametrize(
    ("text", "point", "comma"), [("1.200 €", 1.2, 1200), ("1,799 €", 1799, 1.799), ("1,125%", 11.25, 0.01125)]
)
def test_only_a_decimal_mark_settles_an_ambiguous_amount(text, point, comma):
    with pytest.raises(InputError, match="may be"):
        parse_amount(text)
    with pytest.raises(InputError, match="--decimal"):
        Numbers.of([text], ",", None).number(text)
    assert Numbers.of([text, "2.5%"], ";", None).number(text) == point
    assert Numbers.of([text, "2,50 €"], ",", None).number(text) == comma
