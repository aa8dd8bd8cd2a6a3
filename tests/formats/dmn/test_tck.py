"""The DMN TCK, whose score docs/dmn.md states."""

import pytest

from kbstore import parse_base
from kbstore.formats.dmn import FORMAT
from kbstore.rules import base_text
from tests.formats.dmn import tck
from tests.formats.dmn.models import read
from tests.support import data_file


@pytest.mark.parametrize(
    "carry",
    [lambda base: base, lambda base: parse_base(base_text(base)), lambda base: read(FORMAT.write(base))],
    ids=["read", "text", "dmn"],
)
def test_all_of_level_2(carry):
    found = [each for folder in data_file("tck/level-2").iterdir() for each in tck.verdicts(folder, carry)]
    assert len(found) == 98
    assert [each for each in found if each[1] != tck.RIGHT] == []


def test_level_3():
    assert tck.score(data_file("tck/level-3")) == {tck.RIGHT: 2572, tck.WRONG: 7, tck.UNANSWERED: 53}
