"""The words true and false reach other engines as booleans."""

import pytest
import zen

import kbstore
from kbstore import Engine, parse_base
from kbstore.integrations.clips import ClipsAdapter
from tests.formats.dmn.test_writing import standard
from tests.integrations.test_clips import History
from tests.support import clipspy

clips = clipspy()

RULES = """ATTRIBUTE free DEFAULT {no}
IF staff = {yes} THEN trusted = {yes}
IF staff != {yes} THEN trusted = {no}
IF trusted = {yes} THEN free = {yes}"""


@pytest.fixture(params=[("true", "false"), ("TRUE", "FALSE")])
def base(request):
    yes, no = request.param
    return parse_base(RULES.format(yes=yes, no=no))


def in_zen(base, path, case):
    kbstore.write(base, path)
    return zen.ZenEngine().create_decision(path.read_text()).evaluate(case)["result"]["values"]


@pytest.mark.parametrize("staff", [True, False])
def test_zen(base, staff, tmp_path):
    assert in_zen(base, tmp_path / "a.jdm.json", {"staff": staff}) == {"trusted": [staff], "free": [staff]}


def test_a_table(tmp_path):
    (table := tmp_path / "a.csv").write_text("staff,free\nTRUE,FALSE\nFALSE,TRUE\n")
    assert in_zen(kbstore.read(table), tmp_path / "a.jdm.json", {"staff": True}) == {"free": [False]}


@pytest.mark.parametrize(
    "more", ["ATTRIBUTE a SYMBOLIC", "IF a = maybe THEN b = y", "IF a = TRUE THEN b = y"]
)
def test_text_stays_text(more, tmp_path):
    base = parse_base(f"{more}\nIF a = true THEN b = x")
    assert in_zen(base, tmp_path / "a.jdm.json", {"a": "true"}) == {"b": ["x"]}


@pytest.mark.parametrize("staff", ["TRUE", "FALSE"])
def test_a_clips_file(base, staff, tmp_path):
    kbstore.write(base, tmp_path / "a.clp")
    environment = clips.Environment()
    environment.load(str(tmp_path / "a.clp"))
    environment.eval(f'(assert (kb-fact (case 1) (attribute "staff") (value {staff})) (kb-case (id 1)))')
    environment.run()
    values = [fact["values"][0] for fact in environment.find_template("kb-result").facts()]
    assert [(type(value), value) for value in values] == [(clips.Symbol, staff)] * 2


@pytest.mark.parametrize("staff", [True, False, "true", "maybe", None])
def test_the_adapter_answers_as_kbstore_does(base, staff):
    adapter = ClipsAdapter(History(base), clips.Environment())
    assert adapter.infer({"staff": staff}).values == Engine(base).infer({"staff": staff}).values


def test_dmn(base, tmp_path):
    kbstore.write(base, path := tmp_path / "a.dmn")
    assert kbstore.read(path) == base
    path.write_bytes(standard(path.read_bytes()))
    assert b'typeRef="string"' not in path.read_bytes()
    assert Engine(kbstore.read(path)).infer({"staff": True})["free"] is True
