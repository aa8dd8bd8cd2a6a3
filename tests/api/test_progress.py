"""Long work says which step it is at, and how far it has got."""

from itertools import groupby

import pytest

import kbstore
from kbstore import progress
from kbstore.storage import rows
from tests import workloads


@pytest.mark.parametrize("suffix", ["rules", "json", "csv"])
def test_each_step_of_an_import_and_an_export_counts_up_to_its_end(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "_STEP", 20)
    monkeypatch.setattr(rows, "BATCH", 20)
    file, heard = tmp_path / f"flat.{suffix}", []
    with progress.listening(lambda *report: heard.append(report)):
        kbstore.write(workloads.base("flat", 70), file)
    with kbstore.open(tmp_path / "store.db") as store:
        kbstore.import_rules(store, file, "flat", progress=lambda *report: heard.append(report))

    steps = {stage: list(reports) for stage, reports in groupby(heard, key=lambda report: report[0])}
    for stage in "Writing the rules", "Reading the rules", "Saving the rules", "Saving the analysis":
        done = [report[1] for report in steps[stage]]
        assert len(set(done)) > 3 and done == sorted(done) and done[-1] == steps[stage][-1][2]
    assert {"Finding neighbours", "Checking rules", "Finding representatives"} <= steps.keys()
