"""This module reads cases from frames, files and lists, and writes them to files."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from kbstore import formats, limits
from kbstore.cases.case import NO_DECISION, TEST, Case, as_fact, as_values
from kbstore.cases.reading import EXPECTED, GIVEN, NAME, NOW, Reader
from kbstore.errors import InputError, require_options
from kbstore.formats.files import FilePath, naming, read_bytes
from kbstore.inference import Engine
from kbstore.inference.expressions.plan import moment
from kbstore.rules import Attribute, Value, printable
from kbstore.rules.boxes import Boxed, Typed, boxed, opened
from kbstore.rules.values import jsonable, spell
from kbstore.saving import write_atomically
from kbstore.storage.cases import most

if TYPE_CHECKING:
    import pandas as pd

One: TypeAlias = Mapping[str, Any] | Case
Source: TypeAlias = "pd.DataFrame | FilePath | One | Iterable[One]"
"""Cases come from a DataFrame, a file, or one or more dicts or `Case` objects."""
_Entry: TypeAlias = tuple[Any, One]
"""An entry is a case with its line in a file, or else with its label in a frame or its position in a list."""

_JSON = ".json", ".jsonl", ".ndjson"
_MARKS = re.compile(r"[,;\[]")
_BETWEEN = re.compile(r"[\s,]*")


def read_cases(
    engine: Engine,
    source: Source,
    kind: str = TEST,
    *,
    as_facts: Collection[str] = (),
    ignore: Collection[str] = (),
    now: date | None = None,
    **options: Any,
) -> list[Case]:
    """Read cases, and check them against a base. The `options` are those of `read_table`."""
    require_options(options, ("as_facts", "ignore", "now", *formats.LAYOUT_OPTIONS))
    reader, clock = Reader(engine.network, kind, _names(as_facts), _names(ignore)), moment(now)
    file, entries = _entries(engine, source, options)
    shown = file and printable(file)
    cases: list[Case] = []
    for label, given in entries:
        limits.require(len(cases) + 1, most(kind), f"{kind}s in one base")
        line = label if file and isinstance(label, int) and 0 < label < 2**31 else None
        try:
            case = reader.case(given)
        except InputError as error:
            error.file, error.line = file, line
            error.cause = error.cause if line else f"case {label}: {error.cause}"
            raise
        cases.append(replace(case, file=case.file or shown, line=case.line or line, now=case.now or clock))
    return cases


def write_cases(engine: Engine, cases: Sequence[Case], path: FilePath) -> None:
    """Write cases to a table or a JSON file that `read_cases` reads back."""
    timed = bool(engine.network.plan and engine.network.plan.reads_clock)
    if not is_json(path):
        formats.write_table(*_table(engine, cases, timed), path)
        return
    lines = []
    for case in cases:
        expected = {name: as_fact(values) if values else None for name, values in case.expected.items()}
        about = ({"name": case.name} if case.name else {}) | ({NOW: case.now} if timed else {})
        lines.append(
            json.dumps(
                jsonable({**about, "facts": _unboxed(case.facts), "expected": _unboxed(expected)}),
                ensure_ascii=False,
            )
        )
    text = "[\n" + ",\n".join(lines) + "\n]" if Path(path).suffix.lower() == ".json" else "\n".join(lines)
    write_atomically(path, f"{text}\n".encode())


def is_json(path: FilePath) -> bool:
    return Path(path).suffix.lower() in _JSON


def _names(names: Collection[str]) -> Collection[str]:
    return [names] if isinstance(names, str) else names


def _entries(engine: Engine, source: Any, options: dict[str, Any]) -> tuple[str | None, Iterable[_Entry]]:
    if isinstance(source, str | os.PathLike):
        if is_json(source):
            with naming(source):
                return str(source), list(_json_entries(read_bytes(source)))
        source = formats.read_table(source, expected=engine.base.attributes, **options)
    elif options:
        raise InputError(
            f"{next(iter(options))} is no option for cases, unless they come from a table's file"
        )
    if hasattr(source, "columns") and hasattr(source, "attrs"):  # Importing pandas would slow lists down.
        from kbstore.inference.batch.cases import as_typed

        file = source.attrs.get("file")
        return file if source.index.name == "row" else None, _rows(as_typed(source, engine.base))
    if isinstance(source, Mapping | Case):
        source = [source]
    if not isinstance(source, Iterable):
        raise InputError(
            f"cases come from a DataFrame, a file or a list of dicts, not a {type(source).__name__}"
        )
    return None, enumerate(source, start=1)


def _rows(frame: "pd.DataFrame") -> Iterator[_Entry]:
    labels = [str(label) for label in frame.columns]
    for label in (label for at, label in enumerate(labels) if label in labels[:at]):
        raise InputError(f"two columns are named {label[:60]!r}; rename or remove one")
    # The array's own scalars tell a float32's 0.1 from the float that is nearest to it.
    columns = [
        [None if blank else cell for cell, blank in zip(column.array, column.isna().tolist(), strict=True)]
        for _, column in frame.items()
    ]
    for label, *cells in zip(frame.index.tolist(), *columns, strict=True):
        yield label, dict(zip(labels, cells, strict=True))


def _json_entries(data: bytes) -> Iterator[_Entry]:
    """Read a list of objects, or one object after another, each with the line on which it starts."""
    decode, line, counted = json.JSONDecoder().raw_decode, 1, 0
    try:
        text = data.decode(json.detect_encoding(data)).rstrip()
        at, end = 0, len(text)
        if text.lstrip().startswith("["):
            json.loads(text)  # It refuses a list that is cut short.
            at, end = text.index("[") + 1, end - 1
        while (gap := _BETWEEN.match(text, at)) and gap.end() < end:
            line, counted = line + text.count("\n", counted, gap.end()), gap.end()
            item, at = decode(text, counted)
            yield line, item
    except json.JSONDecodeError as error:
        raise InputError(f"this is not valid JSON: {error.msg}", line=error.lineno) from None
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8; save it as UTF-8") from None
    except (RecursionError, ValueError):
        raise InputError("it is nested too deeply, or holds a number that is too long", line=line) from None


def _unboxed(value: Any, in_box: bool = False) -> Any:
    """Open the boxes for JSON, and spell the dates, times and durations in them so that they keep their types."""
    if isinstance(value, Boxed):
        return _unboxed(value.plain(), in_box=True)
    if isinstance(value, Mapping):
        return {name: _unboxed(part, in_box) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [_unboxed(part, in_box) for part in value]
    return boxed(value)[:] if in_box and not isinstance(value, str | int | float | None) else value


def _table(engine: Engine, cases: Sequence[Case], timed: bool) -> tuple[list[str], list[list[Any]]]:
    attributes = engine.base.attributes
    answers = {*engine.base.outputs} - engine.network.assumed
    given = dict.fromkeys(name for case in cases for name in case.facts)
    checked = dict.fromkeys(name for case in cases for name in case.expected)
    named = any(case.name for case in cases) and NAME not in attributes
    timed = timed and NOW not in attributes
    header = [NAME] * named + [NOW] * timed + [name + GIVEN * (name in answers) for name in given]
    header += [
        name + EXPECTED * ((name in given and name not in answers) or name in engine.network.assumed)
        for name in checked
    ]
    rows = [
        [case.name] * named
        + [case.now and case.now.isoformat()] * timed
        + [_cell(case.facts.get(name), attributes.get(name)) for name in given]
        + [_cell(case.expected.get(name), attributes.get(name)) for name in checked]
        for case in cases
    ]
    return header or [NAME], rows


def _cell(content: Any, attribute: Attribute | None) -> Any:
    """Spell a fact or an answer as plainly as can be read back."""
    if content is None or content == ():
        return None if content is None else NO_DECISION
    values = as_values(content)
    if values[1:] or (attribute and (attribute.many or attribute.policy.collects)):
        texts = [spell(value) for value in values]
        if all(_is_plain(value, attribute) for value in values) and not any(map(_MARKS.search, texts)):
            return "; ".join(texts) if values[1:] else values[0]
        return boxed([opened(value) for value in values])[:]
    (value,) = values
    if isinstance(value, Boxed):
        return value[:]
    return value if _is_plain(value, attribute) else f'"{value}"'


def _is_plain(value: Value, attribute: Attribute | None) -> bool:
    """An exact attribute would take some text for a number or a gap, or miss the spaces that a cell loses."""
    if not (attribute and attribute.exact and isinstance(value, str)):
        return True
    return bool(Typed(value.strip()).meant(is_text=attribute.kind.is_text) == value)
