"""These commands list, compare and restore a base's revisions."""

from typing import Annotated

from kbstore.cli.options.common import DryRun, Limit, Message, Name, New, Old, OptionalKey
from kbstore.cli.options.declaring import whole_argument
from kbstore.cli.output.lines import emit, say
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.edits import report_edit, tally
from kbstore.cli.views.history import show_log
from kbstore.cli.views.rules import show_difference


def log(call: Call, name: Name, key: OptionalKey = None, limit: Limit = None) -> None:
    """List the revisions, newest first.

    Examples:
      kbstore log demo --limit 10
      kbstore log demo zone-home
    """
    revisions = call.kb(name).log(limit, key=key)
    if call.json:
        emit(revisions)
    else:
        show_log(revisions)


def diff(call: Call, name: Name, old: Old = None, new: New = None) -> None:
    """Show what changed between two revisions.

    Examples:
      kbstore diff demo
      kbstore diff demo 1
    """
    kb = call.kb(name)
    new = kb.revision if new is None else new
    old = new - 1 if old is None else old
    with working("Reading the revisions"):
        changes = kb.diff(old, new)
    if call.json:
        emit({"old": old, "new": new, **changes.to_json()})
        return
    span = f"From revision {old} to {new}" if old else f"From nothing to revision {new}"
    say((f"{span}: {tally(changes) if changes else 'no difference'}", "bold"))
    show_difference(changes)


def revert(
    call: Call,
    name: Name,
    revision: Annotated[int, whole_argument("REVISION", "The revision to go back to.")],
    message: Message = "",
    dry_run: DryRun = False,
) -> None:
    """Make a base as it was, by a new revision.

    Examples:
      kbstore revert demo 1 -m "Start again"
    """
    with working("Reverting") as progress:
        report = call.kb(name).revert(revision, message, dry_run=dry_run, progress=progress)
    report_edit(call, report, dry_run=dry_run)
