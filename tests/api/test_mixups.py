"""A call that is given the wrong object says how to get the right one."""

import pandas as pd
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


@pytest.mark.parametrize("facts", [None, 5, "a=x", [{"a": "x"}], ["a=x"]])
@pytest.mark.parametrize("goal", [None, "b"])
@pytest.mark.parametrize("text", [TEXT, "IF {n > 1} THEN b = y", 'ATTRIBUTE a FROM "p.a"\n' + TEXT])
def test_facts_that_are_no_mapping_are_refused(text, goal, facts):
    with pytest.raises(kbstore.InputError, match="facts of one case as a dict"):
        kbstore.Engine(kbstore.parse_base(text)).infer(facts, goal)


def test_a_misspelt_option_is_refused_by_its_name(tmp_path):
    base, case = kbstore.parse_base(TEXT), {"a": "x", "b": "y"}
    engine, frame = kbstore.Engine(base), pd.DataFrame([case])
    (table := tmp_path / "cases.csv").write_text("a,b\nx,y\n")
    (lines := tmp_path / "cases.json").write_text('{"a": "x", "b": "y"}')
    with kbstore.open(tmp_path / "kb.db") as store:
        kb = store.create("rules", base)
        for call, *arguments in [
            *((kb.cases.add, source) for source in (table, lines, case)),
            *(
                (call, engine, source)
                for call in (kbstore.evaluate, kbstore.answer_cases, kbstore.run_tests)
                for source in (table, frame)
            ),
            *((call, source) for call in (kb.update, kb.impact) for source in (table, base)),
            *((call, table) for call in (kbstore.read, kbstore.check_report)),
            (kbstore.import_rules, store, base, "other"),
            (kbstore.compare, base, base),
            (kbstore.find_outliers, base),
        ]:
            with pytest.raises(kbstore.InputError, match="no option 'shet'"):
                call(*arguments, shet="Loans")
        assert (kb.revision, kb.cases.count(), len(store.bases())) == (1, 0, 1)


@pytest.mark.parametrize("name", ["table.parquet", "table.jsonl", "kb.db"])
def test_a_table_is_not_written_under_the_name_of_another_format(tmp_path, name):
    with pytest.raises(kbstore.InputError, match=r"a table is written as \.csv"):
        kbstore.write_table(["a"], [["x"]], tmp_path / name)
    assert not list(tmp_path.iterdir())
