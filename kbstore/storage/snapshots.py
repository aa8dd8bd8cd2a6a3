"""This module reads a base as it was at any revision."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter

import sqlalchemy as sa

from kbstore.bulk import collector_paused
from kbstore.errors import InputError, StoreError
from kbstore.rules import Attribute, Kind, Rule, RuleBase, parse_attribute
from kbstore.rules.binding import Binder
from kbstore.rules.labels import Label
from kbstore.rules.text.canonical import CanonicalParser
from kbstore.rules.text.reading import RuleParser
from kbstore.storage import labels, rows
from kbstore.storage.checkpoints import parts
from kbstore.storage.checkpoints.rules import unpacked
from kbstore.storage.schema import attributes, revisions, rule_versions, valid

_KEPT = 3
_declared = lru_cache(maxsize=1024)(parse_attribute)
"""Every page of rules needs all the declarations, which seldom change."""


class DamagedError(StoreError):
    """The rows of a base were changed outside kbstore, and no longer make a base."""

    def __init__(self, fault: str) -> None:
        super().__init__(f"the base is damaged: {fault}; restore the store from a copy")
        self.fault = fault


class _StoredAttributes(dict[str, Attribute]):
    """Each attribute that a stored rule uses has a row, so a miss is damage."""

    def __missing__(self, name: str) -> Attribute:
        raise DamagedError(f"its attribute {name!r} is missing")


class Snapshots:
    """This cache holds a few revisions of one base, so that a later one costs only what changed since."""

    def __init__(self, base_id: int) -> None:
        self._id = base_id
        self._kept: dict[int, RuleBase] = {}

    def at(self, connection: sa.Connection, revision: int) -> RuleBase:
        kept = self._kept
        earlier = max((number for number in kept if number <= revision), default=None)
        if earlier is None:
            base = _load(connection, self._id, revision)
        elif earlier < revision:
            base = _advance(connection, self._id, kept[earlier], earlier, revision)
        else:
            base = kept[earlier]
        self.keep(revision, base)
        return base

    def forget(self) -> None:
        self._kept = {}

    def keep(self, revision: int, base: RuleBase) -> None:
        """Remember a committed revision. The newest always stays, and the rest go by last use.

        It needs no lock: where two threads race, one revision is merely not remembered.
        """
        kept = {number: old for number, old in self._kept.items() if number != revision} | {revision: base}
        if len(kept) > _KEPT:
            del kept[next(number for number in kept if number != max(kept))]
        self._kept = kept


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise DamagedError(f"its rules cannot be read: {error}") from error


def _attributes(connection: sa.Connection, base_id: int, revision: int) -> list[Attribute]:
    query = sa.select(attributes.c.declaration).where(valid(attributes, base_id, revision))
    with _parsing():
        return [_declared(text) for text in connection.scalars(query.order_by(attributes.c.position))]


def typed_attributes(connection: sa.Connection, base_id: int, revision: int) -> dict[str, Attribute]:
    """Read the attributes with the kinds that their rules give them, without reading the rules."""
    query = sa.select(attributes.c.declaration, attributes.c.kind).where(valid(attributes, base_id, revision))
    stored = connection.execute(query.order_by(attributes.c.position)).all()
    with _parsing():
        typed = [replace(_declared(text), kind=Kind(kind)) for text, kind in stored]
    return {attribute.name: attribute for attribute in typed}


def _parser(connection: sa.Connection, base_id: int, revision: int) -> CanonicalParser:
    shapes = sa.select(attributes.c.declaration, attributes.c.kind, attributes.c.holds_one)
    stored = connection.execute(shapes.where(valid(attributes, base_id, revision))).all()
    with _parsing():  # Only its declaration tells a computed attribute from a name that looks like one.
        shaped = [Attribute(_declared(text).name, Kind(kind), many=not one) for text, kind, one in stored]
    known = _StoredAttributes({attribute.name: attribute for attribute in shaped})
    return CanonicalParser(Binder(known, ()))


def _rules(
    connection: sa.Connection, base_id: int, revision: int, *where: sa.ColumnElement[bool]
) -> list[Rule]:
    parser = _parser(connection, base_id, revision)
    query = sa.select(rule_versions.c.position, rule_versions.c.rule_key, rule_versions.c.text)
    found = connection.execute(query.where(valid(rule_versions, base_id, revision), *where)).all()
    with _parsing():
        return [parser.parse(text, key) for _, key, text in sorted(found, key=itemgetter(0))]


@collector_paused()
def _load(connection: sa.Connection, base_id: int, revision: int) -> RuleBase:
    if found := parts.read(connection, base_id, parts.RULES, revision):
        start, fields = found
        with suppress(InputError, DamagedError, ValueError, TypeError, LookupError):
            base = unpacked(
                fields, _parser(connection, base_id, start), _attributes(connection, base_id, start)
            )
            if start == revision:
                return base
            later = _advance(connection, base_id, base, start, revision)
            later.take_postings(base.postings)
            return later
    return from_text(connection, base_id, revision)


@collector_paused()
def from_text(connection: sa.Connection, base_id: int, revision: int) -> RuleBase:
    """Read a revision from the record of its rules alone."""
    rules = _rules(connection, base_id, revision)
    return RuleBase.of_canonical(rules, _attributes(connection, base_id, revision))


def _advance(connection: sa.Connection, base_id: int, old: RuleBase, start: int, end: int) -> RuleBase:
    put = _rules(connection, base_id, end, rule_versions.c.since > start)
    ended = sa.select(rule_versions.c.rule_key).where(
        rule_versions.c.base_id == base_id, rule_versions.c.until.between(start + 1, end)
    )
    removed = {key for key in connection.scalars(ended) if key in old.by_key} - {rule.key for rule in put}
    declared = _attributes(connection, base_id, end)
    base = old.redeclared(declared, put, removed)
    moved = sa.select(revisions.c.number).where(
        revisions.c.base_id == base_id, revisions.c.number.between(start + 1, end), revisions.c.reordered
    )
    if connection.scalar(moved.limit(1)) is None:
        return base
    order = sa.select(rule_versions.c.rule_key).where(valid(rule_versions, base_id, end))
    return base.arranged(connection.scalars(order.order_by(rule_versions.c.position)))


def some_rules(
    connection: sa.Connection, base_id: int, revision: int, keys: Iterable[str]
) -> dict[str, Rule]:
    """Read those of the keys' rules that exist at a revision, without reading the other rules."""
    listed = (rule_versions.c.rule_key.in_(chunk) for chunk in rows.chunks(keys))
    return {rule.key: rule for some in listed for rule in _rules(connection, base_id, revision, some)}


def labelled(connection: sa.Connection, base_id: int, revision: int, wanted: Sequence[Label]) -> list[Rule]:
    """Read the rules that have all these labels at a revision, without reading the other rules."""
    labels.require(connection, base_id, revision, wanted)
    return _rules(connection, base_id, revision, *labels.bearing(base_id, wanted))


def with_rules_back(connection: sa.Connection, base_id: int, base: RuleBase, keys: Iterable[str]) -> RuleBase:
    """Return the newest base with some removed rules as they last were, in their old places."""
    own, position = rule_versions.c.base_id == base_id, rule_versions.c.position
    live = sa.select(rule_versions.c.rule_key, position).where(own, rule_versions.c.until.is_(None))
    places = {key: (place, True) for key, place in connection.execute(live)}
    restored = []
    for key in sorted(keys):
        last = sa.select(rule_versions.c.text, position).where(own, rule_versions.c.rule_key == key)
        text, place = connection.execute(last.order_by(rule_versions.c.since.desc()).limit(1)).one()
        restored.append(RuleParser().parse(text, key))
        places[key] = place, False
    return base.edited(restored).arranged(sorted(places, key=places.__getitem__))
