import json
import subprocess
import sys
from dataclasses import asdict
from itertools import cycle
from math import nan

import pytest

import kbstore
from kbstore.analysis import measures
from kbstore.analysis.detectors import DETECTORS
from kbstore.analysis.linkages import LINKAGES
from kbstore.errors import InputError, LimitError
from kbstore.settings import Settings
from tests.analysis.material import MIXED


def test_names_take_their_registered_spelling_and_survive_json():
    given = Settings("Paper", "wSMC", {"a": 2}, "WARD.d2", 3, "Lower", detector="LOF").checked(["a"])
    assert given == Settings("paper", "wsmc", {"a": 2.0}, "ward.D2", 3, "lower", detector="lof")
    assert Settings(**json.loads(json.dumps(asdict(given)))) == given
    assert Settings().checked() == Settings()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"preset": "papers"}, "no preset 'papers'"),
        ({"measure": "cosine"}, "no measure 'cosine'; choose from gower"),
        ({"linkage": None}, "no linkage"),
        ({"representative": "mean"}, "no representative"),
        ({"detector": "forest"}, "no detector"),
        ({"weights": {"age": -1}}, "the weight of age"),
        ({"weights": {"agee": 1}}, "did you mean 'age'"),
        ({"weights": [1]}, "weights must map"),
        ({"clusters": 0}, "clusters must be"),
        ({"neighbours": 2.5}, "neighbours must be"),
        ({"neighbours": True}, "neighbours must be"),
        ({"share": 10}, "share must be"),
        ({"share": nan}, "share must be"),
        ({"threshold": "half"}, "threshold must be"),
        ({"power": 0.5}, "power must be"),
    ],
)
def test_bad_values_are_refused(given, message):
    with pytest.raises(InputError, match=message):
        Settings(**given).checked(["age"])


def test_the_packages_load_no_heavy_library():
    code = """
import sys
from kbstore import settings
from kbstore.analysis import detectors, indices, linkages, measures, study
settings.Settings(detector="lof").checked()
print(sorted({"scipy", "pandas", "sklearn", "matplotlib"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_every_method_is_stored_and_kept_up_through_edits(tmp_path):
    with kbstore.open(tmp_path / "store.db") as store:
        kb = store.create("mixed", kbstore.parse_base(MIXED))
        choices = zip(measures.MEASURES, cycle(["auto", *LINKAGES]), cycle(DETECTORS))
        for size, (measure, linkage, detector) in enumerate(choices):
            kb.configure(measure=measure, linkage=linkage, detector=detector)
            kb.replace("r2", f"IF colour = red AND size > {size} THEN kind = b")
            assert store.kb("mixed").settings == Settings(measure=measure, linkage=linkage, detector=detector)
            assert kb.status().analysed == kb.revision
            assert store.doctor() == []


@pytest.mark.parametrize("choice", [{"measure": "iof"}, {"linkage": "single"}, {"detector": "cof"}])
def test_a_method_that_the_base_is_too_large_for_is_not_stored(choice, tmp_path, monkeypatch):
    monkeypatch.setattr(measures, "MATRIX_LIMIT", 5)
    with kbstore.open(tmp_path / "store.db") as store:
        kb = store.create("mixed", kbstore.parse_base(MIXED))
        with pytest.raises(LimitError, match="kmodes"):
            kb.configure(**choice)
        assert kb.settings == Settings()
        assert store.doctor() == []
