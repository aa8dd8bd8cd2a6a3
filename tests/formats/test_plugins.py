"""A tiny package, installed by pip, adds a format, a measure and a detector."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

PLUGIN = """
import numpy as np

from kbstore.analysis.detectors import Scores
from kbstore.formats import Format
from kbstore.rules import Conclusion, Rule, RuleBase, equals


def read(data, options):
    pairs = (line.split(">") for line in data.decode().split())
    return RuleBase.of(Rule("", tuple(equals(n, "yes") for n in a), (Conclusion("d", b),)) for a, b in pairs)


def write(base):
    return " ".join("".join(c.attribute for c in r.conditions) + ">" + r.conclusions[0].value for r in base).encode()


ARROWS = Format(extensions=(".arrows",), read=read, write=write, losses=lambda base: ["Keys are lost."])


def length_gap(base, settings):
    lengths = lambda rules: np.array([len(rule.conditions) for rule in rules], dtype=float)
    return lambda rows, columns: abs(lengths(rows)[:, None] - lengths(columns))


def farthest(sample):
    return Scores(sample.distances.sum(axis=1), lambda row: ("It is far from the rest.", ()))
"""
ENTRY_POINTS = """
[kbstore.formats]
broken = tiny_plugin_that_is_gone:FORMAT
arrows = tiny_plugin:ARROWS
[kbstore.measures]
length-gap = tiny_plugin:length_gap
[kbstore.detectors]
farthest = tiny_plugin:farthest
"""
HOST = """
import json, pathlib
from kbstore.analysis.detectors import detect
from kbstore.settings import Settings
from kbstore.errors import KBStoreError
from kbstore.formats import read, write

pathlib.Path("in.ARROWS").write_text("a>x b>y abce>x")
base = read("in.ARROWS")
seen = {"rules": [str(rule) for rule in base], "losses": write(base, "out.dat", format="arrows")}
seen["written"] = pathlib.Path("out.dat").read_text()
seen["scores"] = detect(base, "farthest", Settings(measure="length-gap")).scores
try:
    read("in.ARROWS", format="broken")
except KBStoreError as error:
    seen["broken"] = str(error)
print(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    """What a program sees once the package is installed beside kbstore."""
    folder = tmp_path_factory.mktemp("plugin")
    wheel = folder / "tiny_plugin-1.0-py3-none-any.whl"
    about = {
        "METADATA": "Metadata-Version: 2.1\nName: tiny-plugin\nVersion: 1.0\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": ENTRY_POINTS,
        "RECORD": "",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("tiny_plugin.py", PLUGIN)
        for name, text in about.items():
            archive.writestr(f"tiny_plugin-1.0.dist-info/{name}", text)
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
    subprocess.run([*pip, "install", "--no-index", "--target", folder / "site", wheel], check=True)
    environment = {**os.environ, "PYTHONPATH": str(folder / "site")}
    return json.loads(subprocess.check_output([sys.executable, "-c", HOST], cwd=folder, env=environment))


def test_a_format_is_found_by_extension_and_by_name(seen):
    assert seen["rules"][:2] == ["r1: IF a = yes THEN d = x", "r2: IF b = yes THEN d = y"]
    assert (seen["written"], seen["losses"]) == ("a>x b>y abce>x", ["Keys are lost."])


def test_a_detector_scores_by_a_measure(seen):
    assert seen["scores"] == {"r1": 3, "r2": 3, "r3": 6}


def test_a_broken_plugin_is_named_and_hides_no_other(seen):
    assert "the format 'broken' cannot be loaded" in seen["broken"]
