"""Provenance says which stored rules gave an answer."""

from typing import NamedTuple


class Provenance(NamedTuple):
    """`store.kb(base).engine(at=revision)` gives the same answer again."""

    base: str
    revision: int
    release: str | None
    """This is None unless the revision had been released when the engine was asked for."""

    def __str__(self) -> str:
        return f"revision {self.revision}" + (f" (release {self.release})" if self.release else "")
