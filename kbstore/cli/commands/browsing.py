"""These commands show bases and their rules, as they stand."""

from dataclasses import replace
from typing import Annotated, Any

import kbstore
from kbstore.cli.options import completion
from kbstore.cli.options.common import At, Key, Limit, Name, Owner, Search, Source, Tags
from kbstore.cli.options.declaring import argument, flag
from kbstore.cli.output.lines import emit, heading, hint, say, tell
from kbstore.cli.output.progress import working
from kbstore.cli.output.tables import table
from kbstore.cli.output.words import Id
from kbstore.cli.place import Call
from kbstore.cli.views.answers import fact_words
from kbstore.cli.views.findings import show_item, verdict_text
from kbstore.cli.views.history import show_log
from kbstore.cli.views.rules import differing, show_rule
from kbstore.errors import InputError

_NEAREST = 5


def list_(call: Call) -> None:
    """List the bases in the store.

    Each row gives a base's rules, its newest revision, the rules that wait for review, and the number of
    revisions by which its analysis lags.

    Examples:
      kbstore list
    """
    bases = call.store.bases()
    if call.json:
        emit(bases)
    elif bases:
        rows = [
            (
                b.name,
                b.rules,
                Id(b.revision),
                b.open if b.analysed else None,
                b.lag,
                "deferred" if b.deferred else "inline",
            )
            for b in bases
        ]
        table(("Base", "Rules", "Revision", "To review", "Lag", "Analysis"), rows)
    else:
        say(f"There are no bases in {call.store.location} yet.")
        hint("Try the example", call.command("demo"))
        hint("Or bring your own", call.command("import", "FILE", "--kb", "NAME"))


def rules(
    call: Call,
    name: Name,
    keys: Annotated[
        list[str] | None, argument("[KEY]...", "Only these rules.", autocompletion=completion.keys)
    ] = None,
    search: Search = None,
    owner: Owner = None,
    source: Source = None,
    tag: Tags = None,
    at: At = None,
    limit: Limit = None,
    attributes: Annotated[bool, flag("--attributes", "Print the attributes' declarations instead.")] = False,
) -> None:
    """Print a base's rules, or its attributes.

    Each rule is printed as rule text after its key, in the form that `kbstore add` and `kbstore edit` take.

    Examples:
      kbstore rules demo --search "zone world"
      kbstore rules demo zone-home zone-world --at 1
      kbstore rules demo --attributes
    """
    kb = call.kb(name)
    if attributes:
        if keys or search or owner or source or tag or limit is not None:
            raise InputError("--attributes prints them all, so it takes no key, filter or limit")
        with working("Reading the rules"):
            base = kb.base(at)
        _report_attributes(call, base)
        return
    with working("Reading the rules"):
        chosen = kb.rules(at, keys=keys or (), search=search or "", owner=owner, source=source, tag=tag)
    if call.json:
        emit([_rule_json(rule) for rule in chosen[:limit]])
        return
    for rule in chosen[:limit]:
        show_rule(rule)
    if not chosen and (owner or source or tag):
        tell("No rule matches.")
    elif not chosen:
        tell("No rule holds those words." if (search or "").split() else f"{name} has no rules.")
    elif limit is not None and limit < len(chosen):
        tell((f"{len(chosen) - limit:,} more are not shown.", "dim"))


def _rule_json(rule: "kbstore.Rule") -> dict[str, object]:
    labels = {"owner": rule.owner, "source": rule.source, "tags": rule.tags}
    return {"rule": rule.key, "text": rule.text, **{name: text for name, text in labels.items() if text}}


def _report_attributes(call: Call, base: "kbstore.RuleBase") -> None:
    from kbstore.rules import attribute_text

    described: list[dict[str, Any]] = [
        {
            "attribute": name,
            "kind": attribute.kind,
            "required": attribute.required,
            "concluded": name in base.outputs,
            "text": attribute_text(replace(attribute, inferred=False)),
        }
        for name, attribute in base.attributes.items()
    ]
    if call.json:
        emit(described)
        return
    for attribute in described:
        say(attribute["text"], ("  # concluded" * attribute["concluded"], "dim"), hang=4)


def show(call: Call, name: Name, key: Key) -> None:
    """Show one rule with its findings, nearest rules and history.

    The verdicts on it are listed too. A finding that has an example comes with the command that tries that
    case.

    Examples:
      kbstore show demo price-spring-offer
    """
    kb = call.kb(name)
    item, nearest = kb.item(key), kb.neighbours(key)
    revisions, verdicts = kb.log(key=key), kb.verdicts(key)
    status = call.status(kb)
    if call.json:
        neighbours = [{**_rule_json(rule), "distance": distance} for rule, distance in nearest]
        past = {"log": revisions, "verdicts": verdicts}
        emit({**item.to_json(), "neighbours": neighbours, "revision": status.revision, **past})
        return
    show_item(item, analysed=revisions[0].number <= status.analysed)
    for reason in item.reasons:
        if reason.example:
            say()
            hint(
                f"Try the case of the finding {reason.kind}",
                call.command("infer", name, *fact_words(reason.example)),
            )
    if nearest:
        heading("Nearest rules, by distance from 0 to 1")
    for rule, distance in nearest[:_NEAREST]:
        show_rule(rule, sign=(f"{distance:.2f}  ", "dim"), marked=differing(item.rule, rule), indent=2)
    heading("History")
    show_log(revisions, indent=2)
    if verdicts:
        heading("Verdicts")
    for verdict in verdicts:
        say(verdict_text(verdict), indent=2, hang=2)
