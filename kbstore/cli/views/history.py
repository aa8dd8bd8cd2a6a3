"""This module shows a list of revisions."""

from collections.abc import Sequence

import kbstore
from kbstore.cli.output.tables import table
from kbstore.cli.output.words import Id, local, signature
from kbstore.wording import listed


def show_log(revisions: Sequence["kbstore.Revision"], indent: int = 0) -> None:
    rows = [
        (Id(r.number), local(r.time), signature(r.author, r.role), _changes(r), _message(r))
        for r in revisions
    ]
    table(("Rev", "When", "Author", "Rules", "Message"), rows, indent=indent)


def _message(revision: "kbstore.Revision") -> str:
    broken = listed([str(number) for number in revision.accepted], 5)
    return revision.message + (
        broken and f" [accepted, though it broke test{'s' * (len(revision.accepted) > 1)} {broken}]"
    )


def _changes(revision: "kbstore.Revision") -> str | None:
    counts = {"+": revision.added, "~": revision.changed, "-": revision.removed}
    return " ".join(f"{sign}{count:,}" for sign, count in counts.items() if count) or None
