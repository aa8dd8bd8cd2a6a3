"""These commands look after a store and its analysis."""

import gc
import logging
import signal
import sys
import threading
import time
from typing import Annotated

import kbstore
from kbstore.cli.exits import ExitCode
from kbstore.cli.options.common import Name, OptionalName
from kbstore.cli.options.declaring import argument, flag, real
from kbstore.cli.output.lines import emit, flush, hint, is_terminal, say, tell
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call, Place
from kbstore.cli.views.findings import summary
from kbstore.errors import InputError
from kbstore.wording import counted


def rebuild(call: Call, name: Name) -> None:
    """Analyse a base again from scratch.

    Its neighbours, clusters and findings are worked out anew. The rules, history and verdicts stay.

    Examples:
      kbstore rebuild demo
    """
    kb, start = call.kb(name), time.monotonic()
    with working("Reading the rules") as progress:
        kb.rebuild(progress)
    if call.json:
        emit(kb.status())
    else:
        say(f"Rebuilt the analysis in {time.monotonic() - start:.1f} s.")
        say(summary(kb.status()))


def worker(
    place: Place,
    once: Annotated[bool, flag("--once", "Catch up, and end. Exit 1 if a base fails.")] = False,
    interval: Annotated[float, real("--interval", "SECONDS", "How often to look for edits.")] = 1.0,
) -> ExitCode:
    """Keep the analysis of deferred bases up to date.

    The edits of a deferred base are saved at once, and analysed by this command. It logs to standard error
    until SIGTERM or Ctrl-C stops it. Several workers can share a Postgres store.

    Examples:
      kbstore configure demo --deferred
      kbstore worker --once
    """
    if not 0 < interval <= 86_400:
        raise InputError("--interval takes seconds, above 0 and up to a day")
    stop, log = threading.Event(), logging.getLogger("kbstore")
    # Setting an event inside a handler could wait for a lock that the interrupted code holds.
    before = {
        number: signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
        for number in (signal.SIGTERM, signal.SIGINT)
    }
    gc.set_threshold(100_000)  # It runs for months, so its garbage matters.
    log.setLevel(logging.INFO)
    for handler in log.handlers:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    try:
        sound = place.store.work(stop, interval=interval, once=once)
    finally:
        log.setLevel(logging.NOTSET)
        for number, handling in before.items():
            signal.signal(number, handling)
    return ExitCode.DONE if sound else ExitCode.FINDINGS


def doctor(
    call: Call,
    name: OptionalName = None,
    repair: Annotated[bool, flag("--repair", "Rebuild derived data that is faulty.")] = False,
) -> ExitCode:
    """Check that a store is sound, and exit 1 if it has faults.

    It checks the database, and compares the stored analysis with a recomputation, for one base or for all.

    Examples:
      kbstore doctor
      kbstore doctor demo --repair
    """
    with working("Checking the store") as progress:
        faults = call.store.doctor(name, repair=repair, progress=progress)
    left = [fault for fault in faults if not fault.repaired]
    if call.json:
        emit({"sound": not left, "faults": faults})
    else:
        for fault in faults:
            label = ("repaired: ", "green") if fault.repaired else ("fault: ", "bold red")
            say(label, f"{fault.base or 'the database'}: {fault.message}", hang=2)
        if not left:
            say(f"{name or call.store.location} is sound.")
        elif any(fault.derived for fault in left):
            hint("Repair the derived data", call.command("doctor", *filter(None, [name]), "--repair"))
    return ExitCode.FINDINGS if left else ExitCode.DONE


def copy(
    call: Call,
    places: Annotated[
        list[str], argument("[SOURCE] TARGET", "Files or postgresql:// URLs. The source defaults to --db.")
    ],
) -> None:
    """Copy a whole store, as a backup or to another database.

    It copies between SQLite and Postgres in either direction. History, verdicts, sessions, cases and releases
    go with the rules. The target must be new or empty, and others may keep working meanwhile.

    Examples:
      kbstore copy backup.db
    """
    if len(places) > 2:
        raise InputError("copy takes a target, or a source and a target")
    call.db = places[0] if len(places) == 2 else call.db
    if not call.store.exists():
        raise InputError(
            f"there is no store at {call.store.location}; "
            "copy takes a whole store, and `kbstore export` writes one base to a file"
        )
    with working("Copying") as progress:
        call.store.copy(places[-1], progress=progress)
    with kbstore.open(places[-1]) as target:
        bases = [base.name for base in target.bases()]
    call.report(
        {"source": call.store.location, "target": target.location, "bases": bases},
        f"Copied {counted(len(bases), 'base')} from {call.store.location} to {target.location}",
    )


def rename(call: Call, name: Name, new_name: Annotated[str, argument("NEW_NAME", "The new name.")]) -> None:
    """Rename a base.

    Examples:
      kbstore rename demo shop
    """
    call.store.rename(name, new_name)
    call.report(call.kb(new_name).status(), f"Renamed {name} to {new_name}")


def delete(
    call: Call, name: Name, yes: Annotated[bool, flag("--yes -y", "Do not ask first.")] = False
) -> None:
    """Delete a base for good, with its history, releases and verdicts.

    It asks you to type the base's name. In a script, give --yes. To take out single rules, use `kbstore
    remove`.

    Examples:
      kbstore delete demo --yes
    """
    status = call.kb(name).status()
    if not yes:
        loss = f"{counted(status.rules, 'rule')} and {counted(status.revision, 'revision')}"
        warning = f"deleting {name} loses {loss}, with all verdicts, sessions and cases, and cannot be undone"
        if not is_terminal(sys.stdin):
            raise InputError(f"{warning}; confirm it with --yes")
        tell(f"D{warning[1:]}.\nType the base's name to confirm:")
        flush()
        if sys.stdin.readline().strip() != name.strip():
            raise InputError("that is not its name, so nothing was deleted")
    call.store.delete(name, confirm=True)
    call.report({"deleted": name}, f"Deleted {name}")
