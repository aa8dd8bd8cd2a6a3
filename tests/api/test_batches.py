import csv
import io
import json
import os
import random
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kbstore
from kbstore.api.batches import summary
from kbstore.errors import InputError, LimitError
from kbstore.formats import chunks
from kbstore.inference import evaluate
from tests.batch_cases import ANSWER_TYPES, RULES, one_by_one, some_cases

ENGINE = kbstore.Engine(kbstore.parse_base(RULES))
FARES = "IF age >= 18 THEN fare = 10\nIF age < 18 THEN fare = 5"


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch, tmp_path):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 1)
    monkeypatch.chdir(tmp_path)


def save(cases, name):
    if name.endswith(".parquet"):
        pq.write_table(pa.Table.from_pylist(cases), name)
    else:
        with open(name, "w") as file:
            file.writelines(json.dumps(case, default=str) + "\n" for case in cases)
    return name


def command(*words, piped=b""):
    return subprocess.run(
        [sys.executable, "-m", "kbstore", *words], input=piped, capture_output=True, timeout=60
    )


@pytest.mark.parametrize("source", ["cases.parquet", "cases.jsonl"])
def test_chunks_get_the_answers_of_single_cases_under_one_schema(source):
    cases = some_cases(700)
    kbstore.answer_cases(ENGINE, save(cases, source), "out.parquet")
    kbstore.answer_cases(ENGINE, source, "out.jsonl")
    table, expected = pq.read_table("out.parquet"), one_by_one(ENGINE, cases)
    assert pq.ParquetFile("out.parquet").num_row_groups == 4
    assert table.select(list(expected[0])).to_pylist() == expected
    assert {name: table.schema.field(name).type for name in ANSWER_TYPES} == ANSWER_TYPES
    assert table["order"].to_pylist() == [case["order"] for case in cases]
    with open("out.jsonl") as lines:
        both = [case | answers for case, answers in zip(cases, expected, strict=True)]
        assert list(map(json.loads, lines)) == json.loads(json.dumps(both, default=str))


def test_columns_pass_through_parquet_as_they_are():
    columns = {
        "age": pa.array([17, None], pa.int8()),
        "id": pa.array([2**63 + 1, None], pa.uint64()),
        "price": pa.array([Decimal("1.10"), None]),
        "at": pa.array([datetime(2027, 3, 1, 12, tzinfo=UTC), None], pa.timestamp("ns", "Europe/Oslo")),
        "shop": pa.array(["a", None]).dictionary_encode(),
        "raw": pa.array([b"\xff", None]),
        "tags": pa.array([[("a", 0.1)], None], pa.map_(pa.string(), pa.float32())),
        "nothing": pa.nulls(2),
    }
    pq.write_table(pa.table(columns), "cases.parquet")
    engine = kbstore.Engine(kbstore.parse_base(FARES))
    for output in "out.parquet", "out.jsonl", "out.csv", "out.xlsx":
        kbstore.answer_cases(engine, "cases.parquet", output)
        assert [str(fare) for fare in kbstore.read_table(output)["fare"].dropna()] == ["5"]
    assert pq.read_table("out.parquet").select(list(columns)).equals(pq.read_table("cases.parquet"))


def test_a_key_of_mixed_types_is_text_in_parquet_and_an_empty_file_has_its_schema():
    engine = kbstore.Engine(kbstore.parse_base(FARES))
    cases = [{"age": 1, "ref": 1, "more": {}}] * 300 + [{"age": 20.5, "ref": "A"}]
    kbstore.answer_cases(engine, save(cases, "cases.jsonl"), "out.parquet")
    table = pq.read_table("out.parquet")
    assert table["ref"].to_pylist()[-2:] == ["1", "A"] and table["age"].type == pa.float64()
    pq.write_table(pa.schema({"age": pa.int64()}).empty_table(), "none.parquet")
    assert kbstore.answer_cases(engine, "none.parquet", "out.parquet").count == 0
    assert pq.read_schema("out.parquet").types == [pa.int64(), pa.int64(), pa.string()]


def test_scores_add_up_over_chunks_and_leave_out_bad_rows():
    dice, engine = random.Random(1), kbstore.Engine(kbstore.parse_base("ATTRIBUTE fare NUMERIC\n" + FARES))
    rows = [[dice.choice([3, 30, ""]), dice.choice([5, 10, ""]), "#REF!"] for _ in range(700)]
    rows[5][0], rows[450][1], rows[699] = "old", "free", [3, 5, "Łódź"]
    pd.DataFrame(rows, columns=["Age", "fare", "note"]).to_csv("cases.csv", index=False)
    answered = kbstore.answer_cases(engine, "cases.csv", "out.csv")
    good = pd.DataFrame(rows, columns=["Age", "fare", "note"]).drop(index=[5, 450])
    assert answered.evaluation == evaluate(engine, good)
    assert answered.bad_rows == answered.statuses["fare"]["bad input"] == 2
    with open("out.csv", encoding="utf-8", newline="") as file:
        header, *written = csv.reader(file)
    assert header[0] == "\ufeffAge" and len(written) == 700 and written[-1][2:] == ["Łódź", "5", "decided"]
    assert written[5][3] == "" and written[5][4].startswith("bad input: row 7, column 'Age': ")
    assert written[450][4].startswith("bad input: row 452, column 'fare': ")


