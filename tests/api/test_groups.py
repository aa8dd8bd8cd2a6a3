"""The outputs of one table stay together when one of them is declared anew."""

import pytest

import kbstore
from kbstore.errors import InputError
from kbstore.rules import Attribute, Policy


@pytest.fixture
def kb(tmp_path):
    (table := tmp_path / "post.csv").write_text("in:kg,out:fee,out:days\n<5,4,\n<9,7,2\n")
    with kbstore.open(tmp_path / "store.db") as store:
        yield store.create("post", kbstore.read(table))


def shared(kb):
    return [(kb.base().attributes[name].group, kb.base().attributes[name].policy) for name in ("fee", "days")]


@pytest.mark.parametrize(
    "declared", ["fee POLICY first", Attribute("fee", inferred=True, policy=Policy.FIRST)]
)
def test_a_policy_for_one_output_is_one_for_its_group(kb, declared):
    kb.declare(declared)
    assert shared(kb) == [("fee-days", "first")] * 2
    result = kb.engine().infer({"kg": 1})
    assert (result.get("fee"), result.get("days")) == (4, None)


def test_a_declaration_without_a_policy_keeps_that_of_the_group(kb):
    kb.declare("fee POLICY first")
    kb.declare("days NUMERIC RANGE [0..9]")
    assert shared(kb) == [("fee-days", "first")] * 2


def test_an_output_leaves_its_group_when_that_is_said(kb):
    kb.declare('fee POLICY min GROUP ""')
    assert shared(kb) == [("", "min"), ("fee-days", "conflict")]


def test_two_policies_for_one_group_are_refused(kb):
    edit = kb.edit()
    edit.declare("fee POLICY first")
    edit.declare("days POLICY collect")
    with pytest.raises(InputError, match="must share one policy"):
        edit.commit()


def test_rule_text_that_would_split_a_group_by_a_policy_is_refused(kb, tmp_path):
    kb.export(path := tmp_path / "post.rules")
    path.write_text(path.read_text().replace("fee GROUP fee-days", "fee POLICY first"))
    with pytest.raises(InputError, match="would take fee out of its group with days"):
        kb.update(path)
    assert shared(kb) == [("fee-days", "conflict")] * 2
