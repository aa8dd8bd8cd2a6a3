"""This is the part of a `KnowledgeBase` that reads its rules and their history."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kbstore import formats
from kbstore.api.handle import Handle
from kbstore.api.resolving import At, resolve
from kbstore.errors import InputError, not_found
from kbstore.formats.files import FilePath
from kbstore.inference import Engine
from kbstore.inference.provenance import Provenance
from kbstore.rules import Difference, Rule, RuleBase, difference
from kbstore.rules.exports import stamp
from kbstore.rules.labels import checked
from kbstore.rules.origin import Origin
from kbstore.rules.values import check_name
from kbstore.storage import revisions, snapshots
from kbstore.storage.revisions import Revision


class Reading:
    _handle: Handle

    @property
    def name(self) -> str:
        """This is the base's name in its store."""
        return self._handle.head().name

    @property
    def revision(self) -> int:
        """This is the number of the newest revision."""
        return self._handle.head().revision

    def resolve(self, at: At = None) -> Provenance:
        """Say which revision and release `at` means: a number, a label, `live`, or by default the newest."""
        return self._handle.resolve(at)

    def span(self, old: At = None, new: At = None) -> tuple[int, int]:
        """Return two revisions' numbers. `new` is by default the newest, and `old` the one before; 0 is no rules."""
        last = self.resolve(new).revision
        return last - 1 if old is None else 0 if old in (0, "0") else self.resolve(old).revision, last

    def base(self, at: At = None) -> RuleBase:
        """Return the rules and attributes as an immutable value, now or at a revision."""
        return self._handle.base(at)

    def rules(
        self,
        at: At = None,
        *,
        keys: Sequence[str] = (),
        search: str = "",
        owner: str | None = None,
        source: str | None = None,
        tag: str | Iterable[str] | None = None,
    ) -> list[Rule]:
        """Return all the rules, or those with the `keys`, that hold every word of the `search`.

        `owner`, `source` and `tag`, which may be several, ask for rules that have them all.
        """
        rules: Sequence[Rule] = [self.rule(key, at) for key in keys]
        if wanted := checked(owner, source, tag):
            with self._handle.read() as (connection, head):
                found = snapshots.labelled(
                    connection, head.id, resolve(connection, head, at).revision, wanted
                )
            rules = [rule for rule in rules if rule in found] if keys else found
        elif not keys:
            rules = self.base(at).rules
        words = search.casefold().split()
        return [rule for rule in rules if all(word in str(rule).casefold() for word in words)]

    def rule(self, key: str, at: At = None) -> Rule:
        """Return the rule with this key, now or at a revision, or raise `NotFoundError`."""
        with self._handle.read() as (connection, head):
            return self._handle.rule(
                connection, head._replace(revision=resolve(connection, head, at).revision), key
            )

    def engine(self, at: At = None) -> Engine:
        """Return an immutable snapshot that needs no database. Calling this again after an edit is cheap."""
        return self._handle.engine(at)

    def export(
        self, path: FilePath, *, format: str | None = None, at: At = None, into: FilePath | None = None
    ) -> tuple[str, ...]:
        """Write the rules in the format of the extension, and return notes on what that format does not keep.

        With `into`, write that DMN file with the base's edits, and with all else in it as it is.
        """
        self._handle.refuse_own_file(path)
        name, revision, _ = self.resolve(at)
        base = self.base(revision)
        origin = Origin(name, revision, stamp(base))
        history = map(self.base, range(1, self.revision + 1))
        return formats.write(
            replace(base, name=name, origin=origin), path, format=format, into=into, history=history
        )

    def log(self, limit: int | None = None, *, offset: int = 0, key: str | None = None) -> list[Revision]:
        """List the revisions, newest first; with a key, only those that touched that rule."""
        if min(limit or 0, offset) < 0:
            raise InputError("a limit or offset cannot be negative")
        with self._handle.read() as (connection, head):
            found = revisions.log(connection, head.id, limit, offset, key and check_name(key, "key"))
        if key and not found and not offset and limit != 0:
            raise not_found("rule", key, self.base().by_key)
        return found

    def diff(self, old: At = None, new: At = None) -> Difference:
        """Compare two revisions. `new` is by default the newest, and `old` the one before `new`."""
        old, new = self.span(old, new)
        before = self.base(old) if old else RuleBase.of(())
        return difference(before, self.base(new))
