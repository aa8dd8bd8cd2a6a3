"""Nursery's cases go from Parquet to Parquet, on one machine and on Dask: python -m benchmarks streams"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import kbstore
from benchmarks.timing import print_table

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
COLUMNS = ["parents", "has_nurs", "form", "children", "housing", "finance", "social", "health"]
SIZES = 1_000_000, 10_000_000
GROUP_ROWS = 250_000


def nursery():
    return kbstore.Engine(kbstore.read(DATA / "papers/nursery.rul"))


def on_one_machine(cases, answers):
    kbstore.answer_cases(nursery(), cases, answers)


def on_dask(cases, answers):
    import dask.dataframe as dd
    from distributed import Client, LocalCluster

    from kbstore.integrations.dask import infer_many

    place = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(Path(cases).parent)}
    place["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **place) as cluster, Client(cluster):
        infer_many(nursery(), dd.read_parquet(cases, split_row_groups=True)).to_parquet(
            answers, write_index=False
        )


def measured(way, cases, answers):
    """Run it in a process of its own. Time counts all its children too, and memory is that of the largest."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "benchmarks.streams", way.__name__, cases, answers])
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def write_cases(path, size):
    """Draw cases at random, and print how often `infer`, a case at a time, gives each answer to them."""
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.parquet as pq

    cases = pd.read_csv(DATA / "records/nursery.data", names=COLUMNS, usecols=range(8), dtype=str)
    table, drawn = pa.table(cases), np.random.default_rng(0).integers(len(cases), size=int(size))
    with pq.ParquetWriter(path, table.schema) as writer:
        for start in range(0, len(drawn), GROUP_ROWS):
            writer.write_table(table.take(drawn[start : start + GROUP_ROWS]))
    engine, counts = nursery(), Counter()
    for case, times in zip(cases.to_dict("records"), np.bincount(drawn).tolist(), strict=True):
        counts[engine.infer(case).get(engine.base.outputs[0])] += times
    print(json.dumps(counts))


def count_answers(path):
    import pyarrow.parquet as pq

    name = nursery().base.outputs[0]
    counts = pq.read_table(path, columns=[name])[name].value_counts().to_pylist()
    print(json.dumps({each["values"]: each["counts"] for each in counts}))


def apart(step, *arguments):
    """A child starts with its parent's peak memory, so the parent holds no table."""
    return json.loads(
        subprocess.check_output([sys.executable, "-m", "benchmarks.streams", step.__name__, *arguments])
    )


def main():
    rows = []
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            cases = f"{folder}/cases.parquet"
            expected = apart(write_cases, cases, str(size))
            for name, way in ("One machine", on_one_machine), ("Dask", on_dask):
                clock, processor, memory = measured(way, cases, answers := f"{folder}/{name}.parquet")
                assert apart(count_answers, answers) == expected
                rows.append([name, f"{size:,}", f"{clock:.0f} s", f"{processor:.1f} s", f"{memory:.0f} MiB"])
    print_table("Streams", ["Where", "Cases", "Clock", "Processor", "Peak memory"], rows)


if __name__ == "__main__":
    if sys.argv[1:]:
        globals()[sys.argv[1]](*sys.argv[2:])
    elif DATA.is_dir():
        main()
    else:
        print("\nstreams is left out: the third-party files in ../shared/data are absent")
