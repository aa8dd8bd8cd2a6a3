"""Writes docs/reference/ from the code. Each module here that has a `page` function makes the page of its name."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

FOLDER = Path(__file__).resolve().parents[1] / "reference"
NOTICE = "<!-- `make reference` writes this page from the code. -->\n\n"


def pages():
    """Yields each page's path, and the text that it should have."""
    for found in iter_modules(__path__):
        if found.name != "__main__" and hasattr(module := import_module(f"{__name__}.{found.name}"), "page"):
            yield FOLDER / f"{found.name}.md", NOTICE + "\n\n".join(filter(None, module.page())) + "\n"
