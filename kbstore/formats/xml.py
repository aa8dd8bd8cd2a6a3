"""This module parses XML into a small tree, safely: with no entities, and with bounded depth and size.

XML with a `DOCTYPE` is refused, so that no file can expand without bound or read another.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn
from xml.parsers import expat

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.files import opening
from kbstore.rules.values import composed

EXTENSION = "urn:kbstore:dmn"
"""The namespace of the attributes that hold what a format has no place for. Other tools ignore them."""

MOST_ELEMENTS = 3_000_000
"""A DMN or PMML file has at most this many XML elements, and twice as many attributes.

An exported DMN model has as many cells, blank ones included.
"""
_ROOT = re.compile(rb"(?:[^<]++|<!--.*?-->|<[?!][^<>]*+)*+<(?:[\w.-]++:)?([\w.-]++)", re.DOTALL)
_MOST_NAMES = 10_000
"""A DMN or PMML file has at most this many different names of elements and attributes."""
_LONGEST_ELEMENT = 2_000_000
"""One element of a DMN or PMML file has at most this many bytes."""
_TOO_LONG = re.compile(b"<[^<]{%d}" % _LONGEST_ELEMENT)


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str] | None
    line: int
    text: str = ""
    """Its own text, or that of its <text> child."""
    children: list["Element"] | None = None
    offset: int = -1
    """Its start tag begins at this byte."""

    def __iter__(self) -> Iterator["Element"]:
        return iter(self.children or ())

    def get(self, name: str) -> str:
        return composed(self.attributes.get(name, "").strip()) if self.attributes else ""

    def own(self, name: str) -> str:
        """An attribute that kbstore wrote."""
        return self.attributes.get(f"{{{EXTENSION}}}{name}", "") if self.attributes else ""

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children or () if child.tag == tag]

    def child(self, tag: str) -> "Element":
        """The first with this tag, or an empty stand-in."""
        return next((child for child in self if child.tag == tag), None) or Element("", None, self.line)


def root_name(source: bytes) -> str:
    """Find the name of the first element without parsing, so that a broken file is recognised too."""
    match = _ROOT.match(opening(source))
    return match[1].decode() if match else ""


def parse(source: bytes, encoding: str | None, namespaces: re.Pattern[str], skipped: str) -> Element:
    """Return the root. The `encoding` overrides the one that the file declares.

    The tree has the elements of the root's namespace and of the `namespaces`, but none named as `skipped`.
    """
    if _TOO_LONG.search(source):  # The parser would unpack all its attributes before we could count them.
        limits.require(len(source), _LONGEST_ELEMENT, "bytes in one XML element")
    # Each element may have a <text>. This count is quick, and the builder's is exact.
    limits.require((source.count(b"<") - source.count(b"</")) // 2, MOST_ELEMENTS, "XML elements")
    builder = _Builder(encoding, namespaces, skipped)
    try:
        builder.parser.Parse(source, True)
    except expat.ExpatError as error:
        cause = f"it is not well-formed XML: {expat.ErrorString(error.code)}"
        if source.startswith(b"<<<<<<<", max(builder.parser.ErrorByteIndex - 1, 0)):
            cause = "a merge conflict starts here; keep one side, and delete the lines that mark it"
        raise InputError(cause, line=error.lineno, column=error.offset + 1) from error
    except (LookupError, ValueError) as error:
        raise InputError(
            f"its declared encoding cannot be read ({error}); name one with --encoding"
        ) from error
    return next(iter(builder.document), builder.document)


class _Builder:
    """Keeps the model's elements, and passes over diagrams and other tools' extensions."""

    def __init__(self, encoding: str | None, namespaces: re.Pattern[str], skipped: str) -> None:
        self._namespaces, self._skipped = namespaces, skipped
        self._names: dict[str, str] = {}
        self.parser = parser = expat.ParserCreate(encoding, "}", self._names)
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler, parser.StartNamespaceDeclHandler = _refuse_doctype, _check_namespace
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._data
        self.document = Element("", None, 0)
        self._tags: dict[str, str] = {}
        self._open: list[tuple[Element | None, list[str]]] = [(self.document, [])]
        self._namespace = ""
        """The root's. Some tools put the model's elements in a namespace of its own."""
        self._count = self._attributes = 0

    def _tag(self, full: str) -> str:
        """Give an element's own name, or nothing if it is not of the model."""
        namespace, _, name = full.rpartition("}")
        if len(self._open) == 1:
            self._namespace = namespace
        return name if namespace == self._namespace or self._namespaces.match(namespace) else ""

    def _start(self, full: str, attributes: dict[str, str]) -> None:
        name = self._tags.get(full) or self._tags.setdefault(full, self._tag(full))
        parent, element = self._open[-1][0], None
        self._count += name != "text"
        if attributes:
            self._attributes += len(attributes)
            limits.require(self._attributes, 2 * MOST_ELEMENTS, "XML attributes")
            if "}" in "".join(attributes):
                attributes = {sys.intern("{" * ("}" in key) + key): text for key, text in attributes.items()}
        if self._count > MOST_ELEMENTS or len(self._names) > _MOST_NAMES or len(self._open) > limits.NESTING:
            limits.require(self._count, MOST_ELEMENTS, "XML elements")
            limits.require(len(self._names), _MOST_NAMES, "different names of XML elements and attributes")
            limits.require(len(self._open), limits.NESTING, "levels of XML")
        if parent and name == "text":
            element = parent
        elif parent and name and name != self._skipped:
            line, offset = self.parser.CurrentLineNumber, self.parser.CurrentByteIndex
            element = Element(name, attributes or None, line, "", None, offset)
            parent.children = parent.children or []
            parent.children.append(element)
        self._open.append((element, []))

    def _data(self, text: str) -> None:
        self._open[-1][1].append(text)

    def _end(self, _: str) -> None:
        element, parts = self._open.pop()
        if element and parts:
            element.text = element.text or "".join(parts).strip()


def _check_namespace(_: str | None, namespace: str | None) -> None:
    """The parser repeats a namespace in every name."""
    limits.require(len(namespace or ""), limits.NAME_CHARACTERS, "characters in one XML namespace")


def _refuse_doctype(*_: object) -> NoReturn:
    raise InputError("it has a DOCTYPE, whose entities are unsafe; a model needs none, so delete it")
