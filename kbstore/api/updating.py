"""This module decides how an edited file becomes the next state of its base."""

import shlex
from contextlib import suppress
from typing import Any

from kbstore import formats
from kbstore.api.edit import fresh_keys, key_taken
from kbstore.api.handle import Handle
from kbstore.errors import InputError, StaleError, refuse_file_options
from kbstore.formats import Format
from kbstore.formats.files import FilePath, naming
from kbstore.rules import Policy, RuleBase, difference, quote
from kbstore.rules.exports import as_edited, stamp
from kbstore.rules.groups import require_groups_kept
from kbstore.rules.merge import Clash, merge
from kbstore.rules.reconcile import become, reconcile
from kbstore.storage import revisions
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection

_IN_MEMORY = Format(lossless=True)
_MOST_CLASHES = 10
_LONGEST_ORDER = 300


class Update:
    """An update applies a file to a base. All that is slow happens here, before `plan` runs under the lock."""

    def __init__(
        self,
        handle: Handle,
        source: FilePath | RuleBase,
        options: dict[str, Any],
        *,
        since: int | None = None,
        prefer_file: bool = False,
        guarded: bool = False,
    ) -> None:
        """If it is `guarded`, a file that cannot be merged is refused where it would evidently undo an edit."""
        self._handle, self._source, self._options = handle, source, options
        self._since, self._prefer_file, self._guarded = since, prefer_file, guarded and since is None
        if isinstance(source, RuleBase):
            refuse_file_options(options)
            read_as = source.origin and source.origin.format
            self._file, self._format = source, formats.FORMATS[read_as] if read_as else _IN_MEMORY
        else:
            self._file, self._format = formats.read_with_format(source, **options)
        self.merged_from: int | None = None
        """Once it is planned, the file's revision, if the base had moved on from that."""
        self._start = self._find_start()
        if self._start:
            self._origin = handle.base(self._start)
            self._exported = self._format.carried(self._origin)
            if self._format.tabular and not isinstance(source, RuleBase):
                _require_sheets_read(self._exported, self._file, source, options)

    def _find_start(self) -> int | None:
        """Find the revision of this base that the file is an edit of, if it says so."""
        origin, head = self._file.origin, self._handle.head()
        if origin is None:
            return None
        if self._since is not None:
            return self._since
        # A base that was imported from the export has the export's content as its first revision.
        candidates = (number for number in dict.fromkeys((origin.revision, 1)) if number <= head.revision)
        return next((n for n in candidates if stamp(self._handle.base(n)) == origin.stamp), None)

    def plan(self, connection: Connection, head: Head, old: RuleBase) -> RuleBase:
        if self._since is not None and self._since != head.revision:
            raise StaleError(
                f"the base has moved on from revision {self._since} to {head.revision}; export it again"
            )
        if self._format.tabular and not isinstance(self._source, RuleBase):
            with naming(self._source):
                _require_same_roles(self._origin if self._start else old, self._file, self._options)
        new = self._merged(connection, head, old) if self._start else self._replaced(connection, head, old)
        require_groups_kept(old.attributes, new.attributes)
        return new

    def _merged(self, connection: Connection, head: Head, old: RuleBase) -> RuleBase:
        file, origin = self._file, self._origin
        keys = fresh_keys(head, file.by_key.keys() - file.generated_keys)
        edited = as_edited(origin, self._exported, file, old, keys)
        if self._start == head.revision:
            new = become(old, edited)
        else:
            self.merged_from = self._start
            try:
                new, clashes = merge(origin, old, edited)
            except InputError as error:
                raise StaleError(
                    f"this file's edits do not fit those made since revision {self._start}: {error.cause}\n"
                    "Export the base again, and make your edits there."
                ) from error
            # Two people who each sort a spreadsheet do not disagree, unless the order decides an answer.
            if not any(a.policy in (Policy.FIRST, Policy.RULE_ORDER) for a in new.attributes.values()):
                clashes = tuple(clash for clash in clashes if clash.what != "order")
            if clashes and not self._prefer_file:
                raise self._refusal(connection, head, clashes)
        _require_free_keys(connection, head, old, new, new.by_key.keys() - origin.by_key.keys())
        return new

    def _refusal(self, connection: Connection, head: Head, clashes: tuple[Clash, ...]) -> StaleError:
        lines = [f"this file clashes with edits made since its export at revision {self._start}"]
        for clash in clashes[:_MOST_CLASHES]:
            texts = [clash.ancestor, clash.ours, clash.theirs]
            if clash.what == "rule":
                [last] = revisions.log(connection, head.id, 1, 0, clash.name)
                verb = "removed" if clash.ours is None else "changed" if clash.ancestor else "added"
                lines.append(f"{last.author} {verb} {quote(clash.name)} in revision {last.number}")
            elif clash.what == "declaration":
                lines.append(f"The declaration of {quote(clash.name)} has changed")
            else:
                lines.append("The order of the rules has changed, and it decides answers")
                texts = [t and t[:_LONGEST_ORDER] + "..." * (len(t) > _LONGEST_ORDER) for t in texts]
            labels = "it was:      ", "it is now:   ", "the file has:"
            lines += [f"  {a} {b or f'(no such {clash.what})'}" for a, b in zip(labels, texts, strict=True)]
        if len(clashes) > _MOST_CLASHES:
            lines.append(f"There are {len(clashes) - _MOST_CLASHES:,} more.")
        lines.append(
            "Nothing was changed. Make the file agree, or give --prefer-file to take its side of each clash."
        )
        return StaleError("\n".join(lines))

    def _replaced(self, connection: Connection, head: Head, old: RuleBase) -> RuleBase:
        """With no revision to compare it with, the file says what the whole base is to be."""
        file = self._file
        if self._guarded and file.origin and file.origin.base == head.name and head.revision > 1:
            raise StaleError(
                f"this file is from revision {file.origin.revision} of another base named {head.name!r}, so its "
                f"edits cannot be merged\nExport this base and edit that, or give --revision {head.revision} to "
                "make the base equal to the file."
            )
        declares_all = self._format.lossless and any(a.is_declared for a in file.attributes.values())
        given = file.by_key.keys() - file.generated_keys
        new = reconcile(old, file, fresh_keys(head, given), declares_all=declares_all)
        _require_free_keys(connection, head, old, new, given)
        if self._guarded:
            _require_others_kept(connection, head, old, new, self._handle.author)
        return new


