"""This command lists and changes the known cases of a base."""

from typing import Annotated

import kbstore
from kbstore.cli.options import completion
from kbstore.cli.options.cases import CaseColumns, case_source
from kbstore.cli.options.common import Limit, Name
from kbstore.cli.options.declaring import argument, flag, option, whole
from kbstore.cli.options.files import RecordFile
from kbstore.cli.options.values import facts_of, refuse, refuse_files, whole_number
from kbstore.cli.output.lines import emit, hint, note, say
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.cases import show_case, show_cases, show_unreached
from kbstore.errors import InputError
from kbstore.wording import counted, listed

_PAGE = 20
_ADD, _CHANGE = "Adding cases", "Changing cases"
_PAIR = "ATTRIBUTE=VALUE"


def cases(
    call: Call,
    reading: RecordFile,
    columns: CaseColumns,
    name: Name,
    numbers: Annotated[list[str] | None, argument("[NUMBER]...", "The cases to show or change.")] = None,
    kind: Annotated[
        str | None,
        option(
            "--kind",
            "KIND",
            "The kind of case: test or record. Cases are added and written as tests by default.",
            autocompletion=completion.among("test record"),
        ),
    ] = None,
    limit: Limit = None,
    unreached: Annotated[bool, flag("--unreached", "List the rules that no case reaches.")] = False,
    output: Annotated[
        str | None,
        option("--output -o", "FILE", "Write the cases to .csv, .xlsx or .json, as --import reads them."),
    ] = None,
    add: Annotated[
        str | None, option("--import --add", "FILE", "Add the cases of a table or a JSON file.", _ADD)
    ] = None,
    replace: Annotated[
        bool, flag("--replace", "With --import: delete all others of their kind.", _ADD)
    ] = False,
    fact: Annotated[
        list[str] | None, option("--fact", _PAIR, "A fact of one new case. Repeat it for each fact.", _ADD)
    ] = None,
    session: Annotated[int | None, whole("--session", "Save this session as a test.", _ADD)] = None,
    generate: Annotated[
        bool,
        flag(
            "--generate", "Add a test for each rule and each end of a range, or write them to --output.", _ADD
        ),
    ] = False,
    expect: Annotated[
        list[str] | None,
        option(
            "--expect",
            _PAIR,
            "An expected answer of the new case or of the numbered ones, or ATTRIBUTE=(none).",
            _CHANGE,
        ),
    ] = None,
    accept: Annotated[
        bool, flag("--accept", "Accept the new answers: make failing tests expect them.", _CHANGE)
    ] = False,
    delete: Annotated[
        bool, flag("--delete --remove", "Delete the numbered cases for good.", _CHANGE)
    ] = False,
    dry_run: Annotated[bool, flag("--dry-run", "With --accept: show it, and save nothing.", _CHANGE)] = False,
) -> None:
    """List, add or change a base's tests and records.

    A test is a case with the answers that it must get, and an edit that breaks a passing test is refused. A
    record is a case from practice. It may be noisy, so it informs the queue and stops no edit.

    In a file of cases, a column named after a concluded attribute holds the expected answers, and (none)
    expects no decision. With no option, the command counts and lists the cases, or shows the numbered ones.

    Examples:
      kbstore cases demo --fact country=Spain --expect zone=europe
      kbstore cases demo --generate
      kbstore cases demo 1
      kbstore cases demo --output tests.csv
      kbstore cases demo --import tests.csv --replace
    """
    refuse_files((word for word in numbers or () if not word.isdigit()), "a case's number", "--import")
    chosen = [whole_number(number, "a case's NUMBER", 1) for number in numbers or ()]
    actions = {"import": add, "fact": fact, "session": session, "generate": generate, "accept": accept}
    actions |= {"delete": delete, "unreached": unreached, "expect": None if fact else expect}
    actions |= {"output": None if generate else output}
    action, *others = [a for a, given in actions.items() if given is not None and given is not False] or [""]
    refuse(f"does not go with --{action}", **dict.fromkeys(others, True))
    _refuse_strays(action, bool(chosen), kind=kind, limit=limit, replace=replace, dry_run=dry_run)
    if action != "import":
        refuse("needs --import", **vars(reading), **vars(columns) | ({"now": None} if fact else {}))
    kb, sort = call.kb(name), kind or "test"
    if add is not None:
        with working("Reading the cases"):
            source = case_source(add, reading, kb.base().attributes)
            added = kb.cases.add(source, sort, replace=replace, **columns.options)
        _report_added(call, kb, added, sort)
    elif fact:
        case = {"facts": facts_of(fact), "expected": facts_of(expect)}
        _report_added(call, kb, kb.cases.add(case, sort, now=columns.now), sort)
    elif session is not None:
        _report_added(call, kb, [kb.cases.add_session(session)], sort)
    elif generate:
        _generate(call, kb, output)
    elif expect:
        changed = kb.cases.expect(chosen, facts_of(expect))
        call.report(changed, f"Changed the expected answers of {counted(len(changed), 'case')}")
    elif accept:
        _accept(call, kb, chosen or None, dry_run)
    elif delete:
        gone = kb.cases.remove(chosen)
        call.report({"removed": gone}, f"Deleted {counted(len(gone), 'case')}")
    elif output is not None:
        count = kb.cases.export(output, sort)
        call.report({"file": output, "cases": count}, f"Wrote {counted(count, sort)} to {output}")
    elif unreached:
        with working("Running the cases") as progress:
            rules = kb.cases.unreached(kind, progress)
        if call.json:
            emit([{"rule": rule.key, "text": rule.text} for rule in rules[:limit]])
        else:
            show_unreached(rules, limit)
    elif chosen:
        _show(call, kb, chosen)
    else:
        _list(call, kb, kind, limit)
    status = kb.status()
    if (
        action not in ("", "output", "unreached")
        and not dry_run
        and status.cases_behind
        and not status.deferred
    ):
        with working("Running the cases") as progress:
            kb.catch_up(progress)


