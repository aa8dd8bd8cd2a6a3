"""Trees made from trees: unary tests as a condition, and built-in functions as values."""

from kbstore.feel.functions import BUILT_IN
from kbstore.feel.guessing import guess_types
from kbstore.feel.runtime.types import Type
from kbstore.feel.syntax import tree
from kbstore.feel.syntax.parser import joined
from kbstore.feel.syntax.tree import INPUT, Node


def as_condition(
    tests: tree.UnaryTests, subject: Node, subject_type: str | None = None, *, camunda: bool = False
) -> Node:
    """The expression that is true when `subject` passes the tests: `< limit` over `amount` is `amount < limit`.

    A test that is plainly a condition, such as `a > b`, stands for itself unless the subject is a boolean, which is
    compared with it; `subject_type` saves asking that for each case. With `camunda`, so does any test that turns out
    to be a boolean, such as a bare name.
    """
    if not tests.tests:
        return tree.Literal(True)
    kind = subject_type or guess_types(subject).result
    condition = joined("or", [_condition(test, subject, kind, camunda) for test in tests.tests])
    return _not(condition) if tests.negated else condition


def _not(node: Node) -> Node:
    return tree.Call(tree.Name("not"), (node,))


def _is_boolean(node: Node) -> Node:
    return tree.InstanceOf(node, Type("boolean"))


def _condition(test: Node, subject: Node, subject_type: str | None, camunda: bool) -> Node:
    kind = guess_types(test).result
    if isinstance(test, tree.Comparison):
        return tree.Binary(test.operator, subject, substitute(test.operand, subject))
    if tree.mentions(test, INPUT) and kind not in ("range", "list"):
        return substitute(test, subject)
    test = substitute(test, subject)
    equal = tree.Binary("=", subject, test)
    if isinstance(test, tree.Literal) or kind not in (None, "boolean", "range", "list"):
        return equal
    if kind == "boolean":
        if tree.mentions(test, subject) or subject_type not in (None, "boolean"):
            return test
        return equal if subject_type else tree.If(_is_boolean(subject), equal, test)
    member = tree.In(subject, (test,))
    if camunda and kind is None and subject_type != "boolean":
        return tree.If(joined("and", [_is_boolean(test), _not(_is_boolean(subject))]), test, member)
    return member


def substitute(node: Node, subject: Node) -> Node:
    """The node with `subject` for each `?`."""
    if subject == INPUT:
        return node
    names = {one.name for one, _ in tree.walk(subject) if isinstance(one, tree.Name)}
    # Inside a filter or a loop, the subject's names could come to mean something else.
    if any(one == INPUT and not {None, "?", *names}.isdisjoint(scope) for one, scope in tree.walk(node)):
        return tree.Call(tree.Lambda((("?", None),), node), (subject,))

    def replace(one: Node) -> Node:
        if isinstance(one, tree.Logic):
            return joined(one.operator, [replace(operand) for operand in one.operands])
        return subject if one == INPUT else tree.rebuild(one, replace)

    return replace(node)


def pass_functions(root: Node, known: frozenset[str]) -> Node:
    """Spell out built-in functions that are passed as arguments: `apply(abs)` is `apply(function(n) abs(n))`.

    Anywhere else, and where no names are known, such a name is a fact: `count` and `date` are common ones.
    """
    if not known:
        return root
    bound = known | {
        one.name for one, scope in tree.walk(root) if isinstance(one, tree.Name) and one.name in scope
    }

    def spelled(node: Node) -> Node:
        if not isinstance(node, tree.Name) or node.name not in BUILT_IN or node.name in bound:
            return visit(node)
        names = [one.name for one in BUILT_IN[node.name][0].parameters if not one.optional]
        return tree.Lambda(
            tuple((name, None) for name in names), tree.Call(node, tuple(map(tree.Name, names)))
        )

    def visit(node: Node) -> Node:
        match node:
            case tree.Call(tree.Name("sort") as function, (items, precedes), ()):
                return tree.Call(function, (visit(items), spelled(precedes)))
            case tree.Call(function, arguments, names) if getattr(function, "name", None) not in BUILT_IN:
                return tree.Call(visit(function), tuple(map(spelled, arguments)), names)
        return tree.rebuild(node, visit)

    return visit(root)
