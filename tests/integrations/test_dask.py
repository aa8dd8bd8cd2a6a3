import os
from collections import Counter

import dask.dataframe as dd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster

import kbstore
from kbstore.inference.provenance import Provenance
from kbstore.integrations.dask import infer_many
from tests.batch_cases import ANSWER_TYPES, RULES, Watched, some_cases


def test_two_worker_processes_answer_as_one_machine_does(tmp_path):
    log, table = tmp_path / "copies", pa.Table.from_pylist(some_cases(1200))
    engine = Watched(kbstore.parse_base(RULES), Provenance("offers", 7, None), log)
    (tmp_path / "cases").mkdir()
    for number in range(12):
        pq.write_table(table.slice(100 * number, 100), tmp_path / "cases" / f"{number:02}.parquet")
    place = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    place["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **place) as cluster, Client(cluster) as client:
        workers = set(client.run(os.getpid).values())
        cases = dd.read_parquet(tmp_path / "cases", dtype_backend="pyarrow")
        answered = infer_many(engine, cases)
        answered.to_parquet(tmp_path / "answers", write_index=False)
        copies = Counter(map(int, log.read_text().split()))
        assert answered.npartitions == 12 and [copies[worker] for worker in workers] == [1, 1]

        spoilt = cases[["id", "region"]].assign(age=cases["id"].astype(str).replace("5", "old"))
        statuses = infer_many(engine, spoilt, "offer", errors="mark").compute()["offer_status"]
        assert list(statuses.str.startswith("bad input: column 'age'")) == [n == 5 for n in range(1200)]
        with pytest.raises(kbstore.InputError, match="case 5: "):
            infer_many(engine, spoilt).compute()

    written, expected = pq.read_table(tmp_path / "answers").sort_by("id"), engine.infer_many(table)
    assert written.select(expected.column_names).to_pylist() == expected.to_pylist()
    assert written.select(table.column_names).to_pylist() == table.to_pylist()
    assert {name: answered.dtypes[name].pyarrow_dtype for name in ANSWER_TYPES} == ANSWER_TYPES
    assert written["kbstore_revision"].unique().to_pylist() == [7]
