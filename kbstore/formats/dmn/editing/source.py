"""An XML file cut into pieces at the parser's offsets. Joined again, they are the same bytes."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers.expat import ParserCreate
from xml.sax.saxutils import quoteattr

from kbstore.formats.dmn.markup import escaped

_START_TAG = re.compile(rb"""<(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(r"""(\s++)([^\s=]++)\s*+=\s*+("[^"]*+"|'[^']*+')""")
_DECLARED = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)""")
_WIDE = {
    codecs.BOM_UTF16_LE: "utf-16-le",
    b"<\0": "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"\0<": "utf-16-be",
}


def encoding_of(data: bytes) -> str:
    """Name the codec of well-formed XML. It keeps a byte-order mark as a character."""
    declared = _DECLARED.match(data.removeprefix(codecs.BOM_UTF8))
    return _WIDE.get(data[:2]) or (declared[1].decode() if declared else "utf-8")


@dataclass(eq=False, slots=True)
class Piece:
    """An element as it is written. Between its children lie text, spaces and comments, still escaped."""

    name: str
    opening: str
    parts: list["Piece | str"] = field(default_factory=list)
    closing: str = ""
    lead: str = ""
    """This stands between the element and the tag before it."""

    def __str__(self) -> str:
        return f"{self.lead}{self.opening}{''.join(map(str, self.parts))}{self.closing}"

    def all(self, *tags: str) -> list["Piece"]:
        """List the children with these tags, or all of them."""
        children = (part for part in self.parts if isinstance(part, Piece))
        return [child for child in children if not tags or child.name.rpartition(":")[2] in tags]

    def walk(self) -> Iterator["Piece"]:
        yield self
        for child in self.all():
            yield from child.walk()

    @property
    def indent(self) -> str:
        """The spaces before it, from the last line break on."""
        spaces = self.lead[len(self.lead.rstrip()) :]
        return spaces[max(spaces.rfind("\r\n" if "\r\n" in spaces else "\n"), 0) :]

    @property
    def attributes(self) -> dict[str, str]:
        return {name: value[1:-1] for _, name, value in _ATTRIBUTE.findall(self.opening)}

    def set(self, name: str, value: str) -> None:
        """Give an attribute a value, or remove it if the value is empty."""
        found = list(_ATTRIBUTE.finditer(self.opening))
        old = next((match for match in found if match[2] == name), None)
        escaped(value)
        written = quoteattr(value)
        if found and (old or found[-1])[3][0] == "'" and "'" not in written:
            written = f"'{written[1:-1]}'"
        if old:
            start, end = old.span(3 if value else 0)
        else:
            start = end = found[-1].end() if found else 1 + len(self.name)
            written = f" {name}={written}"
        self.opening = self.opening[:start] + written * bool(value) + self.opening[end:]

    def fill(self, parts: list["Piece | str"]) -> None:
        """Replace what is inside."""
        if parts and not self.closing:
            self.opening, self.closing = self.opening[:-2].rstrip() + ">", f"</{self.name}>"
        self.parts = parts

    def remove(self, child: "Piece") -> None:
        """Take a child out, but not the comments before it."""
        self.parts[self.parts.index(child)] = child.lead.rstrip()

    def add(self, tag: str, step: str, after: tuple[str, ...] = ()) -> "Piece":
        """Put a new child after the last with one of some tags, or else first. `step` is one level of indentation."""
        name = "".join(self.name.rpartition(":")[:2]) + tag
        children, earlier = self.all(), self.all(*after) if after else []
        indent = children[-1].indent if children else self.indent and self.indent + step
        child = Piece(name, f"<{name} />", lead=indent)
        at = self.parts.index(earlier[-1]) + 1 if earlier else 0
        self.fill([*self.parts[:at], child, *(self.parts[at:] if self.parts else [self.indent])])
        return child

    def copy(self) -> "Piece":
        """Copy its elements and their layout, without comments."""
        parts = [
            part.copy() if isinstance(part, Piece) else part[len(part.rstrip()) :] if self.all() else part
            for part in self.parts
        ]
        return Piece(self.name, self.opening, parts, self.closing, self.indent)


def cut(data: bytes) -> tuple[Piece, dict[int, Piece]]:
    """Cut up UTF-8 that `xml.parse` has accepted. Give the whole, and each element by its offset."""
    parser, whole = ParserCreate("utf-8"), Piece("", "")
    pieces, stack, done = {}, [whole], 0

    def start(name: str, _: object) -> None:
        nonlocal done
        at = parser.CurrentByteIndex
        tag = next(_START_TAG.finditer(data, at))
        pieces[at] = piece = Piece(name, tag[0].decode(), lead=data[done:at].decode())
        stack[-1].parts.append(piece)
        stack.append(piece)
        done = tag.end()

    def end(_: str) -> None:
        nonlocal done
        piece, at = stack.pop(), parser.CurrentByteIndex
        if not piece.opening.endswith("/>"):
            piece.parts += [data[done:at].decode()] * (done < at)
            done = data.index(b">", at) + 1
            piece.closing = data[at:done].decode()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.Parse(data, True)
    whole.closing = data[done:].decode()
    return whole, pieces
