"""This module builds each command, only when it is named, from a plain function and its docstring."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from typing import Annotated, Any, get_type_hints

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

import kbstore
from kbstore.cli.advice import advice
from kbstore.cli.listing import COMMANDS, SECTIONS, function_of, manual
from kbstore.cli.options.common import Database, Json
from kbstore.cli.output.lines import say
from kbstore.cli.place import Place
from kbstore.errors import InputError, not_found

_SETTINGS = {"help_option_names": ["-h", "--help"]}


def application() -> Any:
    app = typer.Typer(cls=_Group, rich_markup_mode=None, context_settings=_SETTINGS)
    app.callback()(_root)
    return typer.main.get_command(app)


class _Coercion:
    """A value is text, a flag or what its own parser gives. Typer would load Pydantic to check it, which is slow."""

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        if value is None:
            return None
        parse = param.type_descriptor.parameter_info.parser or (lambda given: given)
        return list(map(parse, value)) if param.type_descriptor.is_variadic else parse(value)


def _show_version(wanted: bool) -> None:
    if wanted:
        say(f"kbstore {kbstore.__version__}")
        raise typer.Exit


def _root(
    db: Database = None,
    json: Json = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Keep decision tables and other if-then rules healthy: find their mistakes, and answer cases from them.

    A base is a named set of rules with its history, and a store is the database that holds the bases.
    `kbstore COMMAND --help` explains a command, with examples.
    """


class _Coercing:
    def get_params(self, ctx: Any) -> Any:
        parameters = super().get_params(ctx)  # type: ignore[misc]
        for parameter in parameters:
            parameter.get_runtime_param = _Coercion
        return parameters


class _Group(_Coercing, TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name in COMMANDS:
            return _command(cmd_name)
        if ctx.resilient_parsing:
            return None
        error = not_found("command", cmd_name, get_close_matches(cmd_name.lower(), COMMANDS, cutoff=0.7))
        error.add_note("`kbstore --help` lists the commands by task.")
        raise error

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(n.ljust(width), manual(n)[0].partition("\n")[0]) for n in names.split()])

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """The commands come first, as they are what a reader looks for."""
        self.format_commands(ctx, formatter)
        _write_parameters(self, ctx, formatter)


class _Command(_Coercing, TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            self._refuse_repeats(ctx, args)
            return super().parse_args(ctx, args)
        except typer.TyperException as error:
            raise misuse(error, *self._usage(ctx, error)) from None

    def _refuse_repeats(self, ctx: Any, args: list[str]) -> None:
        """Typer would keep the last value of an option that is given twice, and drop the first in silence."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            takes_one = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if times > 1 and takes_one and not ctx.resilient_parsing:
                raise InputError(
                    f"{option.opts[0]} takes one value, but was given {times} times; give it once"
                )

    def _usage(self, ctx: Any, error: typer.TyperException) -> Iterator[str]:
        if "extra argument" in str(error) and any("TEXT" in (p.metavar or "") for p in self.params):
            yield "Put a rule, or any text with spaces, in quotes."
        yield f"Usage: {ctx.command_path} {' '.join(self.collect_usage_pieces(ctx))}"
        yield "  " + (self.help or "").partition("\n")[0]
        own = [line for line in (self.epilog or "").splitlines() if line.split()[1:2] == [self.name]]
        yield from ("For example:", *own[:3], f"See `{ctx.command_path} --help`.")

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(p.metavar or "" for p in self.params if isinstance(p, TyperArgument)), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write_parameters(self, ctx, formatter)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        """Examples are never wrapped, so that they can be copied."""
        formatter.write(f"\nExamples:{self.epilog}\n")


def described(command: Any, ctx: Any) -> dict[str, list[tuple[str, str]]]:
    """Return each parameter's spelling and help, under the titles that the help gives them."""
    sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
    for parameter in command.get_params(ctx):
        if isinstance(parameter, TyperArgument):
            sections["Arguments"].append((parameter.metavar or "", parameter.help or ""))
        elif record := parameter.get_help_record(ctx):
            sections.setdefault(getattr(parameter, "rich_help_panel", None) or "Options", []).append(record)
    return {title: records for title, records in sections.items() if records}


def _write_parameters(command: Any, ctx: Any, formatter: Any) -> None:
    for title, records in described(command, ctx).items():
        with formatter.section(title):
            formatter.write_dl(records, col_max=24)


def misuse(error: typer.TyperException, *notes: str) -> InputError:
    """Turn Typer's complaint about a command line into an error, with notes on what to do."""
    message = error.format_message()
    found = InputError(message[0].lower() + message[1:])
    for note in notes:
        found.add_note(note)
    return found


def _command(name: str) -> Any:
    description, examples = manual(name)
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, cls=_Command, help=description, epilog=examples)(_flattened(function_of(name)))
    return typer.main.get_command(app)


def _flattened(function: Callable[..., Any]) -> Callable[..., Any]:
    """Typer wants each option as a parameter. Commands share theirs as dataclasses, which are spread here."""
    hints = get_type_hints(function, include_extras=True)
    groups = {name: hint for name, hint in hints.items() if isinstance(hint, type) and is_dataclass(hint)}
    own = [p for p in inspect.signature(function).parameters.values() if p.name not in groups]
    shared = [p for group in reversed(groups.values()) for p in inspect.signature(group).parameters.values()]

    def command(context: typer.Context, **given: Any) -> Any:
        for name, earlier in context.find_root().params.items():
            if name in given and given[name] in (None, False):  # It may stand before the command's name.
                given[name] = earlier
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        [place] = (each for each in given.values() if isinstance(each, Place))
        context.call_on_close(place.close)
        try:
            return function(**given)
        except InputError as error:
            for line in advice(error, place, given):
                error.add_note(line)
            raise

    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (context, *own, *shared)]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__dict__["__signature__"] = inspect.Signature(parameters)
    return command
