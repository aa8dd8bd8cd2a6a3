"""Opens the zip archive of a workbook, and keeps whatever is read from it within the limits."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser
from xml.parsers import expat

from kbstore import limits
from kbstore.errors import InputError

PARTS = 10_000
"""A workbook's archive has at most this many parts."""
ELEMENTS = 6_000_000
"""A workbook has at most this many XML elements."""
HELD_ELEMENTS = 500_000
"""A workbook's styles and settings have at most this many XML elements, and a sheet as many merged areas.

These are held in memory, while rows pass one at a time.
"""

_CHUNK = 2**15


class _Begun(Exception):
    """The root element has begun, so no document type can follow."""


class Archive(zipfile.ZipFile):
    def __init__(self, data: bytes) -> None:
        super().__init__(io.BytesIO(data))
        members = self.infolist()
        limits.require(len(members), PARTS, "parts in one workbook")
        # zipfile never unpacks more than the size that a member states.
        limits.require(sum(m.file_size for m in members), limits.FILE_BYTES, "bytes in one unpacked workbook")
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise InputError(
                "it is compressed by a method that workbooks do not use; "
                "save it again from a spreadsheet program"
            )
        self._elements = self._held = self._held_before = self._depth = self._streamed = 0

    def read(self, name: str | zipfile.ZipInfo, pwd: bytes | None = None) -> bytes:
        """Look through a part before a library is given it whole."""
        content, self._depth = super().read(name, pwd), 0
        parser = expat.ParserCreate()
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        with suppress(expat.ExpatError):  # The library reports it.
            parser.Parse(content, True)
        return content

    def stream(self, name: str, *tags: str) -> Iterator[Element]:
        """Yield each element that has one of these tags and lies in the top three levels, and then drop it."""
        content = super().read(name)
        self._streamed += len(content)  # Several sheets may name one part.
        limits.require(self._streamed, limits.FILE_BYTES, "bytes in one unpacked workbook")
        _check_prolog(content)
        self._elements += _elements_in(content)
        self._require(0, 0)
        builder = TreeBuilder()
        top = builder.start("top", {})  # The document grows inside it, with no call to Python.
        parser, unfinished = XMLParser(target=builder), 0
        for start in range(0, len(content), _CHUNK):
            try:
                parser.feed(chunk := content[start : start + _CHUNK])
            finally:  # Tags that are never closed are better explained by their depth.
                path = _last_path(top)
                self._require(0, len(path) - 1)
            finished = _taken(top, tags, keep=path[:4])
            unfinished = 0 if finished else unfinished + _elements_in(chunk)
            self._require(unfinished, 0)
            yield from finished
        parser.close()
        yield from _taken(top, tags, keep=[])

    def _start(self, name: str, _: object) -> None:
        if name.endswith("table-row"):
            self._held_before = self._held
        self._elements += 1
        self._held += 1
        self._depth += 1
        if self._elements > ELEMENTS or self._held > HELD_ELEMENTS or self._depth > limits.NESTING:
            self._require(0, self._depth)

    def _end(self, name: str) -> None:
        self._depth -= 1
        if name.endswith("table-row"):
            self._held = self._held_before

    def _require(self, held: int, depth: int) -> None:
        limits.require(self._elements, ELEMENTS, "XML elements in one workbook")
        limits.require(self._held + held, HELD_ELEMENTS, "XML elements in a workbook's styles and settings")
        limits.require(depth, limits.NESTING, "levels of nesting")


def _elements_in(content: bytes) -> int:
    return content.count(b"<") - content.count(b"</")


def _last_path(top: Element) -> list[Element]:
    """List the last child on each level. Only these may be unfinished."""
    path = [top]
    while len(path[-1]):
        path.append(path[-1][-1])
    return path


def _taken(parent: Element, tags: tuple[str, ...], keep: list[Element], levels: int = 3) -> list[Element]:
    """Empty a tree of all that is finished, and return what of it has one of the tags."""
    found: list[Element] = []
    for child in parent:
        if child.tag not in tags:
            found += _taken(child, tags, keep, levels - 1) if levels > 1 else ()
        elif child not in keep:
            found.append(child)
    del parent[: -1 if parent in keep else None]
    return found


def _check_prolog(content: bytes) -> None:
    def begin(*_: object) -> NoReturn:
        raise _Begun

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler, parser.StartElementHandler = _refuse_doctype, begin
    with suppress(_Begun):
        parser.Parse(content, True)


def _refuse_doctype(*_: object) -> NoReturn:
    raise InputError("it declares an XML document type, which could define entities; no workbook needs one")
