"""Closures that read names and paths.

Every closure takes a frame and the run. A frame holds the caller's facts, and each variable under its place in the
scope, so binding one is a single store and shadowing needs no copy.
"""

from collections.abc import Callable
from typing import TypeAlias

from kbstore.feel.runtime.members import member
from kbstore.feel.runtime.python import SINGLE, from_python, read_fact
from kbstore.feel.runtime.run import Run
from kbstore.feel.runtime.values import Value
from kbstore.feel.syntax.tree import Scope

Frame: TypeAlias = dict[int, Value]
Code: TypeAlias = Callable[[Frame, Run], Value]
FACTS = -1
ABSENT = object()


def constant(value: Value) -> Code:
    return lambda frame, run: value


def stored(frame: Frame, slot: int, value: Value) -> Value:
    frame[slot] = value
    return value


def lookup(name: str, scope: Scope, absent: Value = None, *, is_ready: bool = False) -> Code:
    """Read a name: the innermost variable or filtered item that has it, or else the fact.

    Facts that are ready are FEEL values already.
    """
    slot = next((at for at in reversed(range(len(scope))) if scope[at] in (None, name)), None)
    if slot is None and is_ready:
        return lambda frame, run: frame[FACTS].get(name, absent)
    if slot is None:

        def fact(frame: Frame, run: Run) -> Value:
            value = frame[FACTS].get(name, ABSENT)
            if type(value) in SINGLE:
                return from_python(value)
            return absent if value is ABSENT else read_fact(value, run)

        return fact
    if scope[slot] == name:
        return lambda frame, run: frame[slot]
    outer = (
        lookup("item", (*scope[:slot], "item"))
        if name == "item"
        else lookup(name, scope[:slot], absent, is_ready=is_ready)
    )

    def entry(frame: Frame, run: Run) -> Value:
        item = frame[slot]
        return item[name] if type(item) is dict and name in item else outer(frame, run)

    return entry


def fact_path(path: tuple[str, ...]) -> Code:
    """Read `a.b.c` from the facts, converting only the part that it reaches."""
    root, *names = path

    def read(frame: Frame, run: Run) -> Value:
        value = frame[FACTS].get(root)
        for done, name in enumerate(names):
            if type(value) is not dict:
                value = read_fact(value, run)
                for rest in names[done:]:
                    value = member(value, rest, run)
                return value
            value = value.get(name)
        return read_fact(value, run)

    return read
