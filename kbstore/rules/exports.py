"""Works out what was edited in an export, from the revision that it came from."""

from collections.abc import Iterator
from dataclasses import fields, replace
from hashlib import blake2b
from typing import TypeVar

from kbstore.progress import tracked
from kbstore.rules.attributes import Attribute
from kbstore.rules.base import RuleBase
from kbstore.rules.merge import declarations
from kbstore.rules.ordering import merged_order
from kbstore.rules.reconcile import old_keys, paired
from kbstore.rules.rule import Rule
from kbstore.rules.text.writing import attribute_text

_Part = TypeVar("_Part", Rule, Attribute)


def stamp(base: RuleBase) -> str:
    """The digest of a revision's rules, order and declarations that its exports carry."""
    rules = (f"{rule.key} {rule.digest}" for rule in tracked(base.rules, "Stamping the export"))
    lines = [*rules, *sorted(map(attribute_text, declarations(base).values()))]
    return blake2b("\n".join(lines).encode(), digest_size=6).hexdigest()


def as_edited(
    origin: RuleBase,
    exported: RuleBase,
    file: RuleBase,
    newest: RuleBase,
    fresh_keys: Iterator[str],
) -> RuleBase:
    """The origin with the edits that lead from `exported`, its untouched export as read back, to `file`.

    What the format drops or respells is the same in both, and so is no edit. A new rule without a key takes the
    key of the rule that it became in `newest`, if the file has been applied before, and otherwise a fresh one.
    """
    attributes = _attributes(origin, exported, file)
    exported, repeats = _keyed(origin, exported)
    keys = old_keys(exported, file)
    unmatched = [rule for rule in file if rule.key not in keys]
    repeated = paired(unmatched, repeats, [lambda rule: rule.digest])
    keys |= _applied_keys(origin, newest, [rule for rule in unmatched if rule.key not in repeated], file)
    rules = []
    for read in (rule for rule in file if rule.key not in repeated):
        key = keys.get(read.key) or next(fresh_keys)
        rule = read if key == read.key else replace(read, key=key)
        if (whole := origin.by_key.get(key)) and (before := exported.by_key.get(key)):
            rule = whole if before == rule else _patched(whole, before, rule)
        rules.append(rule)
    given = {rule.key for rule in rules}
    put = [rule for rule in rules if rule is not origin.by_key.get(rule.key)]
    removed = [key for key in exported.by_key if key in origin.by_key and key not in given]
    edited = origin.redeclared(attributes, put, removed)
    # This merge takes back any rearranging by the format itself.
    order = merged_order(list(exported.by_key), list(origin.by_key), [r.key for r in rules], edited.by_key)
    return edited.arranged(order.keys)


def _keyed(origin: RuleBase, exported: RuleBase) -> tuple[RuleBase, dict[str, Rule]]:
    """The export under the origin's keys, and apart from it any further rows that the format made of one rule."""
    if not exported.generated_keys:
        return exported, {}
    if len(exported) == len(origin):  # The format keeps the order, but no keys.
        rules, repeats = (
            [replace(rule, key=key) for rule, key in zip(exported, origin.by_key, strict=True)],
            {},
        )
    else:
        repeats = {key: exported.by_key[key] for key in exported.generated_keys}
        rules = [rule for rule in exported if rule.key not in repeats]
    return RuleBase.of_canonical(rules, exported.attributes.values()), repeats


def _attributes(origin: RuleBase, exported: RuleBase, file: RuleBase) -> list[Attribute]:
    attributes = dict(origin.attributes)
    for name in {**exported.attributes, **file.attributes}:
        blank = Attribute(name, inferred=True)
        before, after = (side.attributes.get(name, blank) for side in (exported, file))
        whole = attributes.get(name, blank)
        if before.values and not whole.values:  # The format lists the values in use, which declares nothing.
            after = replace(after, values=before.values)
        if attribute_text(before) != attribute_text(after):
            patched = _patched(whole, before, after)
            retyped = not after.inferred and (before.inferred or after.kind != before.kind)
            attributes[name] = replace(patched, kind=after.kind, inferred=False) if retyped else patched
    return list(attributes.values())


def _patched(whole: _Part, before: _Part, after: _Part) -> _Part:
    """`whole` with those fields changed that differ from `before` to `after`."""
    changes = {f.name: getattr(after, f.name) for f in fields(after)}
    return replace(
        whole, **{n: new for n, new in changes.items() if n == "line" or new != getattr(before, n)}
    )


def _applied_keys(origin: RuleBase, newest: RuleBase, new: list[Rule], file: RuleBase) -> dict[str, str]:
    """For the file's new rules without a key, the keys of the rules added since that they are versions of."""

    def question(rule: Rule) -> str:
        """Two rules that answer one question are rivals, unless their answers add up."""
        names = sorted({conclusion.attribute for conclusion in rule.conclusions})
        policies = [newest.attributes[name].policy for name in names if name in newest.attributes]
        adds_up = any(policy.collects or policy.aggregates for policy in policies)
        return rule.signature if adds_up else f"{rule.premise_signature} {names}"

    given = file.by_key.keys() - file.generated_keys
    free = {key: rule for key, rule in newest.by_key.items() if key not in origin.by_key and key not in given}
    return paired(new, free, (lambda rule: rule.digest, question))
