"""These commands start the demo and the TUI."""

import gc
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import kbstore
from kbstore.cli.commands.reviewing import queue
from kbstore.cli.exits import ExitCode
from kbstore.cli.options.common import OptionalName
from kbstore.cli.options.declaring import flag
from kbstore.cli.output.lines import heading, hint, is_interactive
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call, Place
from kbstore.errors import InputError
from kbstore.saving import write_atomically


def demo(
    call: Call,
    tutorial: Annotated[
        bool, flag("--tutorial", "Only write the tutorial's workbook, discounts.xlsx.")
    ] = False,
) -> ExitCode:
    """Load the bundled example, and review it.

    The base is called demo: the rules of an invented parcel shop. It has a live release, and a newer draft with a
    few slips to find, one of which fails a test. A second run keeps your edits and verdicts. Without a terminal, it
    prints the queue. It also puts some cases to try in demo-cases.csv.

    Examples:
      kbstore demo
      kbstore demo --tutorial
    """
    from kbstore import example

    if tutorial:
        _write_workbook(call)
        return ExitCode.DONE
    with working("Loading the example") as progress:
        kb = kbstore.load_demo(call.store, progress)
    cases = _copied(example.CASES)
    if not is_interactive() or call.json:
        queue(call, kb.name)
    elif failure := _full_screen(call, kb.name, is_demo=True):
        return failure
    if not call.json:
        _suggest(call, kb, cases)
    return ExitCode.DONE


def _suggest(call: Call, kb: "kbstore.KnowledgeBase", cases: Path) -> None:
    name = kb.name
    heading("Things to try")
    if kb.releases.live:  # The demo of an earlier version has no release, tests or dates.
        surcharge = "infer", name, "posted=2027-01-04", "weight_kg=6", "--goal", "surcharge_eur"
        comparison = "compare", f"{name}@live", name, "--only", "service,surcharge_eur"
        hint("See which test fails, and why", call.command("test", name))
        hint("Compare the draft with the release", call.command(*comparison))
        hint("Compute a surcharge", call.command(*surcharge))
        hint("Ask the release instead", call.command(*surcharge, "--at", "live"))
    hint("Answer some cases", call.command("infer", name, "--cases", cases))
    hint("Be asked for facts", call.command("ask", name, "--goal", "price_eur"))
    hint("See every command", "kbstore --help")


def _write_workbook(call: Call) -> None:
    from kbstore.example.workbook import workbook

    path = Path("discounts.xlsx")
    if os.path.lexists(path):
        raise InputError("it is there already; move it away, or run this in another folder", file=str(path))
    write_atomically(path, workbook())
    call.report({"file": str(path)}, f"Wrote {path}")


def _copied(source: Path) -> Path:
    """Return a copy in the current folder, or the original if that name is another file's."""
    copy, data = Path("demo-cases.csv"), source.read_bytes()
    with suppress(OSError), copy.open("xb") as file:
        file.write(data)
    with suppress(OSError):
        if copy.is_file() and copy.stat().st_size == len(data) and copy.read_bytes() == data:
            return copy
    return source


def tui(place: Place, name: OptionalName = None) -> ExitCode:
    """Review and edit rules in the full-screen interface.

    It starts on a base's review queue, or without a name on the list of bases. Press ? there for the keys.

    Examples:
      kbstore tui demo
    """
    if name is not None:
        place.store.kb(name)
    if not is_interactive():
        raise InputError("the TUI needs a terminal; in a script, use `kbstore queue` and `kbstore review`")
    return _full_screen(place, name)


def _full_screen(place: Place, name: str | None, *, is_demo: bool = False) -> ExitCode:
    import kbstore_tui

    gc.set_threshold(10_000)  # It runs for hours, so its garbage matters.
    return ExitCode.BUG if kbstore_tui.run(place.store, name, is_demo=is_demo) else ExitCode.DONE
