"""This module lists the commands. Each is built only when it is named, from a plain function and its docstring."""

import inspect
from collections import Counter
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Annotated, Any, get_type_hints

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

import kbstore
from kbstore.cli.options.common import Database, Json
from kbstore.cli.output.lines import say
from kbstore.cli.place import Place
from kbstore.errors import InputError, not_found

SECTIONS = {
    "Start here": {"starting": "demo tui"},
    "Rules in and out": {"files": "import export induce", "browsing": "list rules show"},
    "Edit": {"editing": "add edit remove declare"},
    "Review": {"reviewing": "queue review fix verdicts", "checking": "check gaps", "findings": "findings"},
    "Answer cases": {"inferring": "infer", "asking": "ask sessions", "serving": "serve"},
    "Test": {"cases": "cases", "testing": "test"},
    "History": {"history": "log diff revert undo", "comparing": "compare", "impact": "impact"},
    "Release": {"releases": "release live releases approve approval", "reporting": "report"},
    "Analyse": {"outliers": "outliers", "clusters": "clusters", "study": "study", "settings": "configure"},
    "Maintain": {"upkeep": "rebuild worker doctor copy rename delete"},
}
COMMANDS = {
    name: module
    for modules in SECTIONS.values()
    for module, names in modules.items()
    for name in names.split()
}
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
    """Keep if-then rule bases healthy: store them, review their unusual rules, and answer cases from them.

    New here? Run `kbstore demo`. For examples, run `kbstore COMMAND --help`.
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
        raise not_found("command", cmd_name, COMMANDS)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for title, modules in SECTIONS.items():
            names = " ".join(modules.values()).split()
            with formatter.section(title):
                formatter.write_dl([(n.ljust(width), manual(n)[0].partition("\n")[0]) for n in names])


class _Command(_Coercing, TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Typer would keep the last value of an option that is given twice, and drop the first in silence."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            takes_one = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if times > 1 and takes_one and not ctx.resilient_parsing:
                raise InputError(
                    f"{option.opts[0]} takes one value, but was given {times} times; give it once"
                )
        return super().parse_args(ctx, args)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(p.metavar or "" for p in self.params if isinstance(p, TyperArgument)), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, TyperArgument):
                sections["Arguments"].append((parameter.metavar or "", parameter.help or ""))
            elif record := parameter.get_help_record(ctx):
                sections.setdefault(getattr(parameter, "rich_help_panel", None) or "Options", []).append(
                    record
                )
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records, col_max=24)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        """Examples are never wrapped, so that they can be copied."""
        formatter.write(f"\nExamples:{self.epilog}\n")


def manual(name: str) -> tuple[str, str]:
    """Return a command's description, and its examples."""
    description, _, examples = (inspect.getdoc(_function(name)) or "").partition("Examples:")
    return description.strip(), examples


def _function(name: str) -> Callable[..., Any]:
    module = import_module(f"kbstore.cli.commands.{COMMANDS[name]}")
    function: Callable[..., Any] = getattr(module, f"{name}_", None) or getattr(module, name)
    return function


def _command(name: str) -> Any:
    description, examples = manual(name)
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, cls=_Command, help=description, epilog=examples)(_flattened(_function(name)))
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
            if isinstance(given[name], Place):
                context.call_on_close(given[name].close)
        return function(**given)

    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (context, *own, *shared)]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    command.__dict__["__signature__"] = inspect.Signature(parameters)
    return command
