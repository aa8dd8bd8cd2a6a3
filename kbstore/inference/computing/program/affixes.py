"""Many tests of how one text starts or ends are answered together, by looking its own starts or ends up."""

from collections.abc import Iterable
from typing import Any

from kbstore.inference.computing.program.ports import Port, Unforeseen
from kbstore.inference.expressions.plan import Plan
from kbstore.rules import Computed, Kind

FEW_AFFIXES = 8
"""Up to so many tests, it is quicker to evaluate each."""


class Affixes:
    """These are calls of `starts with` or of `ends with` on one attribute. No rule tests more than one of them."""

    def __init__(self, subject: str, at_end: bool, live: int) -> None:
        self.subject, self._at_end = subject, at_end
        self.names: list[str] = []
        self._testing = 0
        self._if_none = self._if_null = live
        self._flips: dict[str, int] = {}
        """Each affix has the rules that fare otherwise if the text has it."""
        self._lengths: set[int] = set()

    def add(self, port: Port, affix: str, testing: int) -> None:
        if testing & self._testing or affix in self._flips:
            return
        self.names.append(port.name)
        self._testing |= testing
        self._if_none &= (if_false := port.allowed((False,)))
        self._if_null &= port.allowed(())
        self._flips[affix] = if_false ^ port.allowed((True,))
        self._lengths.add(len(affix))

    def allowed(self, text: Any) -> int:
        """Return the rules that none of the tests fails."""
        if text is None:
            return self._if_null
        if type(text) is not str:
            raise Unforeseen
        rules, size = self._if_none, len(text)
        for length in self._lengths:
            if length <= size:
                rules ^= self._flips.get(text[size - length :] if self._at_end else text[:length], 0)
        return rules


def affixes_among(plan: Plan, tests: Iterable[tuple[Computed, Port]], live: int) -> list[Affixes]:
    """Group the computed attributes that are such tests, where there are enough of them."""
    from kbstore.feel import tree
    from kbstore.feel.reads import path_of

    groups: dict[tuple[str, bool], Affixes] = {}
    for name, port in tests:
        match name.formula.expression.tree:
            case tree.Call(
                tree.Name("starts with" | "ends with" as function), (subject, tree.Literal(str(affix))), ()
            ) if port.takes(Kind.BOOLEAN):
                written = path_of(subject)
                if written and plan.names_read(name.formula) == {dotted := ".".join(written)}:
                    key = dotted, function == "ends with"
                    groups.setdefault(key, Affixes(*key, live)).add(port, affix, plan.tested[name.formula])
    return [group for group in groups.values() if len(group.names) > FEW_AFFIXES]
