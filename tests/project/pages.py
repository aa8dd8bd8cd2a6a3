"""Finds the examples in the manual's pages, and runs those for a shell."""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TUTORIAL = ROOT / "docs" / "tutorial.md"
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def shell(script, folder):
    """Return all that the script prints, errors too. It must not fail."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {name: value for name, value in os.environ.items() if name != "KBSTORE_DB"} | {"PATH": path}
    done = subprocess.run(
        ["bash", "-ec", f"exec 2>&1\n{script}"],
        cwd=folder,
        env=environment,
        input="",
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{script}\nprinted\n{done.stdout}"
    return done.stdout
