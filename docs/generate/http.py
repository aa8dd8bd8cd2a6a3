"""The service's routes and fields, from the OpenAPI document of a base called NAME."""

import kbstore
from docs.generate.markdown import table
from kbstore.http import metrics, openapi, refusals
from kbstore.http.edition import Edition


def page():
    document = openapi.document([Edition("NAME", kbstore.Engine([]))], has_token=False)
    schemas = {name.removeprefix("Name"): one for name, one in document["components"]["schemas"].items()}
    described = {
        name: schema
        for name, schema in schemas.items()
        if any("description" in field for field in schema.get("properties", {}).values())
    }
    yield "# HTTP API"
    yield (
        "These are the routes of [the service](../service.md). Bodies are JSON, and `NAME` is a base's name, "
        "percent-encoded. `GET /openapi.json` gives the same as OpenAPI 3.1, with the types of each base's own facts."
    )
    yield table(
        ["Route", "Does", "Takes", "Gives"],
        (
            (
                f"`{method.upper()} {path}`",
                operation["summary"],
                _body(operation.get("requestBody"), described),
                _body(operation["responses"]["200"], described),
            )
            for path, operations in sorted(document["paths"].items())
            for method, operation in operations.items()
        ),
    )
    yield "## Bodies"
    for name, schema in sorted(described.items()):
        yield f"### {name}"
        yield table(
            ["Field", "Type", "Meaning"],
            (
                (
                    f"`{field}`",
                    _type(one, described) + ", optional" * (field not in schema["required"]),
                    one["description"],
                )
                for field, one in schema["properties"].items()
            ),
        )
    yield "## Refusals"
    yield "A refusal is an [Error](#error). [Limits](limits.md#the-service) has the sizes."
    yield table(["Code", "Cause"], refusals.CODES.items())
    yield "## Metrics"
    yield table(
        ["Metric", "Labels", "Meaning"],
        (
            (f"`{one.name}`", ", ".join(f"`{label}`" for label in one.labels), one.meaning)
            for one in metrics.METRICS
        ),
    )


def _body(part, described):
    return "".join(_type(one["schema"], described) for one in part["content"].values()) if part else ""


def _type(schema, described):
    match schema:
        case {"$ref": path}:
            name = path.rpartition("/")[2].removeprefix("Name")
            return f"[{name}](#{name.lower()})" if name in described else "object"
        case {"anyOf": choices}:
            return " or ".join(_type(choice, described) for choice in choices)
        case {"type": "array", "items": items}:
            return f"list of {_type(items, described)}"
        case {"type": "object", "additionalProperties": values}:
            return f"object of {_type(values, described)}"
        case {"type": kinds}:
            return kinds if isinstance(kinds, str) else " or ".join(kinds)
    return "any"
