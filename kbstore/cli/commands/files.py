"""These commands read rules from files, and write them to files."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import kbstore
from kbstore.cli.options import completion
from kbstore.cli.options.common import Accept, At, Deferred, DryRun, Ignored, Message, Name, format_option
from kbstore.cli.options.declaring import argument, flag, option, revision_option, whole
from kbstore.cli.options.files import RecordFile, RuleFile
from kbstore.cli.options.values import names, refuse
from kbstore.cli.output.lines import aside, emit, hint, note, say, write_bytes
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.edits import report_edit
from kbstore.errors import InputError
from kbstore.wording import counted, listed

Target = Annotated[
    str | None,
    option(
        "--kb",
        "NAME",
        "The name of the base. Default: the file's, without its extension.",
        autocompletion=completion.bases,
    ),
]


def import_(
    call: Call,
    reading: RuleFile,
    file: Annotated[str, argument("FILE", "The file of rules.")],
    name: Target = None,
    update: Annotated[bool, flag("--update", "Apply an edited file to its base, as one revision.")] = False,
    revision: Annotated[
        str | None,
        revision_option(
            "--revision", "With --update: make the base equal to the file, if this is its newest revision."
        ),
    ] = None,
    prefer_file: Annotated[
        bool, flag("--prefer-file", "With --update: take the file's side of each clash.")
    ] = False,
    dry_run: DryRun = False,
    accept: Accept = False,
    deferred: Deferred = False,
    message: Message = "",
) -> None:
    """Make a base from a file of rules, or update a base from one.

    The file may be a decision table (.xlsx, .xls, .ods, .csv or .tsv), a DMN model, rule text (.rules),
    kbstore's JSON, PMML, a GoRules model, RSES rules (.rul), or a table of association rules. What cannot be
    read faithfully is refused, with its place and the cause. The store is created if there is none.

    --update saves only the real differences, as one revision, and keeps the keys and verdicts of unchanged
    rules. The edits in an exported file are merged with those made in the base since. If the two clash,
    nothing is changed and the command exits 4.

    Examples:
      kbstore export demo shop.xlsx
      kbstore import shop.xlsx --kb shop
      kbstore import shop.xlsx --kb shop --update --dry-run
    """
    name = Path(file).stem if name is None else name
    if update:
        refuse("is for a new base; use `kbstore configure --deferred`", deferred=deferred)
        with working("Updating the base") as progress:
            report = call.kb(name).update(
                file,
                message,
                dry_run=dry_run,
                accept=accept,
                since=revision,
                prefer_file=prefer_file,
                progress=progress,
                **reading.options,
            )
        report_edit(call, name, report, dry_run=dry_run)
        if report.merged_from and not call.json:
            say(f"The file is from revision {report.merged_from}, and the other edits made since then stay.")
        return
    refuse("needs --update", revision=revision, prefer_file=prefer_file, accept=accept)
    _create(call, name, file, message=message, deferred=deferred, dry_run=dry_run, **reading.options)


def export(
    call: Call,
    name: Name,
    file: Annotated[str | None, argument("[FILE]", "The file to write, or - for standard output.")] = None,
    output: Annotated[str | None, option("--output -o", "FILE", "The same as FILE.")] = None,
    at: At = None,
    format: Annotated[
        str | None, format_option("text, rses, json, csv, tsv, xlsx, dmn, clips or gorules")
    ] = None,
    into: Annotated[
        str | None,
        option(
            "--into",
            "ORIGINAL",
            "Write the base's edits into a copy of this DMN file. FILE may be the original itself.",
        ),
    ] = None,
) -> None:
    """Write a base's rules to a file.

    The extension chooses the format: a decision table (.xlsx, .csv or .tsv), rule text (.rules), JSON, DMN,
    RSES (.rul), CLIPS (.clp) or GoRules (.jdm.json). Standard output gets rule text unless you give --format.
    Rule text and JSON lose nothing, and for any other format the command says what was not kept.

    To bring back edits made in the file, use `kbstore import --update`. No format holds the history, verdicts
    or cases: `kbstore copy` keeps those.

    Examples:
      kbstore export demo demo.rules
      kbstore export demo first.json --at 1
      kbstore export demo - --format csv
    """
    from kbstore.formats import format_of

    if file is not None:
        refuse("does not go with FILE; name the file once", output=output)
    elif (file := output) is None:
        raise InputError(f"say which file to write, as in `{call.command('export', name, 'rules.xlsx')}`")
    kb = call.kb(name)
    revision = kb.resolve(at).revision
    if file in ("-", "/dev/stdout"):
        refuse("does not go with standard output; use --format json", json=call.json)
        _print_export(kb, format if into else format or "text", revision, into)
        return
    with working("Writing the file"):
        notes = kb.export(file, format=format, at=revision, into=into)
    rules = len(kb.base(revision))
    if call.json:
        emit({"name": name, "file": file, "revision": revision, "rules": rules, "notes": notes})
    else:
        say((f"Wrote {counted(rules, 'rule')} of revision {revision} to {file}", "bold"))
        _show_notes(notes)
        if not into and format_of(file, format)[1].read:
            update = "import", file, "--kb", name, "--update", *(("--format", format) if format else ())
            hint("Apply your edits to it", call.command(*update))


def _print_export(kb: "kbstore.KnowledgeBase", format: str | None, revision: int, into: str | None) -> None:
    with TemporaryDirectory() as folder, working("Writing the rules"):
        try:
            notes = kb.export(draft := Path(folder, "export"), format=format, at=revision, into=into)
        except InputError as error:
            error.file = into
            raise
        data = draft.read_bytes()
    write_bytes(data)
    with aside():
        _show_notes(notes)


def induce(
    call: Call,
    reading: RecordFile,
    file: Annotated[str, argument("FILE", "A table with a record in each row.")],
    decision: Annotated[str, option("--decision", "COLUMN", "The column that the rules conclude.")],
    name: Target = None,
    possible: Annotated[bool, flag("--possible", "Also cover records that contradict each other.")] = False,
    missing_as_value: Annotated[
        bool, flag("--missing-as-value", "Let rules test for an empty cell.")
    ] = False,
    symbolic: Annotated[
        list[str] | None, option("--symbolic", "A,B", "Columns whose numbers are codes.")
    ] = None,
    ignore: Ignored = None,
    min_support: Annotated[
        int, whole("--min-support", "Keep only rules that decide at least so many records.", least=1)
    ] = 1,
    dry_run: DryRun = False,
    deferred: Deferred = False,
    message: Message = "",
) -> None:
    """Learn a base from a table of records.

    The rules conclude the column named by --decision from the other columns. They are found by the method
    LEM2, and make an ordinary base to review and edit.

    Examples:
      kbstore induce demo-cases.csv --decision cover --ignore parcel --kb learnt
    """
    from kbstore.induction import lem2
    from kbstore.rules import printable

    with working("Reading the file") as progress:
        records = reading.read(file, [decision])
        base = lem2(
            records,
            decision,
            approximation="possible" if possible else "certain",
            missing="value" if missing_as_value else "unknown",
            symbolic=names(symbolic),
            ignore=names(ignore),
            min_support=min_support,
            progress=progress,
        )
    notes = (f"Learnt from {counted(len(records), 'record')}.", *base.notes)
    name = Path(file).stem if name is None else name
    message = message or f"Induce from {printable(Path(file).name)}"
    _create(call, name, replace(base, notes=notes), message=message, deferred=deferred, dry_run=dry_run)


def _create(call: Call, name: str, source: "str | kbstore.RuleBase", **options: Any) -> None:
    is_new = name not in call.store
    try:
        with working("Reading the file") as progress:
            report = kbstore.import_rules(call.store, source, name, progress=progress, **options)
    except KeyboardInterrupt:
        if is_new and name in call.store:
            note(f"the rules are saved as {name}, and are analysed when next needed")
        raise
    if status := report.status:
        call.kb(name)  # A base that is held is not freed rule by rule at exit.
    if call.json:
        emit(report)
        return
    opening = "Created" if status else "Dry run, nothing saved: would create"
    say((f"{opening} {name} with {counted(report.rules, 'rule')}", "bold"))
    roles = f"It concludes {listed(report.outputs, 10)} from {counted(len(report.inputs), 'input')}."
    _show_notes([roles, *report.notes])
    if status and status.lag:
        hint("Analyse it", call.command("worker", "--once"))
    elif status and status.open:
        hint(f"Review {counted(status.open, 'rule')}", call.command("tui", name))
        hint("Or print the queue", call.command("queue", name))
    elif status:
        hint("No rule needs review. Try a case", call.command("ask", name))


def _show_notes(notes: Iterable[str]) -> None:
    for remark in notes:
        say("- ", remark, hang=2)