def _refuse_strays(action: str, has_numbers: bool, **given: object) -> None:
    if has_numbers and action not in ("", "expect", "accept", "delete"):
        raise InputError(f"--{action} takes no numbers of cases")
    if not has_numbers and action in ("expect", "delete"):
        raise InputError(f"--{action} needs the numbers of some cases" + ", or --fact" * (action == "expect"))
    takes = {
        "": () if has_numbers else ("kind", "limit"),
        "import": ("kind", "replace"),
        "fact": ("kind",),
        "output": ("kind",),
        "unreached": ("kind", "limit"),
        "accept": ("dry_run",),
    }
    strays = {name: value for name, value in given.items() if name not in takes.get(action, ())}
    refuse(f"does not go with --{action}" if action else "has no effect here", **strays)


def _list(call: Call, kb: "kbstore.KnowledgeBase", kind: str | None, limit: int | None) -> None:
    found = kb.cases.list(kind, limit=_PAGE if limit is None and not call.json else limit)
    if call.json:
        emit(found)
        return
    say(
        (
            f"{counted(kb.cases.count('test'), 'test')} and {counted(kb.cases.count('record'), 'record')}",
            "bold",
        )
    )
    if found:
        show_cases(found)
    if rest := kb.cases.count(kind) - len(found):
        say((f"and {rest:,} more; --limit shows more, and --json all", "dim"))
    elif not len(kb.cases):
        hint("Write a starting set", call.command("cases", kb.name, "--generate"))


def _show(call: Call, kb: "kbstore.KnowledgeBase", numbers: list[int]) -> None:
    found = [kb.cases.get(number) for number in numbers]
    if call.json:
        emit(found)
        return
    for case in found:
        show_case(case, kb.cases.run(case).failures)


def _report_added(call: Call, kb: "kbstore.KnowledgeBase", added: list["kbstore.Case"], kind: str) -> None:
    failing = kb.cases.run(added).failed if added and added[0].kind == "test" else []
    numbers = [case.number for case in added]
    if call.json:
        emit({"added": numbers, "failing": [case.number for case in failing]})
        return
    span = f", as number {numbers[0]}" + f" to {numbers[-1]}" * (len(numbers) > 1) if numbers else ""
    say((f"Added {counted(len(added), kind.lower())}{span}", "bold"))
    if failing:
        hint(f"Failing today: {len(failing):,}. See why", call.command("test", kb.name))


def _generate(call: Call, kb: "kbstore.KnowledgeBase", output: str | None) -> None:
    with working("Writing cases") as progress:
        made = kb.cases.generate(output, progress=progress)
    if keys := [rule.key for rule in made.uncovered]:
        note(f"no case was found for {counted(len(keys), 'rule')}: {listed(keys)}")
    done = (
        f"Wrote {counted(len(made.cases), 'test')} to {output}"
        if output
        else f"Added {counted(len(made.cases), 'test')}"
    )
    advice = ". They expect what the rules answer today, so read them through." * bool(made.cases)
    call.report({"cases": made.cases, "uncovered": keys}, (done, "bold"), advice)


def _accept(call: Call, kb: "kbstore.KnowledgeBase", chosen: list[int] | None, dry_run: bool) -> None:
    with working("Running the tests"):
        changed = kb.cases.accept(chosen, dry_run=dry_run)
        mended = {after.number for _, after in changed}
        left = [
            c.number for c in (kb.cases.run(chosen) if chosen else kb.test()).failed if c.number not in mended
        ]
    if call.json:
        emit({"changed": [{"before": before, "after": after} for before, after in changed], "failing": left})
        return
    opening = "Dry run, nothing saved: would change" if dry_run else "Changed"
    say((f"{opening} the expected answers of {counted(len(changed), 'case')}", "bold"))
    for before, after in changed:
        say(
            (after.label, "bold"),
            f": was {before.expected_text}; now {after.expected_text}",
            indent=2,
            hang=2,
        )
    if left:
        say(f"These have no answer to expect, so mend the rules or delete them: {listed([*map(str, left)])}")
