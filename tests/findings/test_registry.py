"""Each finding's examples are true, and the manual says what the docstrings do."""

import re
import subprocess
import sys
from itertools import product

import pytest

import kbstore
from kbstore.findings import FINDINGS, contradictions

EXAMPLE = re.compile(r"^((?:Bad|Good)\b.*:)\n((?:    .*\n?)+)", re.MULTILINE)


def expanded(line):
    choices = [part.split("|") for part in re.split(r"\{([^{}]*\|[^{}]*)\}", line.strip())]
    return map("".join, product(*choices))


def kinds_in(example):
    base = kbstore.parse_base("\n".join(rule for line in example.splitlines() for rule in expanded(line)))
    return {reason.kind for item in kbstore.check(base) for reason in item.reasons}


@pytest.mark.parametrize("name", [name for name in FINDINGS if name != "failing-cases"])  # It needs a store.
def test_the_bad_example_gives_the_finding_and_the_good_one_does_not(name, monkeypatch):
    if name == "unproved":  # No example of a readable size reaches the real bound.
        monkeypatch.setattr(contradictions, "STEPS", 20)
    (first, bad), (second, good) = EXAMPLE.findall(FINDINGS[name].explanation)
    assert first.startswith("Bad") and second.startswith("Good")
    assert name in kinds_in(bad)
    assert name not in kinds_in(good)


def test_no_finding_loads_a_heavy_library():
    script = "import sys; from kbstore.findings import FINDINGS as F; [F[n] for n in F]; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"scipy", "pandas", "sklearn", "sqlalchemy", "kbstore.findings.ranking"} & set(loaded)
