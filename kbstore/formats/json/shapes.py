"""The members that each object of a JSON document may have, and their types.

A document has `rules`, and may have a `version`, a `name`, `attributes` and an `origin`. An attribute has a `name`,
and any of `kind`, `values`, `range`, `required`, `many`, `policy`, `default`, `group`, `question`, `exact`, `path`
and `bands`; `"inferred": true` lets its kind follow the rules. A rule has `if` and `then`, and any of `key`,
`support`, `confidence`, `priority`, `note`, `owner`, `source`, the list `tags`, and `figures`, an object of other
numbers in which `"inf"` is infinity.

A condition has an `attribute`, and one of `in`, `not_in`, `ranges` and `missing`. Beside one of the others,
`"missing": true` is `OR MISSING`. A range has a lower end, `>` or `>=`, an upper end, `<` or `<=`, or both, and an
end is a number or a date such as `"2026-01-31"`. A conclusion has an `attribute`, a `value` and perhaps a `support`.
"""

from typing import Any

from kbstore import limits
from kbstore.errors import InputError
from kbstore.rules import formula
from kbstore.rules.values import Spelt

_TYPES: dict[str, tuple[type, ...]] = {
    "text": (str,),
    "a number": (int, float),
    "true or false": (bool,),
    "text, a number, true or false": (str, int, float, bool),
    "a number or a date": (str, int, float),
    "a list": (list,),
    "an object": (dict,),
}
TEXT, NUMBER, FLAG, VALUE, END, LIST, OBJECT = _TYPES
_SHAPES = {
    "the document": {
        "version": NUMBER,
        "name": TEXT,
        "origin": OBJECT,
        "attributes": LIST,
        "rules": LIST,
    },
    "the origin": {"base": TEXT, "revision": NUMBER, "stamp": TEXT},
    "an attribute": {
        **dict.fromkeys(("name", "expression", "kind", "question", "policy", "group"), TEXT),
        "inferred": FLAG,
        "many": FLAG,
        "required": FLAG,
        "exact": FLAG,
        "path": TEXT,
        "bands": LIST,
        "values": LIST,
        "range": OBJECT,
        "default": VALUE,
    },
    "a rule": {
        "key": TEXT,
        "if": LIST,
        "then": LIST,
        **dict.fromkeys(("note", "owner", "source"), TEXT),
        "tags": LIST,
        "figures": OBJECT,
        **dict.fromkeys(("support", "confidence", "priority"), NUMBER),
    },
    "a condition": {
        "attribute": TEXT,
        "expression": TEXT,
        "in": LIST,
        "not_in": LIST,
        "ranges": LIST,
        "missing": FLAG,
    },
    "a conclusion": {"attribute": TEXT, "value": VALUE, "expression": TEXT, "support": NUMBER},
    "a range": dict.fromkeys((">", ">=", "<", "<="), END),
}
_READY = {
    what: {
        name: {*_TYPES[kind], Spelt} if float in _TYPES[kind] else set(_TYPES[kind])
        for name, kind in shape.items()
    }
    for what, shape in _SHAPES.items()
}
"""By object and member, the exact types that a parser gives for what it may hold."""


def checked(item: object, kind: str, what: str) -> Any:
    if not isinstance(item, _TYPES[kind]) or (kind in (NUMBER, END) and isinstance(item, bool)):
        raise InputError(f"{what} must be {kind}")
    if isinstance(item, str):
        limits.require(len(item), limits.VALUE_CHARACTERS, "characters in one value")
    return item


def members_of(item: object, what: str, *required: str) -> dict[str, Any]:
    """An object's members, without those that are null. An expression stands in for the last required one."""
    members, ready = {}, _READY[what]
    given: dict[str, Any] = item if type(item) is dict else checked(item, OBJECT, what)
    for name, value in given.items():
        if value is None:
            continue
        if name not in ready:
            raise InputError(f"{what} has no member {name[:60]!r}; its members are {', '.join(ready)}")
        kind = type(value)
        # An expression has a length limit of its own.
        is_long = kind is str and len(value) > limits.VALUE_CHARACTERS and name != "expression"
        if is_long or kind not in ready[name]:
            checked(value, _SHAPES[what][name], name)
        members[name] = value
    if "expression" in members:
        member, found = required[-1], formula(members.pop("expression"))
        if member in members:
            raise InputError(f"{what} has either the member {member!r} or an expression, not both")
        members[member] = found if member == "value" else found.attribute
    for name in required:
        if name not in members:
            raise InputError(f"{what} needs the member {name!r}")
    return members
