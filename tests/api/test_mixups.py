"""A call that is given the wrong object says how to get the right one."""

import pytest

import kbstore

TEXT = "IF a = x THEN b = y"


def test_a_wrong_object_is_refused_with_the_call_to_use(tmp_path):
    base = kbstore.parse_base(TEXT)
    with kbstore.open(tmp_path / "kb.db") as store:
        kb = store.create("rules", base)
        for call, advice in [
            (lambda: kbstore.Engine(kb), r"kb\.base\(\).* not a KnowledgeBase"),
            (lambda: kbstore.find_gaps(kb), r"kb\.base\(\)"),
            (lambda: kbstore.run_tests(kb, [{"a": "x", "b": "y"}]), r"kb\.base\(\)"),
            (lambda: kbstore.check("loans.rules"), r"kbstore\.read\(path\)"),
            (lambda: store.create("text", TEXT), r"kbstore\.parse_base\(text\)"),
            (lambda: kbstore.check_report(base), r"call kbstore\.check"),
            (lambda: kbstore.evaluate(base, "cases.csv"), r"kbstore\.Engine\(base\)"),
            (lambda: kbstore.Consultation(kb), r"kb\.engine\(\)"),
        ]:
            with pytest.raises(kbstore.InputError, match=advice):
                call()
        assert [status.name for status in store.bases()] == ["rules"]
