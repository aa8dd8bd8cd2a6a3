"""Searches for facts that put an attribute in conflict where no reason on a single rule shows that yet."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from kbstore.findings.checks.unconfirmed import Unconfirmed
from kbstore.findings.checks.unproved import Unproved
from kbstore.findings.fixes import rules_concluding, settling_fix
from kbstore.findings.reasons import Fix, Reason, Severity
from kbstore.findings.wording import MANY, NAMED, facts, listed, shown
from kbstore.regions.cases import BoundReachedError, ConflictSearch, Witness
from kbstore.rules import Policy, Rule, RuleBase

STEPS = 200_000
"""The search takes at most so many steps for each attribute."""
_ABOUT_CONFLICTS = ("conflict", "many-values")
_UNCOUNTED = " Many of the rules for "
_Carrier = TypeVar("_Carrier")


def contradictions(
    base: RuleBase,
    names: Collection[str],
    known: Iterable[tuple[str, Reason]],
    steps: int,
    settling: Mapping[str, Fix] | None = None,
) -> Iterator[tuple[str, Reason]]:
    """An error or a doubt for each attribute that needs one, with the key of the rule that is to carry it.

    An excerpt of a base comes with the fixes for `settling` attributes of the whole, and its crowds go uncounted.
    """
    said = defaultdict(list)
    doubted = set()
    for key, reason in known:
        if reason.kind == Unconfirmed.name:
            doubted.add(reason.attributes[0])
        if reason.kind in _ABOUT_CONFLICTS:
            said[reason.attributes[0]].append((key, reason))
    done = {name for name, found in said.items() if _is_said([reason for _, reason in found])}
    policies = {name: base.attributes[name].policy for name in sorted(set(names) - done)}
    unsaid = [name for name, policy in policies.items() if not (policy.collects or policy.aggregates)]
    uncounted = [each for name in sorted(done) for each in said[name] if _UNCOUNTED in each[1].message]
    if not (unsaid or uncounted):
        return
    search, groups = ConflictSearch(base), {base.attributes[name].group for name in done}
    for key, reason in uncounted:
        count = _counted(base, reason.attributes[0], search.rivalled(reason.attributes[0]))
        yield key, replace(reason, message=reason.message.replace(_UNCOUNTED, count))
    for name in unsaid:
        if (group := base.attributes[name].group) and group in groups:
            continue
        try:
            witness = search.find(name, steps)
        except BoundReachedError:
            key, reason = Unproved().of(base, name)
            # Through an expression, only a case makes an error.
            yield key, replace(reason, severity=Severity.WARNING) if name in search.computing else reason
        else:
            if witness:
                groups.add(group)
                many = next((each for each in said[name] if each[1].kind == "many-values"), None)
                fix = settling.get(name) if settling else None
                yield _proved(*many, witness) if many else _finding(base, witness, search.rivalled(name), fix)
            elif name in search.doubts and name not in doubted:
                rule, other = search.doubts[name]
                yield rule.key, Unconfirmed().of(rule, other, name)


def clashes(
    search: ConflictSearch, name: str, answers_for: Callable[[Rule, Rule], bool], steps: int
) -> Iterator[tuple[str, Reason]]:
    """Look past an attribute's first conflict, for each rule that `answers_for` a rival and clashes with it."""
    base = search.engine.base
    try:
        for first, second, witness in search.clashes(
            name, steps, lambda one, other: answers_for(one, other) or answers_for(other, one)
        ):
            rule, rival = (first, second) if answers_for(first, second) else (second, first)
            # A tied vote is the work of all who voted.
            voters = witness.keys if witness.conflict.policy is Policy.VOTE else ()
            others = [key for key in dict.fromkeys((rival.key, *voters)) if key != rule.key]
            yield (
                rule.key,
                Reason(
                    "conflict", _told(witness), Severity.ERROR, 0.6, (name,), (*others[:NAMED],), witness.case
                ),
            )
    except BoundReachedError:
        if name not in search.computing:
            yield Unproved().of(base, name)


def in_conflict(reasons: Iterable[Reason]) -> list[str]:
    """Return the attributes that these reasons show to be in conflict."""
    return list(dict.fromkeys(r.attributes[0] for r in reasons if r.kind == "conflict" and _fails(r)))


def with_finding(reasons: Iterable[Reason], finding: Reason) -> list[Reason]:
    """A rule's reasons, with a finding in place of what they said of the same thing."""
    subject = finding.kind, finding.attributes
    return [finding, *(reason for reason in reasons if (reason.kind, reason.attributes) != subject)]


def folded(findings: list[tuple[_Carrier, Reason]]) -> list[tuple[_Carrier, Reason]]:
    """Without the single conflicts of an attribute that has one finding for them all."""
    whole = {reason.attributes for _, reason in findings if speaks_for_all(reason)}
    return [
        (carrier, reason)
        for carrier, reason in findings
        if reason.kind != "conflict" or reason.attributes not in whole or speaks_for_all(reason)
    ]


def speaks_for_all(reason: Reason) -> bool:
    """Whether it stands for every conflict of its attribute."""
    return reason.kind in _ABOUT_CONFLICTS and bool(reason.fix and reason.fix.declaration) and _fails(reason)


def _fails(reason: Reason) -> bool:
    return reason.severity is Severity.ERROR


def _is_said(reasons: list[Reason]) -> bool:
    """Conflicts that are too common to weigh anything need a finding that speaks for them."""
    all_weigh = all(reason.strength for reason in reasons)
    return any(map(speaks_for_all, reasons)) or (all_weigh and any(map(_fails, reasons)))


def _counted(base: RuleBase, name: str, rivalled: int) -> str:
    return f" {rivalled:,} of the {rules_concluding(base, name):,} rules for "


def _finding(base: RuleBase, witness: Witness, rivalled: int, settling: Fix | None) -> tuple[str, Reason]:
    name = witness.conflict.attribute
    key, *others = witness.keys
    message, fix, strength = _told(witness), None, 0.6
    if rivalled > MANY:
        fix = settling or settling_fix(base, name)
        count = _UNCOUNTED if settling else _counted(base, name, rivalled)
        message += (
            f"{count}{shown(name)} overlap a rival, and this one is only an example."
            f" Set their conditions apart, or declare a policy that settles it: {fix.declaration}."
        )
        # Learnt rules are expected to overlap, so this one is no more suspect than the rest.
        strength = 0.6 if base.by_key[key].support is None else 0.0
    reason = Reason(
        "conflict", message, Severity.ERROR, strength, (name,), (*others[:NAMED],), witness.case, fix
    )
    return key, reason


def _told(witness: Witness) -> str:
    conflict = witness.conflict
    sides = [
        f"{shown(value)} ({listed([shown(key) for key in keys[:NAMED]], len(keys))})"
        for value, keys in conflict.sides.items()
    ]
    outcome = (
        f"When {facts(witness.case)}, {shown(conflict.attribute)} is {listed(sides[:NAMED], len(sides))}"
    )
    if not sides[1:]:
        return f"{outcome}, but its policy lets only one rule fire."
    return (
        f"{outcome}, tied under the policy {conflict.policy}."
        if conflict.policy.picks
        else f"{outcome} at once."
    )


def _proved(key: str, many_values: Reason, witness: Witness) -> tuple[str, Reason]:
    message = f"{many_values.message} {_told(witness)}"
    return key, replace(many_values, message=message, severity=Severity.ERROR, example=witness.case)
