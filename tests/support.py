"""What tests in several folders need."""

import os
import sys
from importlib import import_module
from pathlib import Path

import pytest

from kbstore.similarity.stored import StoredLists

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
PUBLISHED = {
    "weather": 5,
    "heart_disease": 99,
    "libra": 165,
    "krukenberg": 200,
    "diabetes": 490,
    "nursery": 867,
}


def data_file(name):
    """Returns the path of a third-party file. Without those files a test skips, but in CI it fails."""
    if not DATA.is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the third-party files in ../shared/data are absent")
    return DATA / name


def stored_lists(assessments, base):
    return StoredLists.of(
        [(one.neighbours, one.lof) for one in map(assessments.get, base.by_key) if one], base.postings.numbers
    )


def clipspy():
    """Returns the module `clips`. It has no wheel for Python 3.15, so there its tests skip."""
    return pytest.importorskip("clips") if sys.version_info >= (3, 15) else import_module("clips")
