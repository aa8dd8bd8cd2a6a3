"""How the time of each main command grows with ten times the input.

python -m benchmarks.growth [SHAPE ...] [COMMAND ...] [SMALLER SIZE]

Each command runs in a fork of one process that has already run them all, so that start-up hides no growth and no
command inherits another's work. The files of cases grow with the rules.
"""

import csv
import gc
import multiprocessing
import shutil
import signal
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from itertools import cycle, islice
from pathlib import Path

from benchmarks.shapes import SHAPES, base_text
from benchmarks.timing import print_table
from kbstore.cli.exits import ExitCode
from kbstore.cli.running import run

COMMANDS = ["check", "import", "queue", "edit", "remove", "gaps", "compare", "infer", "test", "export"]
SIZE, ALLOWED, LIMIT_SECONDS = 250, 15, 20


def prepare(folder, shape, size):
    """Writes a base, its edited copy and its cases, and gives the arguments of each command."""
    folder.mkdir()
    rows, old, new = list(SHAPES[shape](size)), folder / "old.rules", folder / "new.rules"
    middle, cases = len(rows) // 2, folder / "cases.csv"
    edited = rows[middle]._replace(value="changed" if str(rows[middle].value)[0].isalpha() else 7)
    old.write_text(base_text(shape, rows))
    new.write_text(base_text(shape, [*rows[:middle], edited, *rows[middle + 1 :]]))
    with cases.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*rows[0].facts, rows[-1].output])
        # Where each rule adds an output, the answers to a case for each rule would themselves be quadratic.
        last = [row for row in rows if row.output == rows[-1].output]
        for row in islice(cycle(last), max(25, len(last))):
            writer.writerow([*row.facts.values(), row.value if row.expected is None else row.expected])
    return {
        "check": [old],
        "import": [old, "--kb", "base"],
        "queue": ["base"],
        "edit": ["base", f"r{middle + 1}", edited.text],
        "remove": ["base", f"r{len(rows)}"],
        "gaps": [old],
        "compare": [old, new],
        "infer": ["base", "--cases", cases, "--output", folder / "answers.csv"],
        "test": [old, "--cases", cases],
        "export": ["base", folder / "exported.rules"],
    }


def perform(folder, command, arguments):
    """Runs a command on its own copy of the imported store, and gives its processor time."""
    imported, store = folder / "import.db", folder / f"{command}.db"
    if command == "import":
        store.unlink(missing_ok=True)
    elif "base" in arguments:
        shutil.copy(imported, store)
    with (folder / "said.txt").open("w") as said, redirect_stdout(said), redirect_stderr(said):
        start = time.process_time()
        code = run([command, *map(str, arguments), "--db", str(store)])
        taken = time.process_time() - start
    assert code in (ExitCode.DONE, ExitCode.FINDINGS), (folder / "said.txt").read_text()
    return taken


def forked(*job):
    """The time of `perform` in a process of its own, or None if it reached the limit."""

    def work():
        signal.setitimer(signal.ITIMER_PROF, LIMIT_SECONDS)
        taken.value = perform(*job)

    context = multiprocessing.get_context("fork")
    taken = context.Value("d")
    process = context.Process(target=work)
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGPROF), f"{job[1]} failed in {job[0].name}"
    return None if process.exitcode else taken.value


def measure(folder, shape, size, commands, timer):
    folder = folder / f"{shape}{size}"
    arguments, times = prepare(folder, shape, size), {}
    stored = [command for command in commands if "base" in arguments[command]]
    for command in dict.fromkeys(["import"] * bool(stored) + commands):
        lacks_store = command in stored and times.get("import", 0) is None
        times[command] = None if lacks_store else timer(folder, command, arguments[command])
    return times


def cell(small, large):
    if small is None or large is None:
        return f"**over {LIMIT_SECONDS} s**"
    growth = f"{large / small:.0f} ({large:.2f} s)"
    return f"**{growth}**" if large > ALLOWED * small else growth


def main():
    words = sys.argv[1:]
    if unknown := [word for word in words if word not in (*SHAPES, *COMMANDS) and not word.isdigit()]:
        sys.exit(f"unknown: {', '.join(unknown)}; choose from {', '.join([*SHAPES, *COMMANDS])}")
    shapes = [word for word in words if word in SHAPES] or list(SHAPES)
    commands = [word for word in words if word in COMMANDS] or COMMANDS
    size = next((int(word) for word in words if word.isdigit()), SIZE)
    gc.set_threshold(5_000_000)  # As the command does.

    title = f"Growth in processor time from {size:,} to {10 * size:,}, and the longer time. Over {ALLOWED} is bold"
    with tempfile.TemporaryDirectory() as scratch:
        print_table(title, ["Shape", *commands], [])
        for shape in shapes:
            measure(Path(scratch), shape, 20, commands, perform)
            small, large = (measure(Path(scratch), shape, n, commands, forked) for n in (size, 10 * size))
            print("|", " | ".join([shape, *(cell(small[c], large[c]) for c in commands)]), "|", flush=True)


if __name__ == "__main__":
    main()
