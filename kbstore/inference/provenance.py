"""Provenance says which stored rules gave an answer."""

from typing import NamedTuple


class Provenance(NamedTuple):
    """Provenance says which stored rules gave an answer. `store.kb(base).engine(at=revision)` gives it again."""

    base: str
    """This is the name of the base."""
    revision: int
    """This is the number of the revision."""
    release: str | None
    """This is None unless the revision had been released when the engine was asked for."""

    def __str__(self) -> str:
        return f"revision {self.revision}" + (f" (release {self.release})" if self.release else "")
