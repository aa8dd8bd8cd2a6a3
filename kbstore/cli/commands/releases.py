"""These commands make, approve and list releases, and go back to one."""

from typing import Annotated

import kbstore
from kbstore.cli.options import completion
from kbstore.cli.options.common import At, Effort, Limit, Name, Revision
from kbstore.cli.options.declaring import argument, flag, option
from kbstore.cli.options.values import refuse
from kbstore.cli.output.lines import emit, hint
from kbstore.cli.output.progress import working
from kbstore.cli.output.tables import table
from kbstore.cli.output.words import Id, local, signature
from kbstore.cli.place import Call

Why = Annotated[
    str, option("--message -m", "TEXT", "What the log of releases says of it.", show_default=False)
]
_NEEDS = {
    "off": "no approval",
    "name": "approval by someone other than its authors",
    "role": "approval by someone other than its authors, under another database role",
}


def release(
    call: Call,
    name: Name,
    label: Annotated[str, argument("LABEL", "The name that the revision keeps for good.")],
    at: At = None,
    message: Why = "",
    effort: Effort = 1,
) -> None:
    """Name a revision for good, and make it live.

    It takes the newest revision, or the one --at. Failing tests, errors that nobody has accepted, or the lack
    of a required approval refuse the release, and the command exits 1. Wherever a revision is asked for, the
    label or `live` can then be given.

    Examples:
      kbstore fix demo hazardous-neighbour-normal
      kbstore fix demo size-20kg-long
      kbstore remove demo cover-member-dear price-spring-offer
      kbstore release demo 2027-Q1 -m "Prices for the spring"
      kbstore infer demo country=Spain --at live
    """
    with working("Checking the release") as progress:
        made = call.kb(name).release(label, message, at=at, effort=effort, progress=progress)
    call.report(made, f"Released revision {made.revision} as {made.label}, which is now live")


def live(
    call: Call,
    name: Name,
    label: Annotated[str, argument("LABEL", "The release.", autocompletion=completion.releases)],
    message: Why = "",
) -> None:
    """Go back to a release, by making it live.

    Programs that ask for `live` get that release from now on. The newest revision, which is the one being
    edited, stays as it is.

    Examples:
      kbstore live demo 2026-Q4 -m "The new prices went out too soon"
    """
    now = call.kb(name).releases.make_live(label, message)
    call.report(now, f"{now.label} is live, at revision {now.revision}")


def releases(
    call: Call,
    name: Name,
    log: Annotated[bool, flag("--log", "List every release, going back and approval.")] = False,
    limit: Limit = None,
) -> None:
    """List the releases, newest first.

    Examples:
      kbstore releases demo
      kbstore releases demo --log
    """
    stored = call.kb(name).releases
    events, made = stored.log()[:limit], stored.list()[:limit]
    if call.json:
        emit(events if log else made)
    elif log and events:
        entries = [(local(e.time), _by(e), Id(e.revision), e.deed, e.message) for e in events]
        table(("When", "By", "Rev", "What", "Message"), entries)
    elif made:
        rows = [
            (
                r.label,
                "live" * r.live,
                Id(r.revision),
                local(r.time),
                _by(r),
                ", ".join(map(_by, r.approvals)),
                r.message,
            )
            for r in made
        ]
        table(("Release", "State", "Rev", "When", "By", "Approved by", "Message"), rows)
    else:
        hint("There are no releases yet. Make one", call.command("release", name, "LABEL"))


def approve(call: Call, name: Name, revision: Revision, message: Why = "") -> None:
    """Approve one revision for release.

    Someone who has changed the base since its last release cannot approve it. The approver is KBSTORE_AUTHOR,
    or else your login name. An edit makes a new revision, which needs its own approval.

    Examples:
      kbstore approve demo 2 -m "Agreed with Finance"
    """
    given = call.kb(name).releases.approve(revision, message)
    call.report(given, f"{_by(given)} approved revision {given.revision}")


def approval(
    call: Call,
    name: Name,
    level: Annotated[
        str | None,
        argument("[LEVEL]", "off, name or role.", autocompletion=completion.among(" ".join(_NEEDS))),
    ] = None,
    message: Why = "",
) -> None:
    """Show or set whether a release needs approval.

    With `name`, the approver's name must differ from the authors'. That stops mistakes, but anyone can choose a
    name. With `role`, on Postgres, the role that logged in must differ too. Each change is logged.

    Examples:
      kbstore approval demo name
      kbstore approval demo off -m "One person runs it now"
    """
    stored = call.kb(name).releases
    if level is None:
        refuse("needs a LEVEL", message=message)
    else:
        stored.require_approval(level, message)
    level = stored.approval
    call.report({"approval": level}, f"A release of {name} needs {_NEEDS[level]}")


def _by(signed: "kbstore.Release | kbstore.ReleaseEvent") -> str:
    return signature(signed.author, signed.role)
