"""Turns a ZEN expression into FEEL that has the same value, and says when zen would fail instead."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal

from kbstore.feel import tree
from kbstore.feel.syntax.tree import Node
from kbstore.formats.gorules.zen.data import ABSENT, Data, Fields
from kbstore.formats.gorules.zen.functions import CLOSURES, call, is_scalar, looped
from kbstore.formats.gorules.zen.syntax import Untranslatable, Zen
from kbstore.formats.gorules.zen.terms import (
    NULL,
    SCALARS,
    Digits,
    Term,
    bounded,
    common_type,
    constant,
    fill,
    is_a,
    known,
    least_digits,
    lenient,
    only_if,
    strict,
)

# Zen lists an object's keys in no fixed order, so only what ignores their order has one answer.
_ORDERLESS = (
    "sum",
    "avg",
    "min",
    "max",
    "median",
    "mode",
    "len",
    "contains",
    "count",
    "some",
    "all",
    "none",
    "one",
)
_WITHIN = (
    "if b instance of list then list contains(b, a) "
    "else if a instance of string then list contains(get entries(b).key, a) else null"
)
_INDEX = (
    "if b instance of string then get value(a, b) else if a instance of list then sublist(a, b + 1, 1)[1] "
    "else if a instance of string and b < string length(a) then substring(a, b + 1, 1) else null"
)


@dataclass(frozen=True)
class Scope:
    """An expression sees the data of its node, the results of other nodes, and names such as `$` and `#`."""

    root: Data
    nodes: Callable[[str], Data]
    names: Mapping[str, Data] = field(default_factory=dict)
    depth: int = 0

    def seeing(self, name: str, data: Data) -> "Scope":
        return replace(self, names={**self.names, name: data})

    def item(self, items: Term) -> tuple[str, Data, "Scope"]:
        """Return a variable for the items of a list, its data, and the scope inside the loop."""
        variable = f"item {self.depth + 1}"  # No name in ZEN has a space.
        return (
            variable,
            Data(Term(tree.Name(variable), digits=items.digits)),
            replace(self, depth=self.depth + 1),
        )

    def data(self, node: Zen) -> Data:
        match node:
            case Zen("name", _, name):
                if name in ("$", "#", "$nodes") and name not in self.names:
                    raise Untranslatable
                return self.names.get(name) or (self.root if name == "$root" else self.root.child(name))
            case Zen("member", (Zen("name", _, "$nodes"), Zen("literal", _, str(name)))):
                return self.nodes(name)
            case Zen("member", (target, Zen("literal", _, str(key)))):
                return self.data(target).child(key)
            case Zen("object", entries):
                return Fields(ABSENT, {entry.value: self.data(entry.parts[0]) for entry in entries})
        return Data(self._term(node))

    def term(self, node: Zen) -> Term:
        return self.data(node).term()

    def _term(self, node: Zen) -> Term:
        match node:
            case Zen("literal", _, value):
                return constant(value)
            case Zen("call", arguments, name):
                return self._call(name, arguments)
            case Zen("not in", parts):
                return self._term(Zen("not", (Zen("in", parts),)))
            case Zen("in", (value, Zen("range", ends, included))):
                terms = [*map(self.term, (value, *ends))]
                test = tree.In(terms[0].node, (tree.Interval(terms[1].node, terms[2].node, *included),))
                return strict(test, "boolean", *terms, guards=_numeric(*terms))
            case Zen("in", (value, whole)):
                return _within(self.term(value), self._orderless(whole))
            case Zen("and" | "or" as word, parts):
                *earlier, result = map(self.term, parts)
                for term in reversed(earlier):
                    result = _logic(word, term, result)
                return result
        return _operation(node.operator, *map(self.term, node.parts))

    def _orderless(self, node: Zen) -> Term:
        if node.operator == "call" and node.value in ("keys", "values"):
            return call(node.value, [*map(self.term, node.parts)])
        if node.operator == "call" and node.value in CLOSURES:
            return self._call(node.value, node.parts, orderless=True)
        return self.term(node)

    def _call(self, name: str, arguments: tuple[Zen, ...], orderless: bool = False) -> Term:
        read = self._orderless if orderless or name in _ORDERLESS else self.term
        if name in ("keys", "values"):
            raise Untranslatable
        if name not in CLOSURES or len(arguments) != 2:
            return call(name, [*map(read, arguments)])
        source, body = arguments
        alias, source = (source.value, source.parts[0]) if source.operator == "as" else ("#", source)
        items = self._counted(source) if source.operator == "range" else read(source)
        variable, item, inner = self.item(items)
        return looped(name, items, variable, inner.seeing("#", item).seeing(alias, item).term(body))

    def _counted(self, span: Zen) -> Term:
        if span.value != (True, True):
            raise Untranslatable
        ends = [*map(self.term, span.parts)]
        node = fill("for `a number` in a..b return `a number`", *(end.node for end in ends))
        return strict(node, "list", *ends)._replace(digits=Digits.WHOLE)


def _numeric(*terms: Term) -> tuple[Node, ...]:
    """FEEL also orders texts, which zen does not."""
    return () if any(term.type == "number" for term in terms) else is_a(terms[0], "number")


def _operation(operator: str, *terms: Term) -> Term:
    nodes = [term.node for term in terms]
    match operator, terms:
        case "list", _:
            return lenient(tree.List(tuple(nodes)), "list", *terms)
        case "not", [value]:
            return strict(fill("not(a)", *nodes), "boolean", value)
        case "negative", [value]:
            return strict(tree.Negation(value.node), "number", value)._replace(digits=value.digits)
        case "==" | "!=", [left, right]:
            return _equality(operator, left, right)
        case "<" | "<=" | ">" | ">=", _:
            return strict(tree.Binary(operator, *nodes), "boolean", *terms, guards=_numeric(*terms))
        case "+" | "-" | "*", _:
            type_ = (
                next((t.type for t in terms if t.type in ("number", "string")), "")
                if operator == "+"
                else "number"
            )
            term = strict(tree.Binary(operator, *nodes), type_, *terms)
            return term._replace(digits=Digits.WHOLE) if least_digits(terms) is Digits.WHOLE else term
        case "^", [_, Term(tree.Literal(Decimal() as power))] if power == int(power):
            return strict(tree.Binary("**", *nodes), "number", *terms)
        case "^", [_, power] if not isinstance(power.node, tree.Literal) or power.node.value == Decimal(
            "0.5"
        ):
            return strict(tree.Binary("**", *nodes), "number", *terms)
        case "/" | "%", [left, right]:
            term = strict(
                fill("a / b" if operator == "/" else "a - b * round down(a / b)", *nodes), "number", *terms
            )
            if isinstance(right.node, tree.Literal) and right.node.value:
                return term
            # A division by zero gives null, and does not fail.
            return term._replace(
                implied=(*left.implied, *right.implied, *is_a(left, "number"), *is_a(right, "number"))
            )
        case "??", [value, default]:
            guards = value.needs + only_if(fill("a = null", value.node), default.needs)
            return Term(
                fill("get or else(a, b)", *nodes), common_type(terms), guards, digits=least_digits(terms)
            )
        case "if", [test, then, otherwise]:
            guards = (*test.needs, *is_a(test, "boolean"), *only_if(test.node, then.needs))
            guards += only_if(fill("not(a)", test.node), otherwise.needs)
            return Term(
                bounded(tree.If(*nodes)), common_type(terms[1:]), guards, digits=least_digits(terms[1:])
            )
        case "member", [target, Term(tree.Literal(Decimal() as index))] if index >= 0:
            node = fill(
                "if a instance of string then (if b <= string length(a) then substring(a, b, 1) "
                "else null) else if a instance of list then a[b] else null",
                target.node,
                tree.Literal(Decimal(int(index) + 1)),
            )
            return lenient(node, "", target)
        case "member", [target, key]:
            term = lenient(fill(_INDEX, *nodes), "", *terms)._replace(digits=target.digits)
            fails = "not(b instance of number and b < 0 and (a instance of list or a instance of string))"
            return term._replace(guards=(*term.guards, fill(fails, target.node, key.node)))
        case "slice", [target, start, *end]:
            size = fill("if a instance of list then count(a) else string length(a)", target.node)
            last = end[0].node if end else fill("a - 1", size)
            cut = (
                "if a instance of list then (if c < b then [] "
                "else sublist(a, b + 1, c - b + 1)) else substring(a, b + 1, max(c - b + 1, 0))"
            )
            guards = (fill("a >= 0 and b < c and a <= b + 1", start.node, last, size),)
            return strict(fill(cut, target.node, start.node, last), target.type, *terms, guards=guards)
    raise Untranslatable


def _equality(operator: str, left: Term, right: Term) -> Term:
    """In zen, values of different types are unequal, and no list or object equals any."""
    if NULL in (left.node, right.node) or (left.type == right.type and left.type in SCALARS):
        node: Node = tree.Binary(operator.replace("==", "="), left.node, right.node)
    else:
        node = fill("is(a, b)", left.node, right.node)
        if right.type not in SCALARS and (scalar := is_scalar(left)):
            node = tree.Logic("and", (node, *scalar))
        node = node if operator == "==" else fill("not(a)", node)
    return _never_null(lenient(node, "boolean", left, right))


def _never_null(term: Term) -> Term:
    return term._replace(implied=(known(term.node),))


def _within(value: Term, whole: Term) -> Term:
    pattern = "list contains(b, a)" if whole.type == "list" else _WITHIN
    guards = (*value.implied, *is_scalar(value))
    return strict(fill(pattern, value.node, whole.node), "boolean", value, whole, guards=guards)


def _logic(word: str, left: Term, right: Term) -> Term:
    """Zen needs true or false on the left, and gives whatever is on the right if the left does not decide."""
    goes_on = left.node if word == "and" else fill("not(a)", left.node)
    guards = (*left.needs, *is_a(left, "boolean"), *only_if(goes_on, right.guards))
    if right.type != "boolean":
        node: Node = tree.If(goes_on, right.node, tree.Literal(word == "or"))
        return Term(bounded(node), "", guards + only_if(goes_on, right.implied), digits=right.digits)
    rest = (
        right.node.operands
        if isinstance(right.node, tree.Logic) and right.node.operator == word
        else (right.node,)
    )
    node = bounded(tree.Logic(word, (left.node, *rest)))
    implied = (known(node),) if right.is_sure else only_if(goes_on, right.implied)
    return Term(node, "boolean", tuple(dict.fromkeys(guards)), implied, Digits.WHOLE)
