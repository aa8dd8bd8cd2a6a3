"""The Python API: the names in public_names.py, with their signatures and docstrings."""

from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import griffe

from docs.generate.markdown import block, prose, table
from docs.generate.public_names import SECTIONS


def page():
    yield "# Python API"
    yield (
        "These names keep working from one release to the next, and any other may change. "
        "[Embedding](../embedding.md) shows them at work."
    )
    yield table(
        ["For", "Names"],
        ((title, ", ".join(map(_link, entries))) for title, entries in SECTIONS.items()),
    )
    for title, entries in SECTIONS.items():
        yield f"## {title}"
        for path, members in entries.items():
            yield from _entry(path, members.split())


@cache
def _package():
    # Griffe reads the source, so a signature is spelt as it was written, on any version of Python.
    return griffe.load("kbstore", search_paths=[Path(__file__).resolve().parents[2]], allow_inspection=False)


def definition(path):
    """What a dotted path names, where it is defined."""
    found = resolve_name(path)
    if hasattr(found, "__qualname__"):
        path = f"{found.__module__}.{found.__qualname__}"
    return _package()[path.removeprefix("kbstore.")]


def _heading(path):
    """A class that is only ever handed to the user, as `kb.cases` is, needs no path."""
    return path.rpartition(":")[2]


def _link(path):
    return f"[`{path.replace(':', '.').rpartition('.')[2]}`](#{_heading(path).replace('.', '').lower()})"


def _entry(path, names):
    found = definition(path)
    yield f"### `{_heading(path)}`"
    if found.is_function:
        yield block(_signature(found.name, found), "py")
    elif "__init__" in names:
        yield block(_signature(found.name, found.all_members["__init__"]).removesuffix(" -> None"), "py")
    yield _text(found)
    members = [found.all_members[name] for name in names if name != "__init__"]
    fields = (one for one in members if not one.is_function)
    yield table(
        ["Attribute", "Type", "Meaning"], ((f"`{one.name}`", _type(one), _text(one)) for one in fields)
    )
    for method in (one for one in members if one.is_function):
        yield f"#### `{found.name}.{method.name}`"
        yield block(_signature(method.name, method), "py")
        yield _text(method)


def _signature(name, function):
    parts, starred = [], False
    for parameter in (one for one in function.parameters if one.name not in ("self", "cls")):
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(parameter.kind.value, "")
        if parameter.kind.value == "keyword-only" and not starred:
            parts.append("*")
        starred |= parameter.kind.value == "keyword-only" or bool(stars)
        annotation = f": {parameter.annotation}" if parameter.annotation else ""
        default = f" = {parameter.default}" if parameter.default and not stars else ""
        parts.append(stars + parameter.name + annotation + default)
    line = f"{name}({', '.join(parts)}) -> {function.returns}"
    tall = name + "(\n" + "".join(f"    {part},\n" for part in parts) + f") -> {function.returns}"
    return line if len(line) <= 110 else tall


def _type(attribute):
    return f"`{attribute.annotation}`" if getattr(attribute, "annotation", None) else ""


def _text(found):
    return prose(found.docstring.value) if found.docstring else ""
