"""Each built-in function of FEEL, with the signatures that it is declared by."""

from docs.generate.markdown import table
from docs.generate.source import details
from kbstore.feel.functions import BUILT_IN

# The functions of each module. A star marks those that the standard does not have.
TOPICS = {
    "strings": "string, substring, substring before, substring after, string length, upper case, lower case, "
    "contains, starts with, ends with, string join, trim*, is blank*, to base64*, from base64*",
    "patterns": "matches, replace, split, extract*",
    "numbers": "number, decimal, floor, ceiling, round up, round down, round half up, round half down, abs, modulo, "
    "sqrt, log, exp, odd, even, sum, product, mean, median, mode, stddev",
    "lists": "count, min, max, list contains, index of, sublist, append, concatenate, insert before, remove, "
    "list replace, reverse, union, distinct values, flatten, sort, duplicate values*, partition*, is empty*",
    "contexts": "context, get value, get entries, context put, context merge, context patch*, put*, put all*",
    "dates": "date, time, date and time, duration, years and months duration, now, today, day of year, day of week, "
    "week of year, month of year, last day of month*",
    "ranges": "range, before, after, meets, met by, overlaps, overlaps before, overlaps after, finishes, "
    "finished by, includes, during, starts, started by, coincides",
    "logic": "not, all, any, is, and*, or*, is defined*, get or else*, assert*",
}


def page():
    yield "# Functions"
    yield (
        "[Expressions](../expressions.md) may call these functions. A star marks those that go beyond the DMN "
        "standard, most of them Camunda's. An argument in square brackets may be left out, and a list with `...` "
        "may also be given as its items. An argument of the wrong type gives null."
    )
    for module, listed in TOPICS.items():
        yield f"## {module.title()}"
        yield details(f"kbstore.feel.functions.{module}")
        yield table(["Call", "Gives"], (row for name in listed.split(", ") for row in _rows(name)))


def _rows(marked):
    name = marked.rstrip("*")
    for form in BUILT_IN[name]:
        parameters = ", ".join(map(_parameter, form.parameters)) + "..." * form.gathers
        yield f"`{name}({parameters})`" + r" \*" * (name != marked), form.result


def _parameter(parameter):
    text = parameter.name + f": {parameter.type_name}" * (parameter.type_name not in ("Any", parameter.name))
    return f"[{text}]" if parameter.optional else text
