"""A rule's note can accept a kind of finding on that rule: `kbstore accept spelling: Nort is a real town`."""

import re
from typing import NamedTuple

from kbstore.findings.reasons import Reason, Severity

KIND = "acceptance"
"""This finding speaks of acceptances. It gives each sound one as `info`."""
SOUND = " is accepted in its note: "
"""That message begins with the accepted kind and then this, which is how the stored queue knows it."""

_MARK = r"\bkbstore\s*[:-]?\s*accept\b"
# Several columns of notes, or several annotations, are joined by semicolons.
_ACCEPTANCE = re.compile(rf"{_MARK}[ \t:]*([\w-]*(?: *, *[\w-]+)*)((?:(?!{_MARK})[^;\n])*)", re.IGNORECASE)


class Acceptance(NamedTuple):
    kind: str
    why: str


def acceptances(note: str) -> list[Acceptance]:
    """List what a note says, including any unknown kind or empty reason."""
    return [
        Acceptance(kind.strip().lower(), why.strip(" \t\r:-\u2013\u2014") if re.search(r"\w", why) else "")
        for kinds, why in (_ACCEPTANCE.findall(note) if note else ())
        for kind in kinds.split(",")
    ]


def accepted_kinds(reasons: tuple[Reason, ...]) -> dict[str, str]:
    """Return the kinds that a rule's sound acceptances name, each with the reason given."""
    said = (r.message.partition(SOUND) for r in reasons if r.kind == KIND and r.severity is Severity.INFO)
    return {kind: why for kind, _, why in said}
