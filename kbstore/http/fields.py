"""This module says what the fields of requests and answers mean, for the OpenAPI document and the manual."""

from kbstore.http.describing import Schema

_STAMP = {
    "base": "The name of the base. A file goes by its name without the extension.",
    "revision": "The revision that answers, or null for a file.",
    "release": "The label of that revision, if it is a release.",
}
_ABOUT = {
    "kind": "The kind of its values.",
    "many": "Whether it takes a list.",
    "required": "Whether nothing that could depend on it is decided without it.",
    "range": "Its declared range, in rule text.",
}
MEANINGS = {
    "Request": {
        "facts": "A value for each known attribute, with null for unknown. A number keeps its digits, and a date is "
        "ISO text. For an attribute that is `ANY` or `EXACT`, write a date, time or duration as in FEEL: "
        '`"@\\"P1D\\""`.',
        "cases": "The facts of each case. One that is wrong refuses the batch, and is named as `cases[7]`.",
        "goal": "An attribute to work out, or `attribute = value` to test.",
        "at": "A revision's number, a release's label, `live` or `newest`. It can also be given as `?at=`.",
        "now": "The clock for `today()` and `now()`, such as `2027-01-01` or `2027-01-01T09:00+01:00`.",
        "how": "The attributes to prove, or true for all.",
        "why_not": "Rules' keys, attributes or `attribute = value`, for which to say what stops them.",
    },
    "Answer": _STAMP
    | {
        "values": "A list for each concluded attribute, with every side of a conflict. Read `status` first.",
        "contested": "The values that follow only from a value in conflict.",
        "status": "For each concluded attribute, `decided` or the cause why it is not.",
        "fired": "The keys of the rules that fired.",
        "skipped": "The keys of the rules that did not get their turn.",
        "rows": "For a decision table, the outputs of each hit, in the policy's order.",
        "conflicts": "Each attribute in conflict, with its sides.",
        "facts": "The facts as they were understood.",
        "unknown_values": "The given values that the base does not know.",
        "unsupported": "For each attribute, the expressions that kbstore cannot evaluate.",
        "now": "The clock, if an expression reads it.",
        "how": "The proofs that were asked for, by attribute.",
        "why_not": "The explanations that were asked for.",
    },
    "Answers": _STAMP | {"results": "An answer for each case, in order."},
    "Consultation": _STAMP
    | {
        "goal": "The goal that was given.",
        "answers": "The answers so far, each as an attribute and its value.",
        "result": "What follows from them.",
        "question": "The next question, or null if none is left.",
    },
    "Question": _ABOUT
    | {
        "attribute": "The name under which to send the answer.",
        "text": "The wording to show.",
        "choices": "The values that the base knows. Any other is legal too.",
        "rules": "The keys of a chain of rules from this attribute to the goal.",
        "why": "That chain in words.",
    },
    "Conflict": {
        "attribute": "The attribute in conflict.",
        "policy": "Its policy.",
        "sides": "Each `value`, with the `rules` that conclude it, and whether it was `given`.",
    },
    "Explanation": {
        "steps": "The lines of an outline, each with its `text`, its `depth` and its `parent`'s position."
    },
    "Bases": {"bases": "Each base that is served."},
    "Summary": _STAMP | {"rules": "The number of its rules.", "newest": "Its newest revision."},
    "Description": _STAMP
    | {
        "rules": "The number of its rules.",
        "inputs": "The attributes that a case gives.",
        "outputs": "The attributes that the rules conclude.",
    },
    "Attribute": _ABOUT
    | {
        "name": "The attribute's name.",
        "values": "The values that the base knows.",
        "default": "Its value when no rule gives one.",
        "question": "Its declared question.",
        "path": "The dotted path at which nested facts hold it.",
        "policy": "The policy of an output.",
    },
    "State": {"status": "`ok`, `ready` or `stale`.", "detail": "Why it is stale."},
    "Error": {"error": "The cause, in words that are fit to show."},
}


def explained(name: str, schema: Schema) -> Schema:
    """Return the schema of this name with a description on each field. All requests share their fields."""
    if not (meanings := MEANINGS.get("Request" if name.endswith("Request") else name)):
        return schema
    fields = {field: one | {"description": meanings[field]} for field, one in schema["properties"].items()}
    return schema | {"properties": fields}
