"""This module reads files as they were at a commit of a git repository, which it never changes."""

import os
import subprocess
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path

from kbstore import limits
from kbstore.errors import InputError, reason_for

_OF_HOOKS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
"""Git sets these for a hook, where they would stand in for the repository that a file is really in."""


class Commit:
    """Its paths are relative to `top`, the folder of the repository that holds `inside`."""

    def __init__(self, inside: str, ref: str) -> None:
        if not ref or ref.startswith(("-", "^")) or not ref.isprintable():
            raise InputError(f"--since takes a branch, tag or commit, and {ref!r} is none")
        real = Path(os.path.realpath(os.path.expanduser(inside)))
        self.top = next(folder for folder in (real, *real.parents) if folder.is_dir())
        try:
            self.top = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel").removesuffix(b"\n")))
        except InputError as error:
            raise InputError(
                f"--since needs it to be in a git repository: {error.cause}", file=inside
            ) from error
        self._blobs: dict[Path, str] = {}
        for entry in self._git("ls-tree", "-rlz", self._resolved(ref)).split(b"\0")[:-1]:
            facts, _, name = entry.partition(b"\t")
            mode, _, blob, size = facts.decode().split()
            path = Path(os.fsdecode(name))
            is_plain = mode.startswith("100") and not path.is_absolute() and ".." not in path.parts
            if is_plain and int(size) <= limits.FILE_BYTES:
                self._blobs[path] = blob
        self.paths = self._blobs.keys()

    def path_of(self, file: str) -> Path | None:
        """Return a file's path in the repository. A link may lead out of it."""
        real = Path(os.path.realpath(os.path.expanduser(file)))
        return real.relative_to(self.top) if real.is_relative_to(self.top) else None

    def read(self, paths: Iterable[Path]) -> dict[Path, bytes]:
        blobs, found = {path: self._blobs[path] for path in paths}, {}
        asked = "".join(f"{blob}\n" for blob in blobs.values()).encode()
        stream = BytesIO(self._git("cat-file", "--batch", given=asked) if blobs else b"")
        for path in blobs:
            if not (size := stream.readline().split()[-1]).isdigit():
                raise InputError(f"git lacks the earlier content of {path}; fetch it, and check again")
            found[path] = stream.read(int(size) + 1)[:-1]
        return found

    def _resolved(self, ref: str) -> str:
        try:
            named = self._git("rev-parse", "--verify", "--end-of-options", ref).decode().strip()
            return self._git("rev-parse", "--verify", f"{named}^{{commit}}").decode().strip()
        except InputError as error:
            if ref == "HEAD":  # Before the first commit, every file is new.
                return self._git("hash-object", "-t", "tree", "--stdin").decode().strip()
            if self._git("rev-parse", "--is-shallow-repository").strip() == b"true":
                raise InputError(
                    f"this shallow clone has no commit {ref!r}; fetch it, or the whole history with "
                    "`git fetch --unshallow` or `fetch-depth: 0`"
                ) from error
            raise InputError(
                f"the repository at {self.top} has no branch, tag or commit {ref!r}; "
                "check the name, or fetch it first"
            ) from error

    def _git(self, *words: str, given: bytes = b"") -> bytes:
        environment = {name: value for name, value in os.environ.items() if name not in _OF_HOOKS}
        try:
            done = subprocess.run(
                ["git", "-C", self.top, *words],
                input=given,
                capture_output=True,
                env=environment,
                check=False,
            )
        except OSError as error:
            raise InputError(
                f"git cannot be run: {reason_for(error)}; install it, and put it on the PATH"
            ) from error
        if done.returncode:
            raise InputError(done.stderr.decode(errors="replace").strip().removeprefix("fatal: "))
        return done.stdout
