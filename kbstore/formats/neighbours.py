"""The files beside one that is being read, for a format whose files import each other."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from kbstore.errors import InputError
from kbstore.formats.files import read_bytes
from kbstore.formats.format import ReadOptions


@dataclass(frozen=True)
class Folder:
    """A folder gives only the plain files that really lie inside it, wherever a name or a link may point."""

    path: Path

    def read(self, location: str) -> bytes | None:
        """Read the file at a relative URI, if there is one."""
        return self._inside(unquote(location).replace("\\", "/"))

    def read_all(self, ending: str) -> Iterator[bytes]:
        """Read each file whose name has this ending, passing over those that cannot be read."""
        with suppress(OSError):
            for name in sorted(os.listdir(self.path)):
                with suppress(InputError):
                    if name.lower().endswith(ending) and (data := self._inside(name)) is not None:
                        yield data

    def _inside(self, name: str) -> bytes | None:
        # A path with a drive or a host is never followed, as even looking at it may reach the network.
        if "\0" in name or ":" in name or name.startswith("/"):
            return None
        target = Path(os.path.realpath(self.path / name))
        is_inside = target.is_relative_to(os.path.realpath(self.path)) and os.path.isfile(target)
        return read_bytes(target) if is_inside else None


@dataclass(frozen=True, kw_only=True)
class Located(ReadOptions):
    """These are the options for a file that comes from a folder."""

    folder: Folder
