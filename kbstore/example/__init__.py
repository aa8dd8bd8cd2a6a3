"""The bundled example: an invented parcel shop, with a few slips for the queue to find. See docs/demo.md."""

from importlib.resources import files
from pathlib import Path

NAME = "demo"
RELEASE = "2026-Q4"
RULES = Path(str(files(__name__) / "parcels.rules"))
"""The draft that follows the release. It adds a surcharge, and the slips."""
CASES = Path(str(files(__name__) / "parcels.csv"))
"""Parcels, each with the answers that the rules give once their slips are mended."""
TESTS = Path(str(files(__name__) / "tests.csv"))
"""The stored tests. The release passes them all, and the draft fails one."""
