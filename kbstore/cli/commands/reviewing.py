"""These commands show the review queue, and record verdicts on it."""

from typing import Annotated, Any

from kbstore.cli.commands.editing import Change
from kbstore.cli.options import completion
from kbstore.cli.options.common import (
    SEVERITIES,
    Accept,
    Key,
    Limit,
    Name,
    OptionalKey,
    Owner,
    Search,
    Seen,
    Source,
    Tags,
)
from kbstore.cli.options.declaring import argument, flag, option, whole
from kbstore.cli.options.values import refuse
from kbstore.cli.output.lines import emit, hint, say
from kbstore.cli.output.progress import working
from kbstore.cli.output.tables import table
from kbstore.cli.output.words import local
from kbstore.cli.place import Call
from kbstore.cli.views.edits import report_edit
from kbstore.cli.views.findings import PAGE, show_queue, summary
from kbstore.errors import InputError

Report = Annotated[
    str | None,
    option("--output -o", "FILE", "Write all findings and verdicts to .csv, .tsv, .xlsx or .html."),
]


def queue(
    call: Call,
    name: Name,
    limit: Limit = None,
    offset: Annotated[int, whole("--offset", "Skip so many first.", show_default=False)] = 0,
    all: Annotated[bool, flag("--all", "Rank every rule, flagged or not.")] = False,
    status: Annotated[
        str | None,
        option(
            "--status",
            "STATUS",
            "Only rules that are open (the default), have the verdict accept, explore, right (either of those) "
            "or defer, or are clear of findings; or any.",
            autocompletion=completion.among("open accept explore right defer any clear"),
        ),
    ] = None,
    kind: Annotated[
        str | None,
        option(
            "--kind",
            "KIND",
            "Only rules with this kind of finding. `kbstore findings` lists the kinds.",
            autocompletion=completion.kinds,
        ),
    ] = None,
    severity: Annotated[
        str | None,
        option(
            "--severity",
            "LEVEL",
            "Only findings of at least info, rare, warning or error.",
            autocompletion=SEVERITIES,
        ),
    ] = None,
    search: Search = None,
    owner: Owner = None,
    source: Source = None,
    tag: Tags = None,
    output: Report = None,
) -> None:
    """List the rules that deserve a look, and say why.

    The most suspicious come first. It shows 20 at a time, or with --json or --all the whole list. Settle a
    rule with `kbstore fix`, `kbstore edit` or `kbstore review`, or work through the queue in `kbstore tui`.
    Long expressions are shortened here, and `kbstore show` gives them whole.

    Examples:
      kbstore queue demo
      kbstore queue demo --severity warning --json
      kbstore queue demo --output review.html
    """
    kb = call.kb(name)
    filters: dict[str, Any] = {"status": status, "kind": kind, "severity": severity, "search": search}
    filters |= {"owner": owner, "source": source}
    if output is not None:
        narrowing = {"limit": limit, "offset": offset or None, "all": all, "tag": tag, **filters}
        refuse("does not go with --output, which writes the whole review", **narrowing)
        _export(call, name, output)
        return
    limit = PAGE if limit is None and not (call.json or all) else limit
    with working("Reading the queue"):
        # One more than is shown tells whether there are more, at no cost.
        items = kb.queue(None if limit is None else limit + 1, all=all, offset=offset, tag=tag, **filters)
    standing = call.status(kb)
    if call.json:
        emit(items[:limit])
        return
    show_queue(call, standing, items[:limit], offset + 1)
    if limit and len(items) > limit:
        given = [word for flag, value in filters.items() if value for word in (f"--{flag}", value)]
        given += [word for each in tag or () for word in ("--tag", each)]
        given += ["--all"] * all + ["--limit", str(limit)] * (limit != PAGE)
        hint("Next page", call.command("queue", name, *given, "--offset", offset + limit))
    elif not items and (offset or tag or any(filters.values())):
        kinds = ", ".join(kb.reason_kinds()) if kind else ""
        say("No rule matches.", kinds and f" The kinds of finding in this base are: {kinds}.")


