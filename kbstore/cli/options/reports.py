"""This option chooses a report for a build server."""

from typing import Annotated

from kbstore.cli.options import completion
from kbstore.cli.options.declaring import option
from kbstore.cli.options.values import refuse
from kbstore.errors import one_of

_FORMS = "sarif junit github"
Report = Annotated[
    str | None,
    option(
        "--report",
        "FORMAT",
        "Print a report for a build server instead: sarif, junit or github.",
        autocompletion=completion.among(_FORMS),
    ),
]


def report_form(report: str | None, json: bool) -> str | None:
    """Refuse a wrong form before any long work is done."""
    if report is None:
        return None
    refuse("does not go with --report", json=json)
    return one_of("report", report, _FORMS.split())
