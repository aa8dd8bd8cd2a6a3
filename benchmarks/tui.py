"""The review queue opens at 100,000 rules within 2 times its time at 1,000."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import kbstore
from benchmarks.timing import print_table
from kbstore_tui import KBStoreApp
from tests import workloads

SIZES = 1_000, 100_000
ROUNDS = 7


async def opening(path):
    """Seconds from opening the store anew until the first item is drawn beside its like rules."""
    start = time.perf_counter()
    with kbstore.open(path) as store:
        app = KBStoreApp(store, "flat")
        async with app.run_test(size=(160, 50)) as pilot:
            while not app.page("Queue").comparison.related:
                await asyncio.sleep(0.002)
                if time.perf_counter() - start > 60:
                    raise TimeoutError("the queue showed no item")
            await pilot.pause(0)
            return time.perf_counter() - start


def report(paths):
    times = {size: [] for size in paths}
    for _ in range(ROUNDS):
        for size, path in paths.items():
            times[size].append(asyncio.run(opening(path)))
    medians = {size: statistics.median(taken) for size, taken in times.items()}
    rows = []
    for size, path in paths.items():
        with kbstore.open(path) as store:
            items = store.kb("flat").status().open
        rows.append(
            [f"{size:,}", f"{items:,}", f"{medians[size]:.2f} s", f"{medians[size] / medians[SIZES[0]]:.2f}"]
        )
    print_table(
        "Opening the review queue (target: a ratio within 2)", ["Rules", "Open items", "Time", "Ratio"], rows
    )


def main():
    with tempfile.TemporaryDirectory() as folder:
        paths = {size: Path(folder, f"{size}.db") for size in SIZES}
        for size, path in paths.items():
            with kbstore.open(path) as store:
                store.create("flat", workloads.base("flat", size))
        report(paths)


if __name__ == "__main__":
    main()
