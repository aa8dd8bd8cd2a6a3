"""These are short ways to declare a parameter to Typer. Numbers have our own parsers, whose messages are plainer."""

from functools import partial
from typing import Any

from typer import Argument, Option

from kbstore.cli.options import completion
from kbstore.cli.options.values import number, whole_number


def option(flags: str, metavar: str, help: str, section: str | None = None, **more: Any) -> Any:
    """Declare an option that takes a value. `flags` are its names, with spaces between."""
    return Option(*flags.split(), metavar=metavar, help=help, rich_help_panel=section, **more)


def whole(flags: str, help: str, section: str | None = None, least: int = 0, **more: Any) -> Any:
    parser = partial(whole_number, name=flags.split()[0], least=least)
    return option(flags, "N", help, section, parser=parser, **more)


def real(flag: str, metavar: str, help: str, section: str | None = None) -> Any:
    return option(flag, metavar, help, section, parser=partial(number, name=flag))


def flag(flags: str, help: str, section: str | None = None) -> Any:
    return Option(*flags.split(), help=help, rich_help_panel=section, show_default=False)


def argument(metavar: str, help: str, **more: Any) -> Any:
    return Argument(metavar=metavar, help=help, show_default=False, **more)


def whole_argument(metavar: str, help: str) -> Any:
    return argument(metavar, help, parser=partial(whole_number, name=metavar.strip("[]")))


def revision_option(flag: str, help: str) -> Any:
    return option(flag, "REVISION", help, autocompletion=completion.releases)


def revision_argument(metavar: str, help: str) -> Any:
    return argument(metavar, help, autocompletion=completion.releases)
