"""Lines an edited file up with the base that it came from, so that only real differences remain."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace

from kbstore.rules.attributes import Attribute
from kbstore.rules.base import RuleBase
from kbstore.rules.rule import Rule

_LIKENESSES: tuple[Callable[[Rule], str], ...] = (
    lambda rule: rule.digest,
    lambda rule: rule.signature,
    lambda rule: rule.premise_signature,
)


def reconcile(old: RuleBase, file: RuleBase, fresh_keys: Iterator[str], *, declares_all: bool) -> RuleBase:
    """The file's rules in the file's order. One without a key takes the key of the old rule that it was.

    Unless the file `declares_all`, what it leaves unsaid about an attribute stays as it was.
    """
    attributes = list(file.attributes.values()) if declares_all else _merged(old, file)
    keys = old_keys(old, replace(file.redeclared(attributes), generated_keys=file.generated_keys))
    rules = [replace(rule, key=keys.get(rule.key) or next(fresh_keys)) for rule in file]
    return become(old, RuleBase.of(rules, attributes))


def become(old: RuleBase, new: RuleBase) -> RuleBase:
    """`new`, made of the old base's own rules wherever they are equal."""
    put = [rule for rule in new if not ((was := old.by_key.get(rule.key)) and was.is_written_as(rule))]
    removed = [key for key in old.by_key if key not in new.by_key]
    return old.redeclared(new.attributes.values(), put, removed).arranged(new.by_key)


def _merged(old: RuleBase, file: RuleBase) -> list[Attribute]:
    merged = dict(old.attributes)
    for name, new in file.attributes.items():
        blank = Attribute(name, new.kind, inferred=True)
        said = {
            f.name: getattr(new, f.name)
            for f in fields(new)
            if getattr(new, f.name) != getattr(blank, f.name)
        }
        kept = merged.get(name, blank)
        if not new.inferred and new.kind == kept.kind:
            del said["inferred"]  # Some formats must state every kind, which changes nothing.
        merged[name] = replace(kept, **said, kind=kept.kind if new.inferred else new.kind)
    return list(merged.values())


def old_keys(old: RuleBase, file: RuleBase) -> dict[str, str]:
    """From the keys in the file to the keys in the base."""
    keys = {key: key for key in file.by_key if key not in file.generated_keys}
    free = {key: rule for key, rule in old.by_key.items() if key not in keys}
    keys |= paired([rule for rule in file if rule.key not in keys], free, _LIKENESSES)

    # What is left was edited in place if it follows the same rule as before, and still resembles itself.
    successors = dict(zip([None, *old.by_key], old.by_key, strict=False))
    previous = None
    for rule in file:
        candidate = free.get(successors.get(previous, ""))
        if rule.key not in keys and candidate and _resemble(rule, candidate):
            keys[rule.key] = free.pop(candidate.key).key
        previous = keys.get(rule.key, previous)
    return keys


def paired(
    rules: list[Rule], free: dict[str, Rule], likenesses: Iterable[Callable[[Rule], str]]
) -> dict[str, str]:
    """From the keys of the rules to those of their likes, which are taken out of `free`. Earlier likenesses win."""
    keys: dict[str, str] = {}
    for likeness in likenesses if rules else ():
        candidates: dict[str, deque[str]] = defaultdict(deque)
        for rule in free.values():
            candidates[likeness(rule)].append(rule.key)
        for rule in rules:
            if rule.key not in keys and (alike := candidates.get(likeness(rule))):
                keys[rule.key] = free.pop(alike.popleft()).key
    return keys


def _resemble(first: Rule, second: Rule) -> bool:
    a, b = ({part.signature for part in rule.parts} for rule in (first, second))
    return 2 * len(a & b) >= max(len(a), len(b))
