"""What only a process of its own shows: its imports, its limits, its pipes and its signals."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import kbstore

resource = pytest.importorskip("resource")

KBSTORE = [sys.executable, "-m", "kbstore"]
HEAVY = {"pandas", "scipy", "sklearn", "textual", "alembic", "openpyxl", "matplotlib", "psycopg"}


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run([*KBSTORE, *arguments], text=True, timeout=120, check=False, **options)


IMPORTS = """
import sys
from kbstore.cli.running import run
for line in sys.argv[1:]:
    assert run(line.split()) == 0
    print(*sys.modules, file=sys.stderr)
"""


def test_a_command_loads_only_what_it_needs(demo):
    lines = "--help", "rules demo", "infer demo country=Spain", "queue demo", "remove demo zone-home"
    ran = subprocess.run([sys.executable, "-c", IMPORTS, *lines], capture_output=True, text=True, check=True)
    after_help, _, after_reading, _, after_editing = (set(row.split()) for row in ran.stderr.splitlines())
    assert after_help & {"numpy", "sqlalchemy"} == set()
    assert "kbstore.findings.ranking" in after_editing - after_reading
    assert after_editing & {*HEAVY, "kbstore.formats.decision_table"} == set()


def test_checking_a_file_loads_no_database_library(tmp_path):
    (tmp_path / "a.rules").write_text("IF size = large THEN box = crate\nIF size = small THEN box = bag\n")
    command = [sys.executable, "-c", IMPORTS, "check a.rules"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)
    assert "kbstore.findings.ranking" in ran.stderr.split()
    assert set(ran.stderr.split()) & {*HEAVY, "sqlalchemy"} == set()


@pytest.mark.parametrize(
    ("name", "unused"), [("a.dmn", {"decision_table", "dmn.writing"}), ("a.csv", {"dmn", "json", "rses"})]
)
def test_checking_a_file_loads_only_its_reader(tmp_path, name, unused):
    rules = "IF size IN (large, huge) THEN box = crate\nIF size != huge AND mass < 5 THEN label = light"
    kbstore.write(kbstore.parse_base(rules), tmp_path / name)
    command = [sys.executable, "-c", IMPORTS, f"check {name} --severity error"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path).stderr.split()
    assert f"kbstore.formats.{'dmn' if name == 'a.dmn' else 'decision_table'}.reading" in loaded
    assert set(loaded) & {*HEAVY, "sqlalchemy", "regex", *(f"kbstore.formats.{n}" for n in unused)} == set()


@pytest.mark.parametrize("line", ["rules demo", "--help"])
def test_a_closed_pipe_ends_quietly(demo, line):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        ran = run(*line.split(), stdout=pipe)
    assert (ran.returncode, ran.stderr) == (141, "")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")
def test_output_to_a_full_disk():
    with open("/dev/full", "w") as full:
        ran = run("--version", stdout=full)
    assert ran.returncode == 3 and ran.stderr.startswith("error: the output cannot be written")
    assert ran.stderr.count("\n") == 1


@pytest.mark.parametrize("line", ["import big.rules", "export demo big.rules --format dmn"])
def test_a_full_disk_loses_nothing(cli, demo, line):
    text = "".join(f"IF a = v{n} THEN b = {n}\n" for n in range(1000))
    Path("big.rules").write_text(text)
    before, files = cli("list").out, sorted(os.listdir())
    ran = run(*line.split(), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)))
    assert ran.returncode == 3 and ran.stderr.startswith("error: ") and ran.stderr.count("\n") == 1, ran
    assert (cli("list").out, sorted(os.listdir()), Path("big.rules").read_text()) == (before, files, text)


def test_the_worker_stops_cleanly_on_sigterm(cli, demo):
    cli("configure tickets --deferred")
    cli("remove tickets dear")
    with subprocess.Popen([*KBSTORE, "worker"], stderr=subprocess.PIPE, text=True) as worker:
        try:
            assert "watching" in worker.stderr.readline()
            assert "tickets: analysed revision 2" in worker.stderr.readline()
        finally:
            worker.send_signal(signal.SIGTERM)
        assert worker.stderr.read().endswith("stopped\n")
    assert worker.returncode == 0