def _export(call: Call, name: str, file: str) -> None:
    kb = call.kb(name)
    with working("Writing the report"):
        kb.export_review(file)
    status = call.status(kb)
    call.report({**status.to_json(), "file": file}, f"Wrote the review of {name} to {file}")


def review(
    call: Call,
    name: Name,
    key: Key,
    verdict: Annotated[
        str,
        argument(
            "VERDICT",
            "accept, explore, defer, retire, or undo.",
            autocompletion=completion.among("accept explore defer retire undo"),
        ),
    ],
    message: Annotated[
        str,
        option(
            "--message -m --note", "TEXT", "The verdict's note: why, for later readers.", show_default=False
        ),
    ] = "",
    revision: Seen = None,
    check: Annotated[bool, flag("--check", "Also cover a conflict that only `check` finds.")] = False,
    accept: Accept = False,
) -> None:
    """Give a verdict on a rule, or undo the last one.

    \b
    accept   The rule is rare, but right.
    explore  It is right, and the base needs more rules here.
    defer    You will decide later.
    retire   It is wrong: remove it, by a revision.
    undo     Take back the rule's last verdict.

    The rule comes back to the queue if it changes, or if it gets a new kind of finding.

    Examples:
      kbstore review demo price-spring-offer defer -m "Has it ended?"
      kbstore review demo price-spring-offer undo
    """
    kb, undoing = call.kb(name), verdict.lower() == "undo"
    if not undoing and verdict.lower() != "retire":
        refuse("is for retire and undo, which change the rules", accept=accept)
    with working("Saving the verdict"):
        if undoing:
            refuse("does not go with undo", message=message, revision=revision, check=check)
            given = kb.undo(key, accept=accept)
        else:
            given = kb.review(
                key if revision is None else kb.rule(key, revision),
                verdict,
                message,
                check=check,
                accept=accept,
            )
    if call.json:
        emit(given)
        return
    effect = ("; the rule is back" if undoing else "; the rule is removed") * (given.verdict == "retire")
    say((f"{'Undid' if undoing else 'Recorded'} {given.verdict} on {key}{effect}", "bold"))
    say(summary(call.status(kb)))


def fix(
    change: Change,
    name: Name,
    key: Key,
    kind: Annotated[
        str | None,
        option("--kind", "KIND", "Take the fix of this kind of finding.", autocompletion=completion.kinds),
    ] = None,
    revision: Seen = None,
) -> None:
    """Apply the fix that the queue suggests for a rule.

    The fix comes from up-to-date analysis, and is saved as one revision. Not every finding has one; change
    such a rule with `kbstore edit`.

    Examples:
      kbstore fix demo days-europe-standard --dry-run
      kbstore fix demo days-europe-standard
    """
    with working("Reading the findings") as progress:
        report = change.kb(name).fix(key, kind=kind, since=revision, progress=progress, **change.options)
    report_edit(change, name, report, dry_run=change.dry_run)


def verdicts(
    call: Call, name: Name, key: OptionalKey = None, limit: Limit = None, output: Report = None
) -> None:
    """List every verdict given, newest first.

    Each comes with its reviewer, time and note. Those that were undone are marked.

    Examples:
      kbstore verdicts demo
      kbstore verdicts demo --output review.csv
    """
    if output is not None:
        if key or limit is not None:
            raise InputError("--output writes the whole review, so it takes no key or limit")
        _export(call, name, output)
        return
    kb = call.kb(name)
    given = kb.verdicts(key)[:limit]
    if call.json:
        emit(given)
    elif given:
        rows = [
            (v.key, v.verdict + " (undone)" * bool(v.undone_at), v.reviewer, local(v.time), v.note)
            for v in given
        ]
        table(("Rule", "Verdict", "By", "When", "Note"), rows)
    else:
        say("There are no verdicts yet.")
