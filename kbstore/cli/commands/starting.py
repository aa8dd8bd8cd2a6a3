"""These commands start the demo and the TUI."""

import gc
from contextlib import suppress
from pathlib import Path

import kbstore
from kbstore.cli.commands.reviewing import queue
from kbstore.cli.exits import ExitCode
from kbstore.cli.options.common import OptionalName
from kbstore.cli.output.lines import hint, is_interactive, say
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call, Place
from kbstore.errors import InputError


def demo(call: Call) -> ExitCode:
    """Load the bundled example, and review it.

    The base is called demo: the rules of an invented parcel shop, with a few slips to find. A second run
    keeps your edits and verdicts. Without a terminal, it prints the queue. It also puts some cases to try in
    demo-cases.csv.

    Examples:
      kbstore demo
    """
    from kbstore import example

    with working("Loading the example") as progress:
        kbstore.load_demo(call.store, progress)
    cases = _copied(example.CASES)
    if not is_interactive() or call.json:
        queue(call, example.NAME)
    elif failure := tui(call, example.NAME):
        return failure
    if not call.json:
        say()
        hint("Answer some cases", call.command("infer", example.NAME, "--cases", cases))
        hint("Be asked for facts", call.command("ask", example.NAME, "--goal", "price_eur"))
        hint("See every command", "kbstore --help")
    return ExitCode.DONE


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
    """Open the full-screen interface.

    It starts on a base's review queue, or on the list of bases.

    Examples:
      kbstore tui demo
    """
    if name is not None:
        place.store.kb(name)
    if not is_interactive():
        raise InputError("the TUI needs a terminal; in a script, use `kbstore queue` and `kbstore review`")
    import kbstore_tui

    gc.set_threshold(10_000)  # It runs for hours, so its garbage matters.
    return ExitCode.BUG if kbstore_tui.run(place.store, name) else ExitCode.DONE
