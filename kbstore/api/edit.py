"""An edit gathers several changes, which become one revision or none."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple, Self

from kbstore.api.handle import Handle
from kbstore.api.reports import EditReport
from kbstore.cases.judging import Failure
from kbstore.errors import InputError, StaleError
from kbstore.findings.reasons import Fix
from kbstore.progress import Progress, silent
from kbstore.rules import Attribute, Rule, RuleBase, parse_rule, quote
from kbstore.rules.groups import Declaration, with_groups
from kbstore.rules.text.reading import parse_declaration
from kbstore.rules.text.rewriting import Rewrite, parse_rewrite
from kbstore.rules.values import check_name
from kbstore.storage import revisions
from kbstore.storage.bases import Head
from kbstore.storage.database import Connection


class _Move(NamedTuple):
    key: str
    beside: str
    after: bool


class Edit:
    """An edit gathers changes that are saved as one revision, or not at all. `kb.edit` starts one.

    Nothing is written, and no lock is held, until `commit` or the end of the `with` block. Where a method takes a
    key, it also takes the `Rule` that the user saw. The commit is refused if someone has changed that rule since;
    for a bare key, since the revision that the edit started from.
    """

    def __init__(
        self, handle: Handle, start: RuleBase | None, message: str = "", accept: bool = False
    ) -> None:
        self.message: str = message
        """The history shows this beside the revision."""
        self.accept: bool = accept
        """This says whether to save the edit even if it breaks passing tests."""
        self.report: EditReport | None = None
        """What the edit did, once it is committed."""
        self._handle = handle
        self._start = start
        self._added: list[tuple[Rule, str | None]] = []
        self._moved: list[_Move] = []
        self._replaced: dict[str, list[Rule | Rewrite]] = {}
        self._removed: list[str] = []
        self._declared: dict[str, Declaration] = {}
        self._seen: dict[str, Rule] = {}

    def add(self, rule: str | Rule, *, after: str | None = None) -> None:
        """Add a rule at the end of the base, or `after` the rule with that key.

        Without a key of its own, it gets the next number when the edit is committed.
        """
        self._added.append((_parsed(rule), after))

    def move(self, key: str, *, before: str | None = None, after: str | None = None) -> None:
        """Put a rule just before or just after another."""
        beside = before or after
        if not beside or (before and after) or beside == key:
            raise InputError("a rule is moved either before or after one other rule")
        self._moved.append(_Move(key, beside, bool(after)))

    def replace(self, old: str | Rule, new: str | Rule, *, whole: bool = False) -> None:
        """Text keeps the note and figures that it does not mention; `... WITHOUT note, priority` removes them.

        A `Rule`, or text that is `whole`, is all that there is to the new rule.
        """
        change = parse_rewrite(new) if isinstance(new, str) and not whole else _parsed(new)
        rule, key = change.rule if isinstance(change, Rewrite) else change, self._touch(old)
        if isinstance(new, str) and rule.key not in ("", key):
            raise InputError(f"the text has the key {quote(rule.key)}, but it is to replace {quote(key)}")
        self._replaced.setdefault(key, []).append(change)

    def remove(self, rule: str | Rule) -> None:
        """Remove a rule."""
        key = self._touch(rule)
        self._replaced.pop(key, None)
        self._removed.append(key)

    def declare(self, attribute: str | Attribute) -> None:
        """Replace all that is declared about an attribute. The text may leave out the word ATTRIBUTE.

        An output stays in its group unless the text says `GROUP ""`, and its policy becomes the group's.
        """
        declared = parse_declaration(attribute) if isinstance(attribute, str) else Declaration.of(attribute)
        self._declared[declared.attribute.name] = declared

    def fix(self, rule: str | Rule, fix: Fix) -> None:
        """Make the change that a reason suggests for a rule."""
        for line in fix.declaration.split("\n") if fix.declaration else ():
            self.declare(line)
        if fix.remove:
            self.remove(rule)
        elif fix.replacement:
            self.replace(rule, fix.replacement)

    def result(self) -> RuleBase:
        """Return the base as it would be. This raises whatever a commit would, but runs no tests."""
        return self._handle.try_plan(self._applied)[1]

    def preview(self) -> EditReport:
        """Report what a commit would change, the findings that it would open or close, and the tests it would break."""
        return self._handle.commit(self._applied, dry_run=True)

    def broken(self) -> tuple[Failure, ...]:
        """Return the failures of the passing tests that a commit would break. It is quicker than `preview`."""
        return self._handle.would_break(*self._handle.try_plan(self._applied))

    def commit(self, progress: Progress = silent) -> EditReport:
        """Save the changes as one revision, as the end of a `with` block does.

        It raises `InputError` if they do not fit the base, `StaleError` if someone has changed one of the rules,
        and `BrokenTestsError` if they break a passing test, unless the edit is to `accept` that.
        """
        if self.report:
            raise InputError("this edit has already been committed; start another with kb.edit()")
        self.report = self._handle.commit(self._applied, self.message, progress, accept=self.accept)
        return self.report

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if error is None and self.report is None:
            self.commit()

    def _touch(self, rule: str | Rule) -> str:
        key = rule if isinstance(rule, str) else rule.key
        if key in self._removed:
            raise InputError(f"this edit has already removed {quote(key)}")
        if isinstance(rule, Rule):
            self._seen.setdefault(key, rule)
        elif self._start is not None:
            if key not in self._start.by_key:
                with self._handle.read() as (connection, head):
                    self._handle.rule(connection, head, key)  # It tells a removed key from a mistyped one.
            self._seen.setdefault(key, self._start.rule(key))
        return key

    def _applied(self, connection: Connection, head: Head, base: RuleBase) -> RuleBase:
        for key, seen in self._seen.items():
            yours = self._rewritten(seen) if key in self._replaced else None
            require_unchanged(seen, base.by_key.get(key), yours)
        for key in (*self._replaced, *self._removed):
            if key not in base.by_key:
                self._handle.rule(connection, head, key)
        given = [check_name(rule.key, "key") for rule, _ in self._added if rule.key]
        for key in revisions.past_digests(connection, head.id, given):
            raise key_taken(key, base)
        keys = fresh_keys(head, given)
        added = [rule if rule.key else replace(rule, key=next(keys)) for rule, _ in self._added]
        replaced = [self._rewritten(base.by_key[key]) for key in self._replaced]
        new = base.edited(
            [*replaced, *added], self._removed, with_groups(base.attributes, self._declared.values())
        )
        places = zip(added, self._added, strict=True)
        moves = [_Move(rule.key, after, True) for rule, (_, after) in places if after] + self._moved
        return _arranged(new, moves) if moves else new

    def _rewritten(self, rule: Rule) -> Rule:
        for change in self._replaced[rule.key]:
            rule = change.of(rule) if isinstance(change, Rewrite) else replace(change, key=rule.key)
        return rule


def _arranged(base: RuleBase, moves: Iterable[_Move]) -> RuleBase:
    keys = list(base.by_key)
    for key, beside, after in moves:
        keys.remove(base.rule(key).key)
        keys.insert(keys.index(base.rule(beside).key) + after, key)
    return base.arranged(keys)


def _parsed(rule: str | Rule) -> Rule:
    return parse_rule(rule) if isinstance(rule, str) else replace(rule, line=None)


def fresh_keys(head: Head, taken: Iterable[str]) -> Iterator[str]:
    avoided = set(taken)
    return (key for number in count(head.next_key) if (key := f"r{number}") not in avoided)


def key_taken(key: str, base: RuleBase) -> InputError:
    whose = "is in use" if key in base.by_key else "belonged to a removed rule, and keys are never used again"
    return InputError(f"the key {quote(key)} {whose}; give another, or none")


def require_unchanged(seen: Rule, now: Rule | None, yours: Rule | None = None) -> None:
    if now != seen:
        lines = [f"someone {'changed' if now else 'removed'} {quote(seen.key)} after you read it"]
        texts = ("you saw:  ", seen), ("it is now:", now), ("you wrote:", yours)
        raise StaleError("\n".join(lines + [f"  {label} {rule.text}" for label, rule in texts if rule]))
