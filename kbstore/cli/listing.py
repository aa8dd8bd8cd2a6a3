"""This module lists the commands: where each one's function is, and under which tasks the help shows it."""

import inspect
from collections.abc import Callable
from importlib import import_module
from typing import Any

_MODULES = {
    "starting": "demo tui",
    "files": "import export induce",
    "browsing": "list rules show",
    "reviewing": "queue review fix verdicts",
    "checking": "check gaps",
    "findings": "findings",
    "editing": "add edit remove declare",
    "inferring": "infer",
    "asking": "ask sessions",
    "serving": "serve",
    "cases": "cases",
    "testing": "test",
    "history": "log diff revert undo",
    "comparing": "compare",
    "impact": "impact",
    "releases": "release live releases approve approval",
    "reporting": "report",
    "outliers": "outliers",
    "clusters": "clusters",
    "study": "study",
    "settings": "configure",
    "upkeep": "rebuild worker doctor copy rename delete",
}
COMMANDS = {name: module for module, names in _MODULES.items() for name in names.split()}
SECTIONS = {
    "Start here": "demo import check tui infer",
    "Bring rules in and out": "import export induce",
    "Read rules": "list rules show",
    "Review rules": "tui queue review fix verdicts check gaps findings",
    "Edit rules": "add edit remove declare",
    "Answer cases": "infer ask sessions serve",
    "Test answers": "cases test",
    "Follow changes": "log diff compare impact revert undo",
    "Release a revision": "release live releases approve approval report",
    "Analyse a base": "clusters outliers study configure",
    "Look after a store": "rebuild worker doctor copy rename delete",
}


def manual(name: str) -> tuple[str, str]:
    """Return a command's description, and its examples."""
    description, _, examples = (inspect.getdoc(function_of(name)) or "").partition("Examples:")
    return description.strip(), examples


def function_of(name: str) -> Callable[..., Any]:
    module = import_module(f"kbstore.cli.commands.{COMMANDS[name]}")
    function: Callable[..., Any] = getattr(module, f"{name}_", None) or getattr(module, name)
    return function
