"""The source that calls built-in functions. The commonest uses cost no steps, and so need no run."""

from collections.abc import Sequence

from kbstore.feel.compiler.operators import SHORT, is_simple
from kbstore.feel.compiler.source import FEW_ITEMS, Source, Term, listed
from kbstore.feel.functions import resolve
from kbstore.feel.functions.registry import Form
from kbstore.feel.runtime.run import HOLDERS
from kbstore.feel.runtime.types import CLASSES

Argument = tuple[Term, Term]
"""The first term works an argument out, and the second repeats it."""


def built_in(source: Source, name: str, arguments: Sequence[Term], names: Sequence[str]) -> Term:
    function, form = resolve(name, len(arguments), tuple(names))
    pairs, call = list(map(source.twice, arguments)), source.bind(function)
    general = f"{call}({listed(['run', *(again for _, again in pairs)])})"
    if not names and (term := _written_out(source, name, pairs, general)):
        return term
    if form and form.is_total:
        return _direct(source, form, pairs, general)
    return Term(f"{call}({listed(['run', *arguments])})")


def _written_out(source: Source, name: str, arguments: list[Argument], general: str) -> Term | None:
    match name, arguments:
        case "is", [(value, _), (other, _)] if type(other.value) in (str, bool) and is_simple(other):
            return Term(f"({value} {'==' if type(other.value) is str else 'is'} {other})", likely=bool)
        case "get or else", [(first, value), (default, _)] if "run" not in default.text:
            # Such a default can neither fail nor cost, so it may as well be skipped.
            return Term(
                f"({default} if {first} is None else {value})", likely=value.likely and default.likely
            )
        case "context patch", [(first, _), (second, patch)]:
            return Term(f"({general} if type(({first}, {second})[0]) is dict else {patch})")
        case "not", [(first, value)]:
            return Term(f"(not {value} if type({first}) is bool else {general})", likely=bool)
        case "string", [(first, value)]:
            return Term(f"({value} if type({first}) is str else {general})", likely=str)
        case "list contains", [(items, _), (first, value)] if _is_texts(items):
            is_short = f"type({first}) is str and len({value}) < {SHORT}"
            among = f"{value} in {source.bind(frozenset(items.value))}"
            return Term(f"({among} if {is_short} else {general})", likely=bool)
        case "list contains", [(first, items), (value, _)] if type(value.value) is str and is_simple(value):
            is_short = f"type({first}) is list and len({items}) < {FEW_ITEMS}"
            return Term(f"({value} in {items} if {is_short} else {general})", likely=bool)
    return None


def _is_texts(term: Term) -> bool:
    return type(term.value) is list and all(type(item) is str for item in term.value)


def _direct(source: Source, form: Form, arguments: list[Argument], general: str) -> Term:
    """Call a form's body itself, if the arguments are of its types and its texts are short."""
    firsts, values = zip(*arguments, strict=True)
    tests = [f"({listed(firsts)},)"]  # All are worked out before any is tested.
    for parameter, value in zip(form.parameters, values, strict=False):
        if parameter.kind and type(value.value) is not parameter.kind:
            tests.append(f"type({value}) is {source.bind(parameter.kind)}")
        if parameter.kind is str and form.steps is not None:
            tests.append(f"len({value}) < {SHORT}")
    kind = CLASSES.get(form.result)
    direct = f"{source.bind(form.body)}({listed(values)})"
    return Term(
        f"({direct} if {' and '.join(tests)} else {general})", likely=None if kind in HOLDERS else kind
    )


def extreme(source: Source, name: str, items: Sequence[Term]) -> Term:
    """Write `min` or `max` of several items, which Python's own finds if they are numbers."""
    firsts, values = zip(*map(source.twice, items), strict=True)
    are_numbers = " is ".join([*(f"type({value})" for value in values), "Decimal"])
    direct = f"{'min' if name == 'min' else 'max'}({listed(values)})"
    general = f"{source.bind(resolve(name, 1)[0])}(run, [{listed(values)}])"
    return Term(f"({direct} if ({listed(firsts)}) and {are_numbers} else {general})")
