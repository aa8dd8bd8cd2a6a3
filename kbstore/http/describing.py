"""This module describes a base's inputs and outputs, as plain data and as JSON Schema."""

import math
from typing import Any

from kbstore import Kind
from kbstore.http.catalogue import Served
from kbstore.http.edition import Edition
from kbstore.rules import Computed, Policy
from kbstore.rules.values import jsonable

Schema = dict[str, Any]

_TYPES: dict[Kind, Schema] = {
    Kind.SYMBOLIC: {"type": "string"},
    Kind.NUMERIC: {"type": "number"},
    Kind.INTEGER: {"type": "integer"},
    Kind.BOOLEAN: {"type": "boolean"},
    Kind.DATE: {"type": "string", "format": "date"},
}
_MOST_LISTED = 1_000


def summary(served: Served) -> dict[str, Any]:
    edition = served.default
    return edition.stamp | {"rules": len(edition.engine.base), "newest": served.newest.revision}


def description(edition: Edition) -> dict[str, Any]:
    return edition.stamp | {
        "rules": len(edition.engine.base),
        "inputs": [_attribute(edition, name) for name in inputs(edition)],
        "outputs": [_attribute(edition, name) for name in edition.engine.base.outputs],
    }


def inputs(edition: Edition) -> list[str]:
    """These are the attributes that it is for a case to give."""
    network = edition.engine.network
    names = dict.fromkeys([*network.askable, *sorted(network.assumed)])
    return [name for name in names if not isinstance(name, Computed)]


def _attribute(edition: Edition, name: str) -> dict[str, Any]:
    vocabulary = edition.engine.network.vocabulary[name]
    attribute = vocabulary.attribute
    return {
        "name": name,
        "kind": str(attribute.kind),
        "values": [] if vocabulary.is_continuous else jsonable(list(vocabulary.known)),
        "range": attribute.range_text or None,
        "many": attribute.many or attribute.policy.collects,
        "required": attribute.required,
        "default": jsonable(attribute.default),
        "question": attribute.question or None,
        "path": attribute.path or None,
        "policy": str(attribute.policy) if name in edition.engine.base.outputs else None,
    }


def fact_schema(edition: Edition, name: str) -> Schema:
    """A value that the rules do not name is a legal fact, so only declared values make an enumeration."""
    vocabulary = edition.engine.network.vocabulary[name]
    attribute = vocabulary.attribute
    schema = dict(_TYPES.get(attribute.kind, {}))
    if attribute.values and not attribute.bands:
        schema["enum"] = jsonable(list(attribute.values))
    elif vocabulary.known and not vocabulary.is_continuous:
        schema["examples"] = jsonable(list(vocabulary.known)[:_MOST_LISTED])
    if (span := attribute.range) and attribute.kind.is_number:
        low = "minimum" if span.low_closed else "exclusiveMinimum"
        high = "maximum" if span.high_closed else "exclusiveMaximum"
        schema |= {key: end for key, end in ((low, span.low), (high, span.high)) if math.isfinite(end)}
    if attribute.many or attribute.policy.collects:
        schema = {"type": "array", "items": schema}
    about = {"description": attribute.question} if attribute.question else {}
    return nullable(schema) | about


def nullable(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]} if schema else {}


def value_schema(edition: Edition, name: str) -> Schema:
    """Rules conclude only what they name, unless they compute or total it, or a case gives it."""
    network = edition.engine.network
    vocabulary = network.vocabulary[name]
    attribute = vocabulary.attribute
    if attribute.policy is Policy.COUNT:
        return {"type": "integer"}
    schema = dict(_TYPES.get(attribute.kind, {}))
    is_open = name in network.assumed or name in network.observed
    is_computed = network.plan and name in network.plan.concluding
    if is_computed and (attribute.inferred or network.base.is_nested):
        return {}  # Nothing holds its expressions to the kind that its other rules suggest.
    if attribute.kind.is_text and not (is_open or is_computed) and 0 < len(vocabulary.known) <= _MOST_LISTED:
        schema["enum"] = jsonable(list(vocabulary.known))
    return schema
