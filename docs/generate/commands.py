"""Each command, from what its --help shows."""

from typer.core import TyperArgument

from docs.generate.markdown import block, prose, table
from kbstore.cli import app


def page():
    root = app.application()
    context = root.make_context("kbstore", [], resilient_parsing=True)
    shared = {option.name for option in root.get_params(context)}
    sections = {title: " ".join(modules.values()).split() for title, modules in app.SECTIONS.items()}
    yield "# Commands"
    yield "`kbstore COMMAND --help` prints the same. The examples use the store that `kbstore demo` makes."
    yield table(
        ["Task", "Commands"],
        ((title, ", ".join(f"[`{name}`](#{name})" for name in names)) for title, names in sections.items()),
    )
    yield table(["Option of `kbstore`", "Meaning"], _described(root.get_params(context), context))
    for title, names in sections.items():
        yield f"## {title}"
        for name in names:
            command = root.get_command(context, name)
            own = [parameter for parameter in command.params if parameter.name not in shared]
            yield f"### `{name}`"
            yield prose(command.help)
            yield block(command.epilog, "console")
            yield table(["Give", "Meaning"], _described(own, context))


def _described(parameters, context):
    for parameter in parameters:
        if isinstance(parameter, TyperArgument):
            yield f"`{parameter.metavar}`", parameter.help
        elif record := parameter.get_help_record(context):
            yield f"`{record[0]}`", record[1]
