"""Keep if-then rule bases healthy: store them, review their unusual rules, and answer cases from them.

Each name loads on first use, so that a program pays only for the libraries that it needs.
"""

import os
from importlib import import_module

# The stub lists the public names for type checkers, each as "from MODULE import NAME as NAME".
_STUB = __loader__.get_data(os.path.join(__path__[0], "__init__.pyi")).decode()
_HOMES = {line.split()[3]: line.split()[1] for line in _STUB.splitlines() if line.startswith("from ")}

__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name == "__version__":
        return import_module("importlib.metadata").version("kbstore")
    if name not in _HOMES:
        raise AttributeError(f"module 'kbstore' has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(_HOMES[name]), name))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
