import copy
import json
import pickle
from datetime import date
from math import inf, nextafter

import pytest

from kbstore import Kind
from kbstore.rules import Interval

SAMPLES = {
    "symbolic": ["a b", "007"],
    "numeric": [-3, 0.1, 2**60 + 1],
    "boolean": [True, False],
    "integer": [-3, 2**60 + 1],
    "date": [date.min, date(2024, 2, 29), date.max],
    "any": ["a b", "007", 0.1, True],
}


def test_kinds_are_listed_and_found_by_name():
    assert list(Kind) == list(SAMPLES)
    assert Kind("numeric") is Kind["NUMERIC"] is Kind(Kind.NUMERIC) is Kind.NUMERIC
    assert (str(Kind.NUMERIC), f"{Kind.NUMERIC}", json.dumps(Kind.NUMERIC)) == (
        "numeric",
        "numeric",
        '"numeric"',
    )
    with pytest.raises(ValueError, match="'colour' is not a valid Kind"):
        Kind("colour")


@pytest.mark.parametrize("kind", Kind)
def test_a_copy_is_the_same_object(kind):
    assert pickle.loads(pickle.dumps(kind)) is copy.deepcopy(kind) is kind


@pytest.mark.parametrize("kind", Kind)
def test_values_come_back_from_their_spelling_and_their_place(kind):
    for value in SAMPLES[kind]:
        assert Kind.of(value) is kind.undeclared or kind is Kind.ANY
        assert kind.parse(kind.spell(value), "a") == value
        place = kind.place(value)
        assert kind.value_at(place) == value if kind.is_ordered else place is None


def test_another_value_is_made_up_while_there_is_one():
    assert Kind.SYMBOLIC.other([" Other"]) == "other-2"
    assert Kind.NUMERIC.other([0, 1.0]) == 2
    assert Kind.BOOLEAN.other([True]) is False
    assert Kind.BOOLEAN.other([True, False]) is None


@pytest.mark.parametrize(
    ("span", "example", "at_edge"),
    [
        (Interval(), 0, 0),
        (Interval(10, 20), 15, 11),
        (Interval(10, 20, True), 10, 10),
        (Interval(high=5), 4, 4),
        (Interval(4, 5), 4.5, 4.5),
        (Interval(1, nextafter(1, inf)), None, None),
    ],
)
def test_examples_lie_in_their_range(span, example, at_edge):
    assert (Kind.NUMERIC.example(span), Kind.NUMERIC.example_at_edge(span)) == (example, at_edge)
    first, last = Kind.NUMERIC.ends(span)
    assert (first > last) == (example is None)
