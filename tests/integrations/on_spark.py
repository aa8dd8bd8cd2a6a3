"""`make spark` runs this test, which needs Java and is too slow for the suite."""

import os
import sys
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import SparkSession, functions

import kbstore
from kbstore.inference.provenance import Provenance
from kbstore.integrations.spark import infer_many
from tests.batch_cases import RULES, Watched, some_cases


@pytest.fixture
def spark(tmp_path, monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.local.dir": str(tmp_path),
        "spark.sql.warehouse.dir": str(tmp_path),
    }
    with SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
        yield session


def test_two_worker_processes_answer_as_one_machine_does(spark, tmp_path):
    log, table = tmp_path / "copies", pa.Table.from_pylist(some_cases(1200))
    engine = Watched(kbstore.parse_base(RULES), Provenance("offers", 7, None), log)
    pq.write_table(table, tmp_path / "cases.parquet")
    cases = spark.read.parquet(str(tmp_path / "cases.parquet")).repartition(12)

    answered = infer_many(engine, cases)
    types = {"points": "bigint", "fee": "double", "review": "date", "perks": "array<string>"}
    assert types.items() <= dict(answered.dtypes).items()
    written, expected = answered.toArrow().sort_by("id"), engine.infer_many(table)
    assert written.select(expected.column_names).to_pylist() == expected.to_pylist()
    assert written.select(table.column_names).to_pylist() == table.to_pylist()
    assert written["kbstore_revision"].unique().to_pylist() == [7]
    copies = Counter(pid for pid in map(int, log.read_text().split()) if pid != os.getpid())
    assert list(copies.values()) == [1, 1]

    spoilt = cases.withColumn("age", functions.when(cases.id == 5, "old").otherwise("30"))
    marked = infer_many(engine, spoilt, "offer", errors="mark")
    assert [row.id for row in marked.where(marked.offer_status.startswith("bad input")).collect()] == [5]
