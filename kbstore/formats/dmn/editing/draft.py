"""A file while it is edited. What is new in it follows the habits of what is there."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from hashlib import blake2b
from itertools import count
from xml.sax.saxutils import unescape

from kbstore.formats.dmn import document
from kbstore.formats.dmn.editing.source import Piece, cut, encoding_of
from kbstore.formats.dmn.markup import escaped
from kbstore.formats.xml import EXTENSION, Element

_OPEN, _CLOSE = "<![CDATA[", "]]>"
_MARKUP = re.compile(r"<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|<\?.*?\?>|&[^;]++;|\r\n|.", re.DOTALL)


def _characters(raw: str) -> Iterator[tuple[str, str, bool]]:
    """Give each character of some content as it is written, as it is read, and whether it lies in CDATA."""
    for match in _MARKUP.finditer(raw):
        written = match[0]
        if match[1] is not None:
            yield _OPEN, "", True
            for each in re.findall(r"(?s)\r\n|.", match[1]):
                yield each, "\n" if each[0] == "\r" else each, True
            yield _CLOSE, "", False
        elif written.startswith("&#"):
            yield written, chr(int(written[3:-1], 16) if written[2] == "x" else int(written[2:-1])), False
        else:
            read = unescape(written, {"&quot;": '"', "&apos;": "'"})
            yield written, {"<": "", "\r": "\n"}.get(written[0], read), False


def _shared(first: str, second: str) -> int:
    """Count the characters with which two texts start alike."""
    unlike = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(unlike, min(len(first), len(second)))


class Draft:
    """`root` is the model as it was parsed, and each of its elements has a piece that can be changed."""

    def __init__(self, data: bytes) -> None:
        document.parse(data)  # Only what it accepts is safe to decode and to cut up.
        self._encoding = encoding_of(data)
        text = data.decode(self._encoding)
        self.root = document.parse(utf8 := text.encode(), "utf-8")
        self._whole, self._pieces = cut(utf8)
        self._newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        self._step = next((child.indent.lstrip("\r\n") for child in self[self.root].all()), "")
        self._texts = [
            "".join(map(str, t.parts)) for piece in self._pieces.values() for t in piece.all("text")
        ]

    def __getitem__(self, element: Element) -> Piece:
        return self._pieces[element.offset]

    def __bytes__(self) -> bytes:
        return str(self._whole).encode(self._encoding, "xmlcharrefreplace")

    @cached_property
    def ids(self) -> set[str]:
        """These ids are taken."""
        return {piece.attributes.get("id", "") for piece in self._pieces.values()}

    def identify(self, piece: Piece, like: str, seed: str) -> str:
        """Give an element a new id that starts like another. The same edit always gives the same id."""
        start = re.match(r"[A-Za-z]*", like)
        stem = start[0] if start and start[0] and "_" in like else piece.name.rpartition(":")[2]
        digests = (blake2b(f"{seed} {n}".encode(), digest_size=4).hexdigest()[:7] for n in count())
        fresh = next(each for digest in digests if (each := f"{stem}_{digest}") not in self.ids)
        self.ids.add(fresh)
        piece.set("id", fresh)
        return fresh

    def add(self, parent: Piece, tag: str, *after: str) -> Piece:
        """Add a child after those with some tags."""
        return parent.add(tag, self._step, after)

    def child(self, parent: Piece, tag: str, *after: str) -> Piece:
        """Find a child, or else add it."""
        return next(iter(parent.all(tag)), None) or self.add(parent, tag, *after)

    def own(self, piece: Piece, name: str, value: str) -> None:
        """Set or remove one of the attributes that hold what DMN has no place for."""
        root = self[self.root]
        declared = root.attributes
        prefix = next((key[6:] for key, uri in declared.items() if uri == EXTENSION and ":" in key), "")
        if value and not prefix:
            prefix = next(each for n in count() if f"xmlns:{(each := 'kb' + '_' * n)}" not in declared)
            root.set(f"xmlns:{prefix}", EXTENSION)
        piece.set(f"{prefix}:{name}", value)

    def write_cell(self, cell: Piece, text: str) -> None:
        """Change the expression that an element holds."""
        if text or cell.all("text"):
            self.write(self.child(cell, "text", "description", "extensionElements"), text)

    def write(self, piece: Piece, text: str) -> None:
        """Change the text of an element. What stays the same at its start and end keeps its spelling."""
        written = list(_characters("".join(map(str, piece.parts))))
        places = [at for at, (_, read, _) in enumerate(written) if read]
        old = "".join(read for _, read, _ in written)
        if old.strip() == text:
            return
        if old.strip() and text:
            text = old[: -len(old.lstrip())] + text + old[len(old.rstrip()) :]
        head = _shared(old, text)
        tail = _shared(old[head:][::-1], text[head:][::-1])
        start = places[head - 1] + 1 if head else next(iter(places), 0)
        end = places[len(old) - tail - 1] + 1 if head + tail < len(old) else start
        new = text[head : len(text) - tail]
        escaped(new)
        fits = _CLOSE not in text and "\r" not in text and all(map(self._is_encodable, text))
        if start and written[start - 1][2]:
            new = new.replace("\n", self._newline) if fits else _CLOSE + self._escaped(new) + _OPEN
        elif fits and len(written) == len(old) and any(self._spellings.get(each) == _OPEN for each in new):
            piece.fill([_OPEN + text.replace("\n", self._newline) + _CLOSE])
            return
        else:
            new = self._escaped(new)
        kept = [raw for raw, read, _ in written[start:end] if not read]
        before, after = ([raw for raw, _, _ in part] for part in (written[:start], written[end:]))
        piece.fill(["".join([*before, new, *kept, *after]).replace(_OPEN + _CLOSE, "")])

    def _is_encodable(self, character: str) -> bool:
        return bool(character.encode(self._encoding, "ignore"))

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """This is how the file's cells most often write each character that can be escaped."""
        uses = Counter(
            (read, _OPEN if is_inside else raw)
            for text in set(self._texts)
            for raw, read, is_inside in _characters(text)
            if read and read in "<>&\"'"
        )
        return dict(pair for pair, _ in reversed(uses.most_common()))

    def _escaped(self, text: str) -> str:
        usual = {read: raw for read, raw in self._spellings.items() if raw != _OPEN} | {"\n": self._newline}
        return "".join(usual.get(each) or escaped(each) for each in text).replace(_CLOSE, "]]&gt;")
