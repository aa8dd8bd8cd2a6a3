"""The stored base and revision that an exported file came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from kbstore.errors import InputError
from kbstore.rules.tokens import Tokens
from kbstore.rules.values import quote

_SHAPE = re.compile(
    r'ORIGIN\s++("(?:[^"\\]|\\.)*+"|[^\s"]++)\s++REVISION\s++(\S++)\s++STAMP\b(.*)', re.IGNORECASE
)


@dataclass(frozen=True)
class Origin:
    """An export names its origin, so that an update can tell the file's edits from those made since."""

    base: str
    revision: int
    stamp: str
    """A digest of that revision's content. It tells bases of one name apart, and outlives a rename or a copy."""
    format: str = field(default="", compare=False)
    """The name of the format that the file was read in, which decides what the file could hold."""

    @classmethod
    def of(cls, base: str, revision: str, stamp: str) -> "Origin":
        """An origin from its parts as a file spells them."""
        if not re.fullmatch("[1-9][0-9]{0,8}", revision) or not re.fullmatch("[0-9a-fA-F]{12}", stamp):
            raise InputError("its origin is damaged; put it back as it was exported, or delete it")
        return cls(base, int(revision), stamp.lower())

    def __str__(self) -> str:
        return f"ORIGIN {quote(self.base)} REVISION {self.revision} STAMP {self.stamp}"


def parse_origin(text: str) -> Origin | None:
    """The origin that a text spells, or None if the text is something else."""
    match = _SHAPE.fullmatch(text.strip())
    if not match:
        return None
    return Origin.of(str(Tokens(match[1]).text("the name of a base")), match[2], match[3].strip())


def sole(origins: Iterable[Origin]) -> Origin | None:
    """The origin of a file that names these. One that was pasted together from several exports has none."""
    distinct = set(origins)
    return distinct.pop() if len(distinct) == 1 else None
