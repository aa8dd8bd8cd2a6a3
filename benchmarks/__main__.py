"""Runs every benchmark, or those named: python -m benchmarks [NAME ...]"""

import subprocess
import sys

ALL = [
    "inference",
    "models",
    "maintenance",
    "earlier",
    "largest",
    "comparison",
    "growth",
    "tui",
    "detectors",
    "readers",
    "service",
    "streams",
    "real_faults",
    "planted_faults",
    "known_cases",
    "clusters",
    "study",
]

for name in sys.argv[1:] or ALL:
    # A process for each, so that none inherits another's memory.
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
