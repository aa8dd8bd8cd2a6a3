"""Every error that a user can cause."""

import errno
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any

from kbstore.passwords import shown

NO_ROOM = {
    errno.ENOSPC: "the disk is full",
    errno.EDQUOT: "the disk is full, as far as your quota goes",
    errno.EFBIG: "the disk is full, or takes no file of this size",
}
AN_ENGINE = "an engine, such as kb.engine() or kbstore.Engine(base)"
RULES = "rules, such as kb.base(), kbstore.read(path) or kbstore.parse_base(text)"


class SheetRow(int):
    """This is the number of a row in a workbook of several sheets. It serves wherever a line's number does."""

    sheet: str

    def __new__(cls, number: int, sheet: str = "") -> "SheetRow":
        row = super().__new__(cls, number)
        row.sheet = sheet
        return row


def sheet_of(line: int | None) -> str | None:
    return line.sheet if isinstance(line, SheetRow) else None


class KBStoreError(Exception):
    """The base of all kbstore errors. Its message is meant to be shown as it is."""


class InputError(KBStoreError):
    """A rule, file, fact or option is wrong. Nothing was changed."""

    def __init__(
        self, cause: str, *, file: str | None = None, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(cause)
        self.cause: str = cause
        """This says what is wrong, without the place."""
        self.file: str | None = file
        """This names the file, if one was being read."""
        self.line: int | None = line
        """This is the line or row, from 1."""
        self.column: int | None = column
        """This is the place in that line."""

    def __str__(self) -> str:
        sheet = sheet_of(self.line)
        place = [
            self.file and shown(self.file),
            sheet and f"sheet {sheet!r}",
            self.line and f"line {self.line}",
        ]
        where = ", ".join(str(part) for part in place if part)
        return f"{where}: {self.cause}" if where else self.cause


class LimitError(InputError):
    """The input is past a stated limit."""


class NotFoundError(InputError):
    """No base, rule, attribute, revision or method has this name."""

    def __init__(self, cause: str, *, what: str = "", name: str = "", **place: Any) -> None:
        super().__init__(cause, **place)
        self.what = what
        self.name = name


class UndecidedError(KBStoreError):
    """One value was asked for, and inference gave none, several, or a contested one."""


class StaleError(KBStoreError):
    """Someone else changed the rule first."""


class BrokenTestsError(KBStoreError):
    """A change would break tests that pass, so it was not saved. Each of its `failures` is a `Failure`."""

    def __init__(self, message: str, failures: Iterable[Any] = ()) -> None:
        super().__init__(message)
        self.failures: tuple[Any, ...] = tuple(failures)
        """Each is the `Failure` of a test that passes now."""


class ReleaseError(KBStoreError):
    """A revision cannot be released or approved. The message says all that stands in the way."""


class StoreError(KBStoreError):
    """The database cannot be used: it is locked, full, unreachable, too new, or not a store."""


def not_found(what: str, name: str, known: Iterable[str]) -> NotFoundError:
    """An error for a mistyped name that suggests the nearest known one."""
    return NotFoundError(
        f"there is no {what} {shown(name)!r}{_suggestion(name, known)}", what=what, name=name
    )


def not_among(what: str, name: str, choices: Collection[str]) -> NotFoundError:
    """As `not_found`, where the known names are few enough to list."""
    listed = ", ".join(choices)
    return NotFoundError(
        f"there is no {what} {shown(str(name))!r}; choose from {listed}{_suggestion(str(name), choices)}"
    )


def one_of(what: str, name: str, choices: Collection[str]) -> str:
    """Return the name in lower case, and refuse one that is not among the choices."""
    if name.lower() not in choices:
        raise not_among(what, name, choices)
    return name.lower()


def require_type(given: object, kind: Any, wanted: str) -> None:
    """Refuse an easy mix-up, such as a stored base for its rules, with the call that gives what is wanted."""
    if not isinstance(given, kind):
        raise InputError(f"this needs {wanted}, not a {type(given).__name__}")


def require_options(given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a keyword that is none of a function's options."""
    for name in given:
        if name not in known:
            raise not_among("option", name, known)


def refuse_file_options(options: Iterable[str]) -> None:
    """Refuse the options for reading a file, in a call that reads none."""
    for name in options:
        raise InputError(
            f"this reads no file, so it has no option {name!r}; check its spelling, or leave it out"
        )


def _suggestion(name: str, known: Iterable[str]) -> str:
    by_lower = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower(), by_lower, n=1, cutoff=0.5)
    return f"; did you mean {str(by_lower[nearest[0]])!r}?" if nearest else ""


def reason_for(error: OSError) -> str:
    """Why the system refused, in words that end a message."""
    reason = error.strerror or str(error)
    if reason.startswith(
        "No usable temporary directory"
    ):  # Python has tried to write in each, and hides why not.
        return "the disk is full, or no temporary folder can be written"
    return NO_ROOM.get(error.errno or 0, reason)