def _require_free_keys(
    connection: Connection, head: Head, old: RuleBase, new: RuleBase, keys: set[str]
) -> None:
    """The key of a removed rule may come back only with a text that the rule once had."""
    for key, digests in revisions.past_digests(connection, head.id, sorted(keys - old.by_key.keys())).items():
        if new.by_key[key].digest not in digests:
            raise key_taken(key, old)


def _require_others_kept(
    connection: Connection, head: Head, old: RuleBase, new: RuleBase, author: str
) -> None:
    undone = revisions.undone(connection, head.id, difference(old, new))
    if theirs := [(revision.number, key) for key, revision in undone.items() if revision.author != author]:
        number, key = max(theirs)
        now, then = (base.by_key[key].text if key in base.by_key else "(no such rule)" for base in (old, new))
        raise StaleError(
            f"this file would undo what {undone[key].author} did to {quote(key)} in revision {number}\n"
            f"  it is now:    {now}\n  the file has: {then}\n"
            f"Export the base again, or give --revision {head.revision} if that is meant."
        )


def _require_sheets_read(exported: RuleBase, file: RuleBase, path: FilePath, options: dict[str, Any]) -> None:
    """The rules of a sheet that is still in the workbook, but was not read, must not pass for deleted."""
    from kbstore.formats.decision_table.books.naming import TAG

    kept = {tag for rule in exported if rule.key in file.by_key for tag in rule.tags}
    gone = {rule.key: rule.tags for rule in exported if rule.key not in file.by_key}
    for tag in sorted({tag for tags in gone.values() for tag in tags if tag.startswith(TAG)} - kept):
        sheet, keys = tag.removeprefix(TAG), set[str]()
        with suppress(InputError):
            unread = formats.read(path, **options | {"sheet": sheet})
            keys = unread.by_key.keys() - unread.generated_keys
        if not keys.isdisjoint(gone):
            with naming(path):
                raise InputError(
                    f"the sheet {sheet!r} is hidden or left out of --sheet, so its rules would be removed; "
                    "have it read, or delete the sheet if that is meant"
                )


def _require_same_roles(old: RuleBase, table: RuleBase, options: dict[str, Any]) -> None:
    """Without the options of its first import, a table would turn outputs and notes into conditions."""
    tested_before = {condition.attribute for rule in old for condition in rule.conditions}
    tested = [name for name in table.inputs if name not in tested_before]
    if not options.get("outputs") and (demoted := [name for name in tested if name in old.outputs]):
        raise InputError(
            f"the base concludes {demoted[0]!r}, but this table would test it; name the outputs, as in "
            f"--outputs {shlex.quote(','.join(old.outputs))}"
        )
    added = [name for name in tested if name not in old.attributes]
    if added and any(rule.note for rule in old) and not any(rule.note for rule in table):
        raise InputError(
            f"this table would drop every note and test the new column {added[0]!r}; name it with --notes, "
            "or, if that is meant, make the two changes one at a time"
        )