def test_marking_sets_aside_just_the_cases_that_fail_alone():
    engine = kbstore.Engine(kbstore.parse_base("IF a > 0 THEN b = {10 ** a + order.total}"))
    cases = [{"a": a, "order": {"total": total}} for a in (1, 400, "x", 2) for total in (1, "y")]
    frame = pd.DataFrame(cases)
    answers = engine.infer_many(frame, errors="mark")
    assert answers["b"].dropna().to_dict() == {0: 11, 6: 101}
    assert answers["b_status"].str.startswith("bad input").sum() == 6
    with pytest.raises(InputError, match=r"^case \d: "):
        engine.infer_many(frame)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, OSError])
@pytest.mark.parametrize("output", ["out.csv", "out.parquet"])
def test_a_failed_run_leaves_the_old_file(tmp_path, output, failure):
    def progress(stage, done, total):
        if stage == "Answering the cases" and done > 300:
            raise failure

    (tmp_path / output).write_text("old")
    with pytest.raises((KeyboardInterrupt, InputError)):
        kbstore.answer_cases(ENGINE, save(some_cases(700), "cases.jsonl"), output, progress=progress)
    assert (tmp_path / output).read_text() == "old" and set(os.listdir()) == {"cases.jsonl", output}


def test_one_revision_and_one_clock_serve_a_run(monkeypatch):
    monkeypatch.setattr(summary, "KEPT_ROWS", 100)
    with kbstore.open("store.db") as store:
        kb = store.create("clock", kbstore.parse_base("IF age > 0 THEN at = {now()}"))
        edit = lambda stage, done, _: done == 200 and kb.add("IF age > 0 THEN more = yes")  # noqa: E731
        cases = save([{"age": age} for age in range(1, 701)], "cases.parquet")
        answered = kbstore.answer_cases(kb.engine(), cases, "out.parquet", progress=edit)
        assert kb.status().revision == 2
    table = pq.read_table("out.parquet")
    assert (
        table["kbstore_revision"].unique().to_pylist() == [1] and len(table["at"].drop_null().unique()) == 1
    )
    with pytest.raises(LimitError, match="keep_all"):
        answered.rows  # noqa: B018


def test_arrow_and_polars_get_their_own_kind():
    cases = some_cases(300)
    table, expected = pa.Table.from_pylist(cases), one_by_one(ENGINE, cases)
    frame = pl.from_arrow(table).with_columns(pl.col("region").cast(pl.Categorical))
    assert ENGINE.infer_many(table).to_pylist() == ENGINE.infer_many(frame).to_dicts() == expected
    assert isinstance(ENGINE.infer_many(table.to_batches()[0]), pa.RecordBatch)
    assert json.loads(ENGINE.infer_many(table).schema.metadata[b"kbstore"])["unmatched_columns"] == ["id"]
    assert evaluate(ENGINE, frame).cases == 300
    narrow = kbstore.Engine(kbstore.parse_base("IF a <= 0.1 AND b.c <= 0.1 THEN d = yes"))
    schema = pa.schema({"a": pa.float32(), "b": pa.struct({"c": pa.float32()})})
    assert narrow.infer_many(pa.table({"a": [0.1], "b": [{"c": 0.1}]}, schema))["d"].null_count == 0


@pytest.mark.parametrize("name", ["cases.parquet", "cases.jsonl"])
def test_stored_cases_scores_and_impact_read_both_formats(name):
    save([{"age": 3, "fare": 5}, {"age": 30, "fare": 5}, {"age": None, "fare": 10}], name)
    with kbstore.open("store.db") as store:
        kb = store.create("fares", kbstore.parse_base(FARES))
        kb.cases.add(name, kind="record")
        assert kb.cases.count("record") == 3 and kbstore.evaluate(kb.engine(), name).accuracy == 0.5
        kb.replace("r2", "IF age < 18 THEN fare = 6")
        assert kb.impact(name).changed_cases == 1


def test_the_command_takes_pipes_and_fails_after_a_bad_row():
    with kbstore.open("kbstore.db") as store:
        store.create("fares", kbstore.parse_base(FARES))
    done = command("infer", "fares", "--cases", "-", "-o", "-", piped=b'{"age": 3}\n{"age"\n{"age": 30}\n')
    assert [json.loads(line)["fare"] for line in done.stdout.splitlines()] == [5, None, 10]
    assert done.returncode == 2 and b"1 row got no decision" in done.stderr and b"row 2: " in done.stderr
    done = command("infer", "fares", "--cases", "-", "--output-format", "parquet", piped=b"age\n3\n")
    assert done.returncode == 0 and pq.read_table(io.BytesIO(done.stdout))["fare"].to_pylist() == [5]


