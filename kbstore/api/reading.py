"""This is the part of a `KnowledgeBase` that reads its rules and their history."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kbstore import formats
from kbstore.api.handle import Handle, revision_in
from kbstore.errors import InputError, not_found
from kbstore.formats.files import FilePath
from kbstore.inference import Engine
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
        return self._handle.head().name

    @property
    def revision(self) -> int:
        return self._handle.head().revision

    def base(self, at: int | None = None) -> RuleBase:
        """Return the rules and attributes as an immutable value, now or at a revision."""
        return self._handle.base(at)

    def rules(
        self,
        at: int | None = None,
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
                found = snapshots.labelled(connection, head.id, revision_in(head, at), wanted)
            rules = [rule for rule in rules if rule in found] if keys else found
        elif not keys:
            rules = self.base(at).rules
        words = search.casefold().split()
        return [rule for rule in rules if all(word in str(rule).casefold() for word in words)]

    def rule(self, key: str, at: int | None = None) -> Rule:
        with self._handle.read() as (connection, head):
            return self._handle.rule(connection, head._replace(revision=revision_in(head, at)), key)

    def engine(self, at: int | None = None) -> Engine:
        """Return an immutable snapshot that needs no database. Calling this again after an edit is cheap."""
        return self._handle.engine(at)

    def export(self, path: FilePath, *, format: str | None = None, at: int | None = None) -> tuple[str, ...]:
        """Write the rules in the format of the extension, and return notes on what that format does not keep."""
        self._handle.refuse_own_file(path)
        head = self._handle.head()
        revision = revision_in(head, at)
        base = self.base(revision)
        origin = Origin(head.name, revision, stamp(base))
        return formats.write(replace(base, name=head.name, origin=origin), path, format=format)

    def log(self, limit: int | None = None, *, offset: int = 0, key: str | None = None) -> list[Revision]:
        """List the revisions, newest first; with a key, only those that touched that rule."""
        if min(limit or 0, offset) < 0:
            raise InputError("a limit or offset cannot be negative")
        with self._handle.read() as (connection, head):
            found = revisions.log(connection, head.id, limit, offset, key and check_name(key, "key"))
        if key and not found and not offset and limit != 0:
            raise not_found("rule", key, self.base().by_key)
        return found

    def diff(self, old: int | None = None, new: int | None = None) -> Difference:
        """Compare two revisions. `new` is by default the newest, and `old` the one before `new`."""
        new = revision_in(self._handle.head(), new)
        old = new - 1 if old is None else old
        before = self.base(old) if old else RuleBase.of(())
        return difference(before, self.base(new))
