"""ZEN's functions in FEEL. Any that is not here makes its expression opaque."""

from collections.abc import Sequence
from typing import NamedTuple

from kbstore.feel import tree
from kbstore.feel.syntax.tree import Node
from kbstore.formats.gorules.zen.syntax import Untranslatable
from kbstore.formats.gorules.zen.terms import (
    SCALARS,
    Digits,
    Term,
    all_of,
    fill,
    is_a,
    known,
    lenient,
    strict,
)

_EPOCH = '@"1970-01-01T00:00:00Z"'
# A date, or a date and time with a space between them, is in UTC. One with a T needs its offset.
_STAMP = (
    r'if contains(string(a), ":") then replace(string(a), "^(\\S+) (\\S+)$", "$1T$2Z") '
    r'else string(a) + "T00:00:00Z"'
)
_TEXT_SECONDS = f'floor((date and time({_STAMP}) - {_EPOCH}) / @"PT1S")'
_NOW = f'floor((now() - {_EPOCH}) / @"PT1S")'
_SECONDS = f'(if a instance of number then round down(a) else if a = "now" then {_NOW} else {_TEXT_SECONDS})'
_UTC = f'({_EPOCH} + {_SECONDS} * @"PT1S")'
_CLOCK = 'sum(for `a part` in 1..3 return number(split(a + ":0", ":")[`a part`]) * 60 ** (3 - `a part`))'
_NUMBER = (
    "if a instance of boolean then (if a then 1 "
    "else 0) else if a instance of string then number(trim(a)) else a + 0"
)
_ITEMS = "(for `an item` in a return if `an item` instance of list then `an item` else [`an item`])"
FLATTENED = f"for `a list` in {_ITEMS}, `a part` in `a list` return `a part`"


class _Function(NamedTuple):
    pattern: str
    type: str
    takes_list: bool = False
    digits: Digits = Digits.WHOLE


# Each is null just where zen fails.
_STRICT = {
    ("upper", 1): _Function("upper case(a)", "string"),
    ("lower", 1): _Function("lower case(a)", "string"),
    ("trim", 1): _Function("trim(a)", "string"),
    ("startsWith", 2): _Function("starts with(a, b)", "boolean"),
    ("endsWith", 2): _Function("ends with(a, b)", "boolean"),
    ("abs", 1): _Function("abs(a)", "number", digits=Digits.UNKNOWN),
    ("floor", 1): _Function("floor(a)", "number"),
    ("ceil", 1): _Function("ceiling(a)", "number"),
    ("round", 1): _Function("round half up(a, 0)", "number"),
    ("trunc", 1): _Function("round down(a, 0)", "number"),
    ("round", 2): _Function("round half up(a, b)", "number", digits=Digits.UNKNOWN),
    ("trunc", 2): _Function("round down(a, b)", "number", digits=Digits.UNKNOWN),
    ("number", 1): _Function(_NUMBER, "number", digits=Digits.UNKNOWN),
    ("sum", 1): _Function("sum(append(a, 0))", "number", True, Digits.UNKNOWN),
    ("avg", 1): _Function("mean(a)", "number", True, Digits.UNKNOWN),
    ("median", 1): _Function("median(a)", "number", True, Digits.UNKNOWN),
    ("mode", 1): _Function("max(mode(a))", "number", True, Digits.UNKNOWN),
    ("min", 1): _Function("min(a) + 0", "number", True, Digits.UNKNOWN),
    ("max", 1): _Function("max(a) + 0", "number", True, Digits.UNKNOWN),
    ("flatten", 1): _Function(FLATTENED, "list", True, Digits.UNKNOWN),
    ("keys", 1): _Function(
        "if a instance of list then (for `an item` in a return count(partial)) else get entries(a).key",
        "list",
    ),
    ("values", 1): _Function("get entries(a).value", "list", digits=Digits.UNKNOWN),
    ("date", 1): _Function(_SECONDS, "number"),
    ("year", 1): _Function(f"{_UTC}.year", "number"),
    ("monthOfYear", 1): _Function(f"{_UTC}.month", "number"),
    ("dayOfMonth", 1): _Function(f"{_UTC}.day", "number"),
    ("dayOfWeek", 1): _Function(f"{_UTC}.weekday", "number"),
    ("dayOfYear", 1): _Function(f"day of year({_UTC})", "number"),
    ("weekOfYear", 1): _Function(f"week of year({_UTC})", "number"),
    ("time", 1): _Function(
        r'if a instance of number then round down(a) else if matches(a, "^([01]?\\d|2[0-3])(:[0-5]?\\d){1,2}$") '
        f"then {_CLOCK} else if string length(a) > 10 then modulo({_TEXT_SECONDS}, 86400) else null",
        "number",
    ),
}
_TYPE = (
    'if a = null then "null" else if a instance of number then "number" else if a instance of string then "string" '
    'else if a instance of boolean then "bool" else if a instance of list then "array" else "object"'
)
_BOOL = 'if a instance of string then list contains(["true", ""], trim(a)) else not(list contains([null, false, 0], a))'
_BYTES = 'string length(replace(to base64(a), "=", "")) * 3 / 4'
_DATES = frozenset({"date", "year", "monthOfYear", "dayOfMonth", "dayOfWeek", "dayOfYear", "weekOfYear"})
CLOSURES = ("map", "flatMap", "filter", "count", "some", "all", "none", "one")


