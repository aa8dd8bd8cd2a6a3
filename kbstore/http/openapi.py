"""This module writes the OpenAPI document, in which each base has routes and types of its own."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

import kbstore
from kbstore import Status, limits
from kbstore.http.describing import Schema, fact_schema, inputs, nullable, value_schema
from kbstore.http.edition import Edition
from kbstore.http.fields import MEANINGS, explained
from kbstore.inference.explanations.steps import StepKind


def _ref(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _words(words: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(map(str, words))}


def _list(items: Schema, **more: Any) -> Schema:
    return {"type": "array", "items": items, **more}


def _map(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def _object(always: Mapping[str, Schema], sometimes: Mapping[str, Schema] | None = None) -> Schema:
    return {"type": "object", "properties": {**always, **(sometimes or {})}, "required": list(always)}


def _or_null(kind: str) -> Schema:
    return {"type": [kind, "null"]}


_TEXT, _WHOLE, _TRUTH = (Schema(type=kind) for kind in ("string", "integer", "boolean"))
_TEXTS, _VALUES, _NO_TEXT = _list(_TEXT), _list({}), _or_null("string")
_STAMP = {"base": _TEXT, "revision": _or_null("integer"), "release": _NO_TEXT}
_AT = Schema(type=["string", "integer"])
_ASKED: dict[str, Schema] = {"goal": _TEXT, "at": _AT, "now": _TEXT}
_EXPLAINED = {"how": Schema(anyOf=[_TRUTH, _TEXTS]), "why_not": _TEXTS}
_ABOUT = {"kind": _TEXT, "many": _TRUTH, "required": _TRUTH, "range": _NO_TEXT}
_SHARED: dict[str, Schema] = {
    "Error": _object({"error": _TEXT}),
    "Status": _words(Status),
    "Step": _object(
        {
            "kind": _words(StepKind),
            "text": _TEXT,
            "values": _VALUES,
            "depth": _WHOLE,
        }
        | {"attribute": _NO_TEXT, "rule": _NO_TEXT, "condition": _NO_TEXT, "parent": _or_null("integer")}
    ),
    "Explanation": _object({"steps": _list(_ref("Step"))}),
    "Side": _object({"value": {}, "rules": _TEXTS, "given": _TRUTH}),
    "Conflict": _object({"attribute": _TEXT, "policy": _TEXT, "sides": _list(_ref("Side"))}),
    "Question": _object(
        {"attribute": _TEXT, "text": _TEXT, "choices": _VALUES, "rules": _TEXTS, "why": _TEXT} | _ABOUT
    ),
    "Attribute": _object(
        {"name": _TEXT, "values": _VALUES, "default": {}}
        | {"question": _NO_TEXT, "path": _NO_TEXT, "policy": _NO_TEXT}
        | _ABOUT
    ),
    "Description": _object(
        _STAMP | {"rules": _WHOLE, "inputs": _list(_ref("Attribute")), "outputs": _list(_ref("Attribute"))}
    ),
    "Summary": _object(_STAMP | {"rules": _WHOLE, "newest": _or_null("integer")}),
    "Bases": _object({"bases": _list(_ref("Summary"))}),
    "State": _object({"status": _TEXT}, {"detail": _TEXT}),
}


def document(editions: Iterable[Edition], has_token: bool) -> dict[str, Any]:
    schemas = {name: explained(name, schema) for name, schema in _SHARED.items()}
    public = dict[str, Any](security=[])
    ready = _operation("ready", "Give 200 while the store can be read, and otherwise 503.", "State") | public
    ready["responses"]["503"] = _content("It cannot, so answers may be out of date.", "State")
    counts = {"200": {"description": "The metrics.", "content": {"text/plain": {"schema": _TEXT}}}}
    paths: dict[str, Any] = {
        "/bases": {"get": _operation("listBases", "List the bases.", "Bases")},
        "/health": {"get": _operation("health", "Give 200 while the service runs.", "State") | public},
        "/ready": {"get": ready},
        "/metrics": {
            "get": {
                "operationId": "metrics",
                "summary": "Give the metrics, for Prometheus.",
                "responses": counts,
            }
        },
    }
    for edition in editions:
        title = _title(edition.name, schemas)
        schemas |= {
            title + name: explained(name, schema) for name, schema in _schemas(edition, title).items()
        }
        paths |= _paths(edition.name, title)
    return {
        "openapi": "3.1.0",
        "info": {"title": "kbstore", "version": kbstore.__version__},
        "paths": paths,
        "components": {
            "schemas": schemas,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{"token": []}] if has_token else [],
    }


def _title(name: str, taken: Mapping[str, Schema]) -> str:
    """Make the start of a base's type names, fit for any language and unlike every other base's."""
    words = "".join(word.capitalize() for word in re.findall("[A-Za-z0-9]+", name))
    title = first = words if words[:1].isalpha() else f"Base{words}"
    number = 1
    while f"{title}Facts" in taken:
        title = f"{first}{(number := number + 1)}"
    return title


def _paths(name: str, title: str) -> dict[str, Any]:
    root = f"/bases/{quote(name, safe='')}"
    describe = _operation(f"describe{title}", "Describe the inputs and outputs.", "Description")
    at = {"name": "at", "in": "query", "schema": _TEXT, "description": MEANINGS["Request"]["at"]}
    paths = {root: {"get": describe | {"parameters": [at], "tags": [name]}}}
    for route, summary, takes, gives in (
        ("decide", "Decide one case.", "DecideRequest", "Answer"),
        ("batch", "Decide many cases, from one revision and one clock.", "BatchRequest", "Answers"),
        ("question", "Give the next question, or null if none is left.", "QuestionRequest", "Consultation"),
    ):
        body = _content("What is asked.", title + takes) | {"required": True}
        operation = _operation(route + title, summary, title + gives)
        paths[f"{root}/{route}"] = {"post": operation | {"requestBody": body, "tags": [name]}}
    return paths


def _operation(name: str, summary: str, gives: str) -> dict[str, Any]:
    responses = {"200": _content("The answer.", gives), "default": _content("A refusal.", "Error")}
    return {"operationId": name, "summary": summary, "responses": responses}


def _content(description: str, schema: str) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": _ref(schema)}}}


def _schemas(edition: Edition, title: str) -> dict[str, Schema]:
    base = edition.engine.base
    outputs = {name: value_schema(edition, name) for name in base.outputs}
    facts, values, answer = (_ref(title + name) for name in ("Facts", "Values", "Answer"))
    explanations = _map(_ref("Explanation"))
    given = {base.attributes[name].path or name: fact_schema(edition, name) for name in inputs(edition)}
    return {
        "Facts": _object({}, given),
        "Values": _object({}, {name: _list(schema) for name, schema in outputs.items()}),
        "Row": _object({}, {name: nullable(schema) for name, schema in outputs.items()}),
        "Statuses": _object({}, dict.fromkeys(outputs, _ref("Status"))),
        "Answer": _object(
            _STAMP
            | {"values": values, "contested": values, "status": _ref(f"{title}Statuses")}
            | {"fired": _TEXTS, "skipped": _TEXTS, "rows": _list(_ref(f"{title}Row"))}
            | {"conflicts": _list(_ref("Conflict")), "facts": _map(_VALUES), "unknown_values": _map(_VALUES)},
            {"unsupported": _map(_TEXTS), "now": _TEXT, "how": explanations, "why_not": explanations},
        ),
        "Answers": _object(_STAMP | {"results": _list(answer)}),
        "Consultation": _object(
            _STAMP
            | {"goal": _NO_TEXT, "answers": _list(_VALUES), "result": answer}
            | {"question": nullable(_ref("Question"))}
        ),
        "DecideRequest": _object({"facts": facts}, _ASKED | _EXPLAINED),
        "BatchRequest": _object({"cases": _list(facts, maxItems=limits.BATCH_CASES)}, _ASKED | _EXPLAINED),
        "QuestionRequest": _object({"facts": facts}, _ASKED),
    }
