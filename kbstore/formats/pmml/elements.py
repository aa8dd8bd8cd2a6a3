"""These functions read the attributes of PMML's elements, and say what is wrong with one."""

from collections.abc import Sequence

from kbstore.errors import InputError
from kbstore.formats.xml import Element
from kbstore.rules.values import composed, parse_number


def refusal(element: Element, what: str) -> InputError:
    return InputError(f"kbstore does not read {what}", line=element.line)


def text(element: Element, name: str) -> str | None:
    """Return an attribute with its outer spaces, which are part of a value, or None if it is absent."""
    found = (element.attributes or {}).get(name)
    return found and composed(found)


def required(element: Element, name: str) -> str:
    if (found := text(element, name)) is None:
        raise InputError(f"<{element.tag}> has no {name}", line=element.line)
    return found


def number(element: Element, name: str) -> float | None:
    if not (written := element.get(name)):
        return None
    if (found := parse_number(written)) is None:
        raise InputError(f"the {name} {written[:60]!r} is not a number", line=element.line)
    return found if isinstance(found, int) else float(found)


def choice(element: Element, name: str, known: Sequence[str], *, optional: bool = True) -> str:
    """Return one of the known words, of which the first is the default, and refuse any other by its name."""
    word = (element.get(name) or known[0]) if optional else required(element, name).strip()
    if word not in known:
        raise refusal(element, f"the {name} {word[:60]!r}, only {', '.join(known)}")
    return word
