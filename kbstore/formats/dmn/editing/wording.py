"""Ways to spell a cell, the most like its author's first. The caller takes one that reads back as it should."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from kbstore import feel
from kbstore.feel import tree
from kbstore.formats.dmn.model.trees import path_tree, renamed
from kbstore.formats.dmn.names import Names
from kbstore.rules import Formula

_TOKEN = re.compile(r'//[^\n]*+|/\*.*?\*/|"(?:[^"\\]|\\.)*+"|\d++(?:\.\d++)?|\w++|[<>!]=|\.\.|\S', re.DOTALL)
_MEMBER = re.compile(r'(?=\S)(?:"(?:[^"\\]|\\.)*+"|[^,"])+(?<=\S)', re.DOTALL)
_NEGATED = re.compile(r"(not\s*\(\s*)(.*?)(\s*\))|()(.*)()", re.DOTALL)
_UNARY = (
    (r"\? (?:=|in) (.*)", r"\1"),
    (r"\? in \((.*)\)", r"\1"),
    (r"\? ([<>!]=? .*)", r"\1"),
    (r"\? != (.*)", r"not(\1)"),
    (r"not\(\? (?:=|in) (.*)\)", r"not(\1)"),
    (r"not\(\? in \((.*)\)\)", r"not(\1)"),
)


def patched(written: str, old: str, new: str) -> str:
    """Make in an author's text the changes that lead from one canonical text to another."""
    theirs, before, after = (list(_TOKEN.finditer(text)) for text in (written, old, new))

    def compared(other: list[re.Match[str]]) -> SequenceMatcher[str]:
        return SequenceMatcher(
            None, [t[0] for t in before], [t[0] for t in other], autojunk=len(before) > 3000
        )

    place = {
        a + n: theirs[b + n] for a, b, size in compared(theirs).get_matching_blocks() for n in range(size)
    }
    for change, start, stop, first, last in reversed(compared(after).get_opcodes()):
        if change == "equal":
            continue
        text = new[after[first].start() : after[last - 1].end()] if first < last else ""
        spaced = new[after[first - 1].end() if first else 0 : after[last - 1].end()] if text else ""
        if gone := [place[n] for n in range(start, stop) if n in place]:
            head = written[: gone[0].start()]
            written = (head + text if text else head.rstrip()) + written[gone[-1].end() :]
        elif start - 1 in place:
            written = written[: place[start - 1].end()] + spaced + written[place[start - 1].end() :]
        elif stop in place:
            written = f"{written[: place[stop].start()]}{text} {written[place[stop].start() :]}"
    return written.strip()


def relisted(written: str, new: str, others: Sequence[str], *, ordered: bool = False) -> str:
    """Spell a list of tests with the order and the spaces of the old cell, or else of the `others`."""
    _, inside, _ = _split(written)
    opening, wanted, closing = _split(new)
    members = _MEMBER.findall(wanted)
    if not ordered:
        old = [member for member in _MEMBER.findall(inside) if member in members]
        members = list(dict.fromkeys([*old, *members]))
    lists = (_MEMBER.split(_split(text)[1])[1:-1] for text in (written, *others) if "," in text)
    comma = next((gaps[-1] for gaps in lists if gaps), ", ")
    signs = (found[1] for text in (written, *others) if (found := re.match(r"[<>]=?( ?)", text)))
    space = next(signs, " ")
    return opening + comma.join(re.sub(r"^([<>]=?) ", rf"\1{space}", each) for each in members) + closing


def _split(text: str) -> tuple[str, ...]:
    return tuple(part for part in next(_NEGATED.finditer(text)).groups() if part is not None)


def expressions(formula: Formula, names: Names) -> Iterator[tree.Node]:
    """Give an expression without what reading put around it, under each name that the outputs may have."""
    layers = [formula.expression.tree]
    while True:
        match layers[-1]:
            case tree.Path(tree.Context(entries), key) if entries and entries[-1][0] == key:
                layers.append(entries[-1][1])
            case tree.Call(tree.Lambda(_, tree.Name("value")), (value,)):
                layers.append(value)
            case _:
                break
    outputs = [(v.name, v.decision.name, v.entry, bool(v.group)) for v in names.all() if v.decision]
    full = {name: path_tree([node, entry][: 1 + grouped]) for name, node, entry, grouped in outputs}
    short: dict[str, tree.Node] = {name: tree.Name(entry) for name, _, entry, _ in outputs if entry}
    for layer in reversed(layers):
        for meanings in (short, full, {}) if names.model.is_camunda else (full, short, {}):
            yield _renamed(layer, meanings)


def _renamed(expression: tree.Node, meanings: dict[str, tree.Node]) -> tree.Node:
    return renamed(expression, lambda path: meanings.get(".".join(path)))


def text_of(expression: tree.Node) -> str:
    return feel.to_text(expression, backticks=False)


def entries(condition: tree.Node, subject: tree.Node | None) -> Iterator[str]:
    """Give the input entries that might stand for a whole condition, in the column of a subject."""

    def relative(node: tree.Node) -> tree.Node:
        return tree.INPUT if node == subject else tree.rebuild(node, relative)

    short = relative(condition)
    for pattern, template in reversed(_UNARY):
        if match := re.fullmatch(pattern, text_of(short), re.DOTALL):
            yield match.expand(template)
    for each in short, condition:
        yield text_of(tree.UnaryTests((each,)))
