"""These commands list, compare and restore a base's revisions."""

from kbstore.cli.commands.editing import Change
from kbstore.cli.options.common import Limit, Name, New, Old, OptionalKey, Revision
from kbstore.cli.output.lines import emit, say
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.edits import report_edit, tally
from kbstore.cli.views.history import show_log
from kbstore.cli.views.rules import show_difference


def log(call: Call, name: Name, key: OptionalKey = None, limit: Limit = None) -> None:
    """List a base's revisions, newest first.

    Each comes with its time, author and message. Give a key for the revisions that changed that rule.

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
    """Show how the rules changed between two revisions.

    By default it shows the last revision. To see which answers change, use `kbstore compare`.

    Examples:
      kbstore diff demo
      kbstore diff demo 1
    """
    kb = call.kb(name)
    first, last = kb.span(old, new)
    with working("Reading the revisions"):
        changes = kb.diff(first, last)
    if call.json:
        emit({"old": first, "new": last, **changes.to_json()})
        return
    span = f"From revision {first} to {last}" if first else f"From nothing to revision {last}"
    say((f"{span}: {tally(changes) if changes else 'no difference'}", "bold"))
    show_difference(changes)


def revert(change: Change, name: Name, revision: Revision) -> None:
    """Make a base as it was at an earlier revision.

    This makes a new revision, so the history stays whole. To take back one revision alone, use `kbstore
    undo`.

    Examples:
      kbstore revert demo 1 -m "Start again"
    """
    with working("Reverting") as progress:
        report = change.kb(name).revert(revision, progress=progress, **change.options)
    report_edit(change, name, report, dry_run=change.dry_run)


def undo(change: Change, name: Name, revision: Revision) -> None:
    """Take back one revision, and keep those after it.

    It makes a new revision, and is refused if a later one changed the same rule or declaration.

    Examples:
      kbstore remove demo zone-world
      kbstore remove demo price-spring-offer
      kbstore undo demo 3
    """
    with working("Undoing") as progress:
        report = change.kb(name).undo_revision(revision, progress=progress, **change.options)
    report_edit(change, name, report, dry_run=change.dry_run)
