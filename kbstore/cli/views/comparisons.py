"""This module shows where two bases decide differently."""

from itertools import groupby

import kbstore
from kbstore.cli.output.lines import say
from kbstore.cli.views.answers import show_example
from kbstore.wording import counted, listed


def show_comparison(found: "kbstore.Comparison") -> None:
    from kbstore.rules import quote

    for name, group in groupby(found.changes, key=lambda change: change.attribute):
        changes = list(group)
        more = "more than " * (name in found.more)
        say((f"{quote(name)} changes in {more}{counted(len(changes), 'region')}", "bold"))
        for change in changes:
            _show_change(change, found.records)
        if more:
            say(("and more; --limit or --all lists them", "dim"), indent=2)
        say()
    if found.unproved:
        say(("Not proved", "bold"))
        for doubt in found.unproved:
            say(str(doubt), indent=2, hang=2)
    elif found.same:
        say(
            f"The same: no case is decided differently, in {counted(len(found.attributes), 'concluded attribute')}."
        )


def _show_change(change: "kbstore.Change", records: int | None) -> None:
    say(f"{change.region}: ", (change.summary, "cyan"), indent=2, hang=4)
    if change.example:
        show_example(change.example, 4)
    if change.computed:
        say((f"where {_spelt(change.before)} becomes {_spelt(change.after)}", "dim"), indent=4)
    before, after = (listed(keys) or "no rule" for keys in (change.before_rules, change.after_rules))
    say((f"by {before} before, and {after} now", "dim"), indent=4)
    if records is not None:
        say(f"{change.records:,} of {counted(records, 'record')}", indent=4)


def _spelt(value: object) -> str:
    return "no value" if value is None else str(value)
