"""This command explains the kinds of finding."""

from typing import Annotated

from kbstore.cli.options import completion
from kbstore.cli.options.declaring import argument
from kbstore.cli.output.lines import emit, hint, say, write_data
from kbstore.cli.output.tables import table
from kbstore.cli.place import Call


def findings(
    call: Call,
    kind: Annotated[
        str | None, argument("[KIND]", "The one to explain.", autocompletion=completion.kinds)
    ] = None,
) -> None:
    """List the kinds of finding, or explain one.

    The kind is the word in brackets after a finding of `kbstore check`. Its explanation has a bad and a good
    example. For the findings of a base, use `kbstore queue`.

    Examples:
      kbstore findings
      kbstore findings shadowed
    """
    from kbstore.findings import FINDINGS

    if call.json:
        emit(FINDINGS[kind] if kind else [FINDINGS[name] for name in FINDINGS])
    elif kind:
        finding = FINDINGS[kind]
        say((finding.name, "bold"), f" ({finding.severity})")
        for paragraph in finding.explanation.split("\n\n"):
            say()
            if "\n  " in paragraph:  # An example is not wrapped, so that it can be copied.
                write_data(f"{paragraph}\n")
            else:
                say(" ".join(paragraph.split()))
    else:
        table(
            ("Kind", "Severity", "Means"), [(n, FINDINGS[n].severity, FINDINGS[n].summary) for n in FINDINGS]
        )
        hint("For examples", "kbstore findings KIND")
