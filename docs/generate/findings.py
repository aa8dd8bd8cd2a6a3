"""Each kind of finding, from the registry."""

from docs.generate.markdown import prose, table
from kbstore.findings import FINDINGS
from kbstore_tui.wording import kind_name


def page():
    findings = {name: FINDINGS[name] for name, plugin in FINDINGS.versions.items() if not plugin}
    yield "# Kinds of finding"
    yield "`kbstore findings KIND` prints the same. [Findings](../findings.md) says how they are ranked and judged."
    yield table(
        ["Kind", "Severity", "In the TUI"],
        ((f"[`{name}`](#{name})", f"`{one.severity}`", kind_name(name)) for name, one in findings.items()),
    )
    for name, finding in findings.items():
        yield f"## `{name}`"
        yield prose(finding.explanation)
