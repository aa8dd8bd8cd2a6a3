"""This command writes a change as a page to sign."""

from typing import Annotated

from kbstore.cli.options.common import Effort, Name, New
from kbstore.cli.options.declaring import option, revision_argument, whole
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.errors import InputError


def report(
    call: Call,
    name: Name,
    old: Annotated[
        str | None, revision_argument("[OLD]", "A revision or release. Default: the last release before NEW.")
    ] = None,
    new: New = None,
    output: Annotated[str | None, option("--output -o", "FILE", "The .html file to write.")] = None,
    limit: Annotated[int, whole("--limit -n", "List so many regions of each attribute.", least=1)] = 100,
    effort: Effort = 1,
) -> None:
    """Write a change as one page to read, print and sign.

    The page holds the rules, the decisions that change, the tests, the findings opened and closed, the
    authors and the approval. By default it covers everything since the last release. With no release before
    NEW, it covers that one revision.

    Examples:
      kbstore report demo --output change.html
      kbstore report demo 1 2 --json
    """
    kb = call.kb(name)
    if output is None and not call.json:
        raise InputError("say where the page goes, as in --output change.html")
    with working("Writing the report") as progress:
        found = kb.change_report(old, new, output, limit=limit, effort=effort, progress=progress)
    start = found.old if found.old.revision else "no rules"
    call.report(found, f"Wrote the change from {start} to {found.new} to {output}")
