"""The Python API: the names in public_names.py, with their signatures and docstrings."""

from pkgutil import resolve_name

from docs.generate.markdown import block, prose, table
from docs.generate.public_names import SECTIONS, TYPES, VARIABLES
from docs.generate.source import package

UNDESCRIBED = "__init__", "to_json"
"""The class's own docstring covers the first, and the top of the page the second."""


def page():
    yield "# Python API"
    yield (
        "These names keep working from one release to the next, and any other may change. "
        "[Embedding](../embedding.md) shows them at work. Here, `store` is a `Store` and `kb` a `KnowledgeBase`."
    )
    yield (
        "A call raises `InputError` if what it is given is wrong, and `StoreError` if the database cannot be used. "
        "One that changes rules also raises what [`edit.commit`](#editcommit) does: its `message` goes into the "
        "history, `accept` lets it break passing tests, and `dry_run` saves nothing. Wherever they occur, `effort` "
        "multiplies the bound on a search, `now` sets the clock, and `deferred` leaves analysis to `kbstore worker`."
    )
    yield table(
        ["For", "Names"],
        ((title, ", ".join(map(_link, entries))) for title, entries in SECTIONS.items()),
    )
    yield "The signatures use these names for types:"
    yield table(["Type", "Is", "Meaning"], (_alias(package()[path]) for path in TYPES))
    for title, entries in SECTIONS.items():
        yield f"## {title}"
        for path, members in entries.items():
            yield from _entry(path, members.split())


def definition(path):
    """What a dotted path names, where it is defined."""
    # The integrations are read in place, since each would need its extra to be imported.
    if not path.startswith("kbstore.integrations.") and hasattr(found := resolve_name(path), "__qualname__"):
        path = f"{found.__module__}.{found.__qualname__}"
    return package()[path.removeprefix("kbstore.")]


def is_method(member):
    return member.is_function and not any("cached_property" in str(one.value) for one in member.decorators)


def type_of(attribute):
    """An attribute's annotation, or the value of a member of an enumeration."""
    if attribute.is_function:
        return attribute.returns
    return attribute.annotation or (attribute.name.isupper() and attribute.value)


def _heading(path):
    return VARIABLES.get(path, path.partition(":")[2]) if ":" in path else path


def _link(path):
    heading = _heading(path)
    return f"[`{heading.removeprefix('kbstore.')}`](#{heading.replace('.', '').lower()})"


def _alias(found):
    return f"`{found.name}`", f"`{str(found.value).strip(chr(39))}`", _text(found)


def _entry(path, names):
    found = definition(path)
    yield f"### `{_heading(path)}`"
    if found.is_function:
        yield block(_signature(found.name, found), "py")
    elif "__init__" in names:
        yield block(_signature(found.name, found.all_members["__init__"]).removesuffix(" -> None"), "py")
    yield _text(found)
    members = [found.all_members[name] for name in names if name not in UNDESCRIBED]
    yield table(
        ["Attribute", "Type", "Meaning"],
        ((f"`{one.name}`", f"`{type_of(one)}`", _text(one)) for one in members if not is_method(one)),
    )
    if "to_json" in names:
        yield "`to_json()` gives it as plain dicts and lists."
    for method in filter(is_method, members):
        name = f"{VARIABLES.get(path, found.name)}.{method.name}"
        yield f"#### `{name}`"
        yield block(_signature(name, method), "py")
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
    returns = str(function.returns).removeprefix("builtins.")
    line = f"{name}({', '.join(parts)}) -> {returns}"
    tall = name + "(\n" + "".join(f"    {part},\n" for part in parts) + f") -> {returns}"
    return line if len(line) <= 110 else tall


def _text(found):
    return prose(found.docstring.value) if found.docstring else ""