def test_the_core_works_without_pyarrow_and_says_how_to_get_it():
    save([{"age": 3}], "cases.jsonl")
    program = f"""
import sys
class Without:
    def find_spec(name, *_):
        if name == "pyarrow":
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Without)
import kbstore
engine = kbstore.Engine(kbstore.parse_base({FARES!r}))
kbstore.answer_cases(engine, "cases.jsonl", "out.csv")
assert kbstore.answer_cases(engine, "out.csv").evaluation.accuracy == 1 and "polars" not in sys.modules
kbstore.answer_cases(engine, "cases.jsonl", "out.parquet")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)
    assert "pip install 'kbstore[parquet]'" in done.stderr and not os.path.exists("out.parquet")


@pytest.mark.parametrize("rule", ["IF order.total > 1 THEN big = yes", "IF {order.total} > 1 THEN big = yes"])
def test_a_whole_chunk_may_lack_the_nested_facts(rule):
    cases = save([{"id": 1}] * 300 + [{"order": {"total": 2}}], "cases.jsonl")
    answered = kbstore.answer_cases(kbstore.Engine(kbstore.parse_base(rule)), cases)
    assert answered.statuses == {"big": {"decided": 1, "facts missing": 300}}
    assert answered.unmatched_columns == ["id"] and not answered.absent_inputs


def test_long_decimals_keep_their_digits_in_json_lines(tmp_path):
    engine = kbstore.Engine(kbstore.parse_base("IF {order.total > 1} THEN big = yes"))
    (tmp_path / "cases.jsonl").write_text('{"order": {"total": 1.00000000000000000001}, "gap": [NaN]}')
    kbstore.answer_cases(engine, "cases.jsonl", "out.jsonl")
    written = json.loads((tmp_path / "out.jsonl").read_text(), parse_float=str)
    assert written["order"] == {"total": "1.00000000000000000001"} and written["gap"] == [None]
    assert written["big_status"] == "decided"


DUE = """ATTRIBUTE due DATE
IF {due < today()} THEN late = yes
IF {due >= today()} THEN late = no
IF late = yes THEN days = {(today() - due).days}
IF TRUE THEN hour = {now().hour}
"""
MOMENTS = ["2027-01-04T23:30:00-05:00", "2027-01-05T04:30:00+00:00", "2026-12-01", None, "2031-07-09T08:00"]


@pytest.mark.parametrize("name", ["cases.jsonl", "cases.parquet", "cases.csv"])
def test_each_case_is_decided_at_its_own_now(name):
    engine, shared = kbstore.Engine(kbstore.parse_base(DUE)), datetime(2029, 2, 3, 17)
    cases = [
        {"due": due, "now": now}
        for due in ("2027-01-04", "2028-01-01", None)
        for now in MOMENTS
        if due or now
    ]
    pd.DataFrame(cases).to_csv(name, index=False) if name.endswith("csv") else save(cases, name)
    answered = kbstore.answer_cases(engine, name, now=shared)
    assert not answered.unmatched_columns
    for case, (_, row) in zip(cases, answered.answers.iterrows(), strict=True):
        now = datetime.fromisoformat(case["now"]) if case["now"] else shared
        alone = engine.infer({"due": case["due"]}, now=now)
        for output, status in alone.status.items():
            assert row[f"{output}_status"] == status
            assert alone.values.get(output, ()) == (() if pd.isna(row[output]) else (row[output],))


def test_a_now_may_be_a_timestamp_and_a_wrong_one_spoils_its_row():
    engine = kbstore.Engine(kbstore.parse_base(DUE))
    cases = pd.DataFrame({"due": "2027-01-04", "Now": pd.to_datetime(["2027-01-03", "2027-01-09", None])})
    assert list(engine.infer_many(cases, now=datetime(2020, 1, 1))["late"]) == ["no", "yes", "no"]
    marked = engine.infer_many(cases.assign(Now=["2027-01-03", "soon", 5]), errors="mark")["late_status"]
    assert [status.startswith("bad input: column 'Now': now must") for status in marked] == [
        False,
        True,
        True,
    ]


@pytest.mark.parametrize("fact", ["mood", "now"])
def test_a_log_is_replayed_as_it_was_decided(fact):
    lines = [
        {"now": now, "facts": {"due": "2027-01-04", fact: "calm"}, "expected": {"late": late}}
        for now, late in [
            ("2027-01-03T09:00", "no"),
            ("2027-01-05T09:00", "yes"),
            ("2027-02-01T09:00", "yes"),
        ]
    ]
    rules = f"{DUE}IF {fact} = calm THEN tone = soft"
    with kbstore.open("store.db") as store:
        kb = store.create("due", kbstore.parse_base(rules))
        assert kbstore.answer_cases(kb.engine(), save(lines, "log.jsonl")).evaluation.accuracy == 1
        lenient = kbstore.parse_base(rules.replace("today()}", 'today() - duration("P7D")}'))
        log = kbstore.read_table("log.jsonl", expected=lenient.attributes)
        assert set(kb.impact(log, new=lenient).cases.index) == {2}
