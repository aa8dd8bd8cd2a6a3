"""These commands change rules. Each command is one revision."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import kbstore
from kbstore.cli.options import completion
from kbstore.cli.options.common import Accept, DryRun, Key, Message, Name, Seen
from kbstore.cli.options.declaring import argument
from kbstore.cli.output.lines import warn
from kbstore.cli.output.progress import working
from kbstore.cli.place import Call
from kbstore.cli.views.edits import report_edit
from kbstore.errors import not_found

Text = Annotated[str, argument("TEXT", 'The rule, in quotes, as in "IF age >= 18 THEN fare = 10".')]


@dataclass
class Change(Call):
    message: Message = ""
    dry_run: DryRun = False
    accept: Accept = False

    @property
    def options(self) -> dict[str, Any]:
        return {"message": self.message, "dry_run": self.dry_run, "accept": self.accept}

    def make(self, name: str, change: Callable[["kbstore.Edit"], None], since: str | None = None) -> None:
        with working("Editing the base") as progress:
            draft = self.kb(name).edit(self.message, since=since, accept=self.accept)
            change(draft)
            report = draft.preview() if self.dry_run else draft.commit(progress)
        report_edit(self, name, report, dry_run=self.dry_run)


def add(change: Change, name: Name, text: Text) -> None:
    """Add a rule.

    It gets the next free key, unless its text starts with one and a colon. Conditions are joined by AND, and
    look like these:

    \b
    country = Spain           country != Spain
    weight_kg <= 20           weight_kg IN [2..5)
    zone IN (home, europe)    contents = "fresh fish"
    member IS MISSING         {length_cm * 2} > 100

    The rule is saved as one revision, and the command reports the findings that it opens or closes. A change
    that breaks a passing test is refused, unless you give --accept.

    Examples:
      kbstore add demo "IF contents = books THEN paperwork = none" --dry-run
      kbstore add demo "tea: IF contents = tea THEN handling = ordinary" --json
    """
    change.make(name, lambda draft: draft.add(text))


def edit(change: Change, name: Name, key: Key, text: Text, revision: Seen = None) -> None:
    """Replace a rule's text.

    `kbstore add --help` shows how a rule is written. The rule keeps its note, priority and other figures,
    unless the text gives new ones after WITH, or ends as in `WITHOUT note, priority`.

    The change is one revision, and the command reports the findings that it opens or closes.

    Examples:
      kbstore edit demo zone-home "IF country = Belgium THEN zone = home" --dry-run
      kbstore edit demo zone-home "IF country = Peru THEN zone = home WITHOUT note"
    """
    change.make(name, lambda draft: draft.replace(key, text), revision)


def remove(
    change: Change,
    name: Name,
    keys: Annotated[list[str], argument("KEY...", "The rules' keys.", autocompletion=completion.keys)],
    revision: Seen = None,
) -> None:
    """Remove rules from a base.

    This makes one revision. The rules stay in the history, and `kbstore undo` brings them back.

    Examples:
      kbstore remove demo price-spring-offer -m "The offer has ended"
    """

    def remove_all(draft: "kbstore.Edit") -> None:
        for key in dict.fromkeys(keys):
            draft.remove(key)

    change.make(name, remove_all, revision)


def declare(
    change: Change,
    name: Name,
    text: Annotated[
        str, argument("TEXT", "The attribute's name and all that is declared about it, in quotes.")
    ],
) -> None:
    """Declare an attribute's kind, values, policy, default or question.

    After the name, the text may give a kind (SYMBOLIC, NUMERIC, INTEGER, BOOLEAN or DATE) and parts such as
    these:

    \b
    VALUES (low, high)    RANGE [0..120]    REQUIRED
    POLICY first          DEFAULT none      ASK "How old are you?"

    The text replaces the whole of the old declaration, which `kbstore rules NAME --attributes` shows. An
    output stays in its group, and its policy becomes that of the whole group.

    Examples:
      kbstore declare demo "price_eur NUMERIC POLICY min"
    """
    from kbstore.rules import parse_attribute

    attribute, known = parse_attribute(text), change.kb(name).base().attributes
    change.make(name, lambda draft: draft.declare(text))
    if attribute.name not in known:
        warn(str(not_found("rule that uses", attribute.name, known)))
