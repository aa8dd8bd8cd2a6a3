"""Keep if-then rule bases healthy: store them, review their unusual rules, and answer cases from them.

Each name loads on first use, so that a program pays only for the libraries that it needs.
"""

from importlib import import_module

from kbstore.exports import exports as _exports

__all__, _load = _exports(__name__)


def __getattr__(name: str) -> object:
    return import_module("importlib.metadata").version("kbstore") if name == "__version__" else _load(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
