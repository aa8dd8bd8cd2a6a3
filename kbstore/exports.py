"""A package's names load on first use, so that a program pays only for the modules that it needs."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def exports(package: str) -> tuple[list[str], Callable[[str], object]]:
    """Return a package's `__all__` and `__getattr__`.

    Its stub lists the names for type checkers, each as "from MODULE import NAME as NAME".
    """
    module: Any = sys.modules[package]
    stub = module.__loader__.get_data(os.path.join(module.__path__[0], "__init__.pyi")).decode()
    homes = {line.split()[3]: line.split()[1] for line in stub.splitlines() if line.startswith("from ")}

    def load(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return vars(module).setdefault(name, getattr(import_module(homes[name]), name))

    return sorted(homes), load
