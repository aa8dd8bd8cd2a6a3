"""How every benchmark measures: sides take turns in one run, and a figure is a ratio of medians."""

import statistics
import time


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def medians(sides, rounds=5):
    """The median seconds of each named action, interleaved."""
    times = {name: [] for name in sides}
    for _ in range(rounds):
        for name, action in sides.items():
            times[name].append(seconds(action))
    return {name: statistics.median(taken) for name, taken in times.items()}


def print_table(title, header, rows):
    """A Markdown table, ready for the docs."""
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
