"""Each command, from what its --help shows."""

import re
from collections import Counter

from docs.generate.markdown import block, prose, table
from kbstore.cli.app import application, described
from kbstore.cli.listing import SECTIONS

_UNWRAPPED = re.compile("\b\n((?:.+\n)+)")
_OWN = "Arguments and options"


def page():
    root = application()
    context = root.make_context("kbstore", [], resilient_parsing=True)
    everywhere = described(root, context)["Options"]
    home = {name: title for title, names in SECTIONS.items() for name in names.split()}
    commands = {name: root.get_command(context, name) for name in home}
    groups = {name: list(_groups(command, context, everywhere)) for name, command in commands.items()}
    uses = Counter(group for each in groups.values() for group in each)
    shared = [group for group, count in uses.items() if count > 1 and group[0] != _OWN]

    yield "# Commands"
    yield (
        "`kbstore COMMAND --help` prints the same. The examples use the store that `kbstore demo` makes, and "
        "[The command line](../cli.md) says what all commands share."
    )
    links = {title: ", ".join(f"[`{n}`](#{n})" for n in names.split()) for title, names in SECTIONS.items()}
    yield table(["Task", "Commands"], links.items())
    yield _table("Option of `kbstore`", everywhere)
    for title, names in SECTIONS.items():
        yield f"## {title}"
        for name in (name for name in names.split() if home[name] == title):
            yield f"### `{name}`"
            yield prose(_UNWRAPPED.sub(lambda found: f"{block(found[1])}\n", commands[name].help))
            yield block(commands[name].epilog, "console")
            yield from (_table(*group) for group in groups[name] if group not in shared)
            if titles := [group[0] for group in groups[name] if group in shared]:
                more = (f"[{each}](#{each.lower().replace(' ', '-')})" for each in titles)
                yield f"More options: {', '.join(more)}."
    yield "## Shared options"
    for title, records in shared:
        yield f"### {title}"
        yield _table("Options", records)


def _groups(command, context, everywhere):
    """A command's arguments and plain options make one table, and each titled group of options another."""
    sections = described(command, context)
    own = [*sections.pop("Arguments", ()), *sections.pop("Options")]
    yield _OWN, tuple(record for record in own if record not in everywhere)
    yield from ((title, tuple(records)) for title, records in sections.items())


def _table(title, records):
    return table([title, "Meaning"], ((f"`{spelling}`", meaning) for spelling, meaning in records))
