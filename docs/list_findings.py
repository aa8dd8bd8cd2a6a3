"""Writes the last section of findings.md from the findings' docstrings: `python docs/list_findings.py`."""

import re
from pathlib import Path
from textwrap import dedent

from kbstore.findings import FINDINGS

PAGE = Path(__file__).with_name("findings.md")
HEADING = "## Kinds of finding\n"
EXAMPLE = re.compile(r"^((?:Bad|Good)\b.*:)\n((?:    .*\n?)+)", re.MULTILINE)


def page():
    parts = [PAGE.read_text(encoding="utf-8").partition(HEADING)[0] + HEADING]
    parts.append("<!-- docs/list_findings.py writes this section from the findings' docstrings. -->\n")
    for name in (name for name, version in FINDINGS.versions.items() if not version):
        finding = FINDINGS[name]
        text = EXAMPLE.sub(lambda m: f"{m[1]}\n\n```text\n{dedent(m[2]).strip()}\n```\n", finding.explanation)
        parts.append(f"### `{name}`\n\nIts severity is `{finding.severity}`. {text.strip()}\n")
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