def call(name: str, arguments: Sequence[Term]) -> Term:
    nodes = [argument.node for argument in arguments]
    match name, arguments:
        case _, [Term(tree.Literal("now"))] if name in _DATES:
            now = Term(fill(_NOW), "number", digits=Digits.WHOLE)
            return call(name, [now])
        case "date", [Term(type="number") as seconds]:
            return call("trunc", [seconds])
        case "bool", [value]:
            return (
                value
                if value.type == "boolean" and value.is_sure
                else lenient(fill(_BOOL, *nodes), "boolean", value)
            )
        case "type", [value]:
            return lenient(fill(_TYPE, *nodes), "string", value)
        case "isNumeric", [value]:
            pattern = "a instance of number or (a instance of string and number(a) != null)"
            return lenient(fill(pattern, *nodes), "boolean", value)
        case "string", [value]:
            return _string(value)
        case "len", [value]:  # Zen counts the bytes of a text.
            return _by_type("count(a)", f"floor({_BYTES})", "number", value)._replace(digits=Digits.WHOLE)
        case "contains", [whole, part]:
            in_list = "list contains(a, b)" if part.is_sure else "b != null and list contains(a, b)"
            term = _by_type(in_list, "contains(a, b)", "boolean", whole, part)
            return term._replace(guards=term.guards + part.implied)
        case "split", [text, Term(tree.Literal(str(mark)))] if mark:
            escaped = "".join("\\" * (each in r"\|.?*+(){}[]^$-") + each for each in mark)
            term = strict(fill("split(a, b)", text.node, tree.Literal(escaped)), "list", text)
            return term._replace(digits=Digits.WHOLE)
        case "matches", [text, Term(tree.Literal(str(pattern)))] if _is_common(pattern):
            return strict(fill("matches(a, b)", *nodes), "boolean", text)
    if not (function := _STRICT.get((name, len(arguments)))):
        raise Untranslatable
    guards = is_a(arguments[0], "list") if function.takes_list else ()
    term = strict(fill(function.pattern, *nodes), function.type, *arguments, guards=guards)
    is_kept = name in ("abs", "min", "max", "flatten", "values") or (
        name == "sum" and arguments[0].digits is Digits.WHOLE
    )
    return term._replace(digits=arguments[0].digits if is_kept else function.digits)


def _is_common(pattern: str) -> bool:
    """Say whether a regular expression has only what the two languages read alike."""
    escapes = {pattern[at + 1 : at + 2] for at, each in enumerate(pattern) if each == "\\"}
    odd = any(mark in pattern for mark in ("(?", "[[", "[:", "&&", "--", "-[", "~~"))
    return not odd and escapes <= set(r"d\|.?*+(){}[]^$-")


def _by_type(on_list: str, on_text: str, type_: str, whole: Term, *others: Term) -> Term:
    nodes = [term.node for term in (whole, *others)]
    if whole.type == "list" and whole.is_sure:
        term = strict(fill(on_list, *nodes), type_, whole, *others)
        return term._replace(guards=term.guards + whole.implied)
    pattern = on_text if whole.type == "string" else f"if a instance of list then {on_list} else {on_text}"
    return strict(fill(pattern, *nodes), type_, whole, *others)


def _string(value: Term) -> Term:
    if value.type in ("", "number") and value.digits is Digits.UNKNOWN:
        raise Untranslatable
    text = value.node if value.type == "string" else fill("string(a)", value.node)
    term = lenient(text if value.is_sure else fill('get or else(a, "null")', text), "string", value)
    return term._replace(guards=term.guards + is_scalar(value))


def is_scalar(value: Term) -> tuple[Node, ...]:
    return (
        ()
        if value.type in SCALARS
        else (fill("not(a instance of list or a instance of context)", value.node),)
    )


def looped(name: str, items: Term, variable: str, body: Term) -> Term:
    """Translate a function that takes a closure. Zen runs that on every item, and fails if it does on any."""

    def loop(keyword: str, node: Node) -> Node:
        return tree.Loop(keyword, ((variable, items.node, None),), node)

    needs = body.needs if name in ("map", "flatMap") else (*body.needs, *is_a(body, "boolean"))
    guards = (*items.needs, *is_a(items, "list"))
    if name in ("some", "none", "all"):
        # These stop at the first item that decides them, so a later one cannot make them fail.
        step = tree.If(all_of(needs), body.node, tree.Literal(None)) if body.guards else body.node
        step = step if body.guards or body.type == "boolean" else tree.If(needs[-1], step, tree.Literal(None))
        usual = "true" if name == "all" else "false"
        first = f"append(a[item != {usual}], {usual})[1]"
        node = fill(f"not({first})" if name == "none" else first, loop("for", step))
        return Term(node, "boolean", guards, (known(node),), Digits.WHOLE)
    guards += tuple(loop("every", need) for need in dict.fromkeys(needs))
    if name in ("map", "flatMap"):
        node = loop("for", body.node)
        return Term(node if name == "map" else fill(FLATTENED, node), "list", guards, digits=body.digits)
    if name == "filter":
        marked = loop("for", fill("{keep: a, value: b}", body.node, tree.Name(variable)))
        return Term(fill("a[item.keep].value", marked), "list", guards, digits=items.digits)
    count = fill("count(a[item])" + " = 1" * (name == "one"), loop("for", body.node))
    return Term(count, "boolean" if name == "one" else "number", guards, digits=Digits.WHOLE)
