"""This module is the one place that reads `at`: a revision's number, a release's label, `live` or `newest`."""

import re

from kbstore.errors import InputError, NotFoundError, not_found
from kbstore.inference.provenance import Provenance
from kbstore.rules.values import check_name
from kbstore.storage import releases
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection

At = int | str | None
"""A revision is named by its number, a release's label, `live` or `newest`. None stands for the newest too."""

LIVE, NEWEST = "live", "newest"
_NUMBER = re.compile(r"[+-]?[0-9]+")


def resolve(connection: Connection, head: Head, at: At) -> Provenance:
    if isinstance(at, str) and not _NUMBER.fullmatch(check_name(at, "release")):
        if found := releases.find(connection, head.id, None if is_live(at) else at):
            return Provenance(head.name, *found)
        if at == NEWEST:  # A release with this label comes first, since a label never moves.
            return resolve(connection, head, None)
        labels = [event.label for event in releases.log(connection, head.id) if event.label]
        if not labels:
            raise NotFoundError(
                f"{head.name!r} has no release yet, so {at!r} names no revision; make one with `kbstore release`"
            )
        raise not_found("release", at, [LIVE, NEWEST, *labels])
    revision = head.revision if at is None else int(at)
    if not 1 <= revision <= head.revision:
        raise NotFoundError(f"{head.name!r} has no revision {at}; it has 1 to {head.revision}")
    if revision == head.revision:
        return Provenance(head.name, revision, head.release)
    found = releases.find(connection, head.id, revision)
    return Provenance(head.name, revision, found[1] if found else None)


def is_live(at: At) -> bool:
    return isinstance(at, str) and at.lower() == LIVE


def check_label(label: str) -> str:
    """Refuse a label that `at` would read as something else, or that cannot be typed as it is shown."""
    check_name(label, "label")
    if is_live(label):
        raise InputError(f"{label!r} always means the release that is in use; choose another label")
    if _NUMBER.fullmatch(label):
        raise InputError(f"the label {label} would be read as a revision's number; try v{label}")
    if label != label.strip() or not label.isprintable():
        raise InputError(f"the label {label!r} has a space at its edge, or a character that does not print")
    return label
