"""Reading, importing and a cold edit beside release 0.1.0, which is taken from the git history.

python -m benchmarks.earlier [SIZE ...]
"""

import compileall
import io
import random
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from benchmarks.processes import command, python
from benchmarks.timing import print_table
from tests import workloads

RELEASE = "907af41"
ROUNDS = {30_000: 3, 100_000: 1}
EDITS = 5
WRITE = """
import kbstore
base = kbstore.read(sys.argv[1])
for path in sys.argv[2:]:
    kbstore.write(base, path)
"""
READ = """
from hashlib import sha256
from kbstore import read
start = time.process_time()
base = read(sys.argv[1])
print(time.process_time() - start, sha256("".join(map(str, base)).encode()).hexdigest())
"""


def unpack_release(folder):
    archive = subprocess.check_output(["git", "archive", RELEASE, "kbstore", "migrations"])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    shutil.move(folder / "migrations", folder / "kbstore")
    for source in folder, "kbstore", "migrations":  # As an install does, so that no timed start compiles.
        compileall.compile_dir(source, quiet=1)
    assert python("import kbstore; print(kbstore.__file__)", source=folder)[0].startswith(str(folder))
    return folder


def in_turns(job, sources, rounds):
    """Each version's median seconds. A job gives its seconds, and something that both must agree on."""
    runs = [[job(source, turn) for source in sources] for turn in range(rounds)]
    assert all(ours[1] == theirs[1] for ours, theirs in runs), "the versions disagree"
    return [statistics.median(seconds for seconds, _ in side) for side in zip(*runs, strict=True)]


def measure(folder, release, size):
    sources, rounds = (None, release), ROUNDS.get(size, 3)
    ranges, flat = folder / "ranges.rules", folder / "flat.rules"
    ranges.write_text(workloads.base_text("ranges", size))
    flat.write_text(workloads.base_text("flat", size))
    files = [ranges.with_suffix(suffix) for suffix in (".csv", ".json", ".xlsx")]
    python(WRITE, ranges, *files, source=release)

    def run(source, turn, *arguments):
        store = "--db", folder / f"{'earlier' if source else 'today'}{turn}.db"
        _, cost = command(*arguments, *store, source=source)
        return cost.processor, command("rules", "flat", *store, source=source)[0]

    def read(file):
        def job(source, _):
            seconds, digest = python(READ, file, source=source)[0].split()
            return float(seconds), digest

        return job

    def load(source, turn):
        return run(source, turn, "import", flat, "--kb", "flat")

    def edit(source, turn):
        return run(source, 0, "edit", "flat", f"r{7 + turn}", workloads.rule_text(random.Random(size + turn)))

    for file in files:
        yield f"Reading {file.suffix[1:].upper()}", *in_turns(read(file), sources, rounds)
    yield "`kbstore import`", *in_turns(load, sources, rounds)
    yield "`kbstore edit` from a cold start", *in_turns(edit, sources, EDITS)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        release = unpack_release(Path(scratch, "release"))
        for size in list(map(int, sys.argv[1:])) or ROUNDS:
            folder = Path(scratch, str(size))
            folder.mkdir()
            rows = [
                (job, f"{ours:.2f} s", f"{theirs:.2f} s", f"{theirs / ours:.1f}")
                for job, ours, theirs in measure(folder, release, size)
            ]
            print_table(f"Processor time at {size:,} rules", ["Job", "Today", "0.1.0", "Times faster"], rows)


if __name__ == "__main__":
    main()
