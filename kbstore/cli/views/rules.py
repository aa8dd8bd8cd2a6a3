"""This module shows rule text, broken between its conditions where a terminal is too narrow."""

from collections.abc import Callable, Collection, Iterator

from rich.cells import cell_len

import kbstore
from kbstore.cli.output.lines import Part, say, styled, width

_KEYWORD = "blue"
_HANG = 4


def show_rule(
    rule: "kbstore.Rule",
    *,
    keyed: bool = True,
    sign: Part = "",
    marked: Collection[str] = (),
    indent: int = 0,
    spell: Callable[[object], str] = str,
) -> None:
    """In a pipe it is one line of rule text. The `marked` attributes stand out, and `spell` writes each part."""
    from kbstore.rules import quote

    lead: list[Part] = [sign, (quote(rule.key), "bold"), ": "] if keyed else [sign]
    premise = [(condition.attribute, spell(condition.text)) for condition in rule.conditions] or [
        ("", "TRUE")
    ]
    conclusions = [(conclusion.attribute, spell(conclusion)) for conclusion in rule.conclusions]
    first, last = list(_clauses("IF", premise, marked)), list(_clauses("THEN", conclusions, marked))
    if extras := rule.text.removeprefix(f"IF {rule.premise_text} THEN {rule.conclusion_text}"):
        last.append([(extras.lstrip(), "dim")])
    room, hang = width() - indent, _HANG * (keyed or bool(sign))
    if _length(lead) + cell_len(spell(rule.text)) <= room:
        lines = list(_filled(lead, first + last, room, 0))
    else:
        lines = [*_filled(lead, first, room, hang), *_filled([], last, room - hang, 0)]
    for number, line in enumerate(lines):
        say(*line, indent=indent + hang * bool(number), hang=_HANG)


def show_difference(changes: "kbstore.Difference", most: int | None = None) -> None:
    """Show the changes; with `most`, only so many rules of each kind of change."""
    gone, new = ("- ", "red"), ("+ ", "green")
    for texts in changes.declarations:
        for sign, text in zip((gone, new), texts, strict=True):
            if text:
                say(sign, text, hang=_HANG)
    kinds = {
        "removed": [(rule, None) for rule in changes.removed[:most]],
        "changed": changes.changed[:most],
        "added": [(None, rule) for rule in changes.added[:most]],
    }
    for kind, pairs in kinds.items():
        for before, after in pairs:
            marked = differing(before, after) if before and after else ()
            for sign, rule in (gone, before), (new, after):
                if rule:
                    show_rule(rule, sign=sign, marked=marked)
        if left := len(getattr(changes, kind)) - len(pairs):
            say((f"  and {left:,} more {kind}", "dim"))
    if changes.reordered:
        say("Rules are inserted or moved." if changes.added else "The order of the rules changes.")


def differing(first: "kbstore.Rule", second: "kbstore.Rule") -> set[str]:
    """Return the attributes on which two rules differ."""
    tested = {condition.attribute for condition in {*first.conditions} ^ {*second.conditions}}
    return tested | {conclusion.attribute for conclusion in {*first.conclusions} ^ {*second.conclusions}}


def _clauses(keyword: str, parts: list[tuple[str, str]], marked: Collection[str]) -> Iterator[list[Part]]:
    for number, (attribute, text) in enumerate(parts):
        yield [("AND " if number else f"{keyword} ", _KEYWORD), (text, "underline" * (attribute in marked))]


def _filled(line: list[Part], clauses: list[list[Part]], room: float, hang: int) -> Iterator[list[Part]]:
    """Put as many clauses to a line as fit. Lines after the first have `hang` less room."""
    line, used, gap = list(line), _length(line), ""
    for clause in clauses:
        if used and used + len(gap) + _length(clause) > room:
            yield line
            line, used, gap = [], hang, ""
        line += [gap, *clause]
        used, gap = used + len(gap) + _length(clause), " "
    yield line


def _length(parts: list[Part]) -> int:
    return sum(cell_len(styled(part)[0]) for part in parts)
