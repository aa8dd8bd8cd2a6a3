"""A model as a file. An export holds its rule text too, so that it reads back as the same base.

An export reads back as the same base, since it holds the rule text too, which zen ignores. If its nodes have been
edited since, they are read as those of any other model.
"""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from kbstore.errors import InputError
from kbstore.formats.files import decode
from kbstore.formats.format import ReadOptions
from kbstore.formats.gorules.graph import Graph
from kbstore.formats.json.parsing import parse
from kbstore.formats.truths import truths, with_booleans
from kbstore.rules import RuleBase, base_text, parse_base

_SOURCE = "kbstore"
"""This member of an export holds the lines of its rule text. Zen ignores it."""


def _model(base: RuleBase) -> dict[str, Any]:
    return Graph(with_booleans(base, truths(base))).model()


def write(base: RuleBase) -> bytes:
    model = _model(base) | {_SOURCE: base_text(base).split("\n")}
    return json.dumps(model, ensure_ascii=False, indent=1).encode() + b"\n"


def _logic(model: Any) -> object:
    """Moving a node in an editor changes nothing."""
    return [{**node, "position": None} for node in model["nodes"]], model["edges"]


def read(data: bytes, options: ReadOptions) -> RuleBase:
    text, note = decode(data, options.encoding)
    document, notes = parse(text), [note]
    if isinstance(document, dict) and _SOURCE in document:
        with suppress(InputError, TypeError, KeyError):
            base = parse_base("\n".join(document[_SOURCE]))
            if _logic(_model(base)) == _logic(document):
                return replace(base, notes=(note,))
        notes.append(
            "The model was changed after kbstore exported it, so its nodes were read, not its rule text."
        )
    from kbstore.formats.gorules.reading import base_of  # It loads FEEL, which an export may not need.

    return base_of(document, notes)
