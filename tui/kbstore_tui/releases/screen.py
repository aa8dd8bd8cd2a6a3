"""This page lists the releases of a base, under the rules that have not been released yet."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from textual.binding import Binding
from textual.content import Content

from kbstore import ChangeReport, KnowledgeBase, Release, Verdict
from kbstore.rules import quote
from kbstore.wording import counted
from kbstore_tui.frame.browser import Browser
from kbstore_tui.frame.forms import Answers, Field, Form
from kbstore_tui.frame.messages import in_our_words
from kbstore_tui.releases.account import differences, readiness
from kbstore_tui.releases.reports import write_report
from kbstore_tui.rule_screens import SHOW_ROW, RulePage
from kbstore_tui.undo import Step
from kbstore_tui.widgets.dialogs import Prompt
from kbstore_tui.widgets.lists import Row
from kbstore_tui.widgets.paragraphs import Paragraph
from kbstore_tui.wording import BAD, GOOD, MUTED, WARNING, one_line, plain, when

_NOTE = Field("message", "Note", "Why, in a few words. It is kept in the log.")
_APPROVALS = {
    "off": "is optional",
    "name": "is needed, from someone with another name",
    "role": "is needed, from another database role too (Postgres)",
}


@dataclass(frozen=True)
class Version:
    """A version is a release, or else the newest rules."""

    revision: int
    release: Release | None
    live: Release | None

    @property
    def span(self) -> tuple[str | int | None, str | int]:
        """It is compared with what is live. The live release is compared with the one before it."""
        this = self.release.label if self.release else self.revision
        return (None if self.live == self.release else self.live.label) if self.live else 0, this


class ReleasesPage(Browser[Version], RulePage):
    PLACE = "Releases"
    HELP = """
        A release gives a revision a name for good. Programs that ask for “live” use the release marked ●, and
        see none of your edits until you release them. Each row is compared with the live release over every
        possible case: ≠ marks the cases that get another answer.

        A failing test, an error that nobody has accepted, or a lack of approval stops a release. Going back
        makes an earlier release live again, and leaves the rules that you are working on as they are.
    """
    LOADING = "Reading the releases"
    BINDINGS = [
        Binding("r", "release", "Release", tooltip="Name the newest rules, and make them live"),
        Binding("b", "make_live", "Go back to this", tooltip="Make this release the live one again"),
        Binding("a", "approve", "Approve", tooltip="Approve this revision, if you wrote none of it"),
        Binding(
            "w", "write", "Write report", tooltip="Write the change report or the review report to a file"
        ),
        Binding("x", "accept_error", "Accept error", tooltip="Let an error stand, with a note on why"),
        Binding("e", "edit", "Edit rule", tooltip="Change the rule that is marked in the details"),
        Binding("p", "set_approval", "Need approval?", tooltip="Choose whether a release needs approval"),
        SHOW_ROW,
    ]

    def __init__(self, kb: KnowledgeBase) -> None:
        super().__init__(kb)
        self._state: object = None
        self._versions: list[Version] = []
        self._approval = "off"
        self._errors: list[str] = []
        """These are the keys of the rules whose errors stop the next release."""

    def load(self) -> Sequence[Version]:
        kb, status = self.kb, self.kb.status()
        state = status, kb.cases.version, kb.releases.log(), len(kb.verdicts())
        if state != self._state:
            releases = kb.releases.list()
            live = next((release for release in releases if release.live), None)
            versions = [Version(release.revision, release, live) for release in releases]
            if all(release.revision != status.revision for release in releases):
                versions.insert(0, Version(status.revision, None, live))
            self._state, self._versions, self._approval, self._errors = (
                state,
                versions,
                kb.releases.approval,
                [],
            )
        return self._versions

    def identify(self, record: Version) -> object:
        return record.release and record.release.label

    def heading(self, records: Sequence[Version]) -> Content:
        releases = counted(sum(each.release is not None for each in records), "release")
        return plain(releases, "bold") + plain(" · approval is needed" * (self._approval != "off"))

    def row(self, record: Version) -> list[Paragraph]:
        release, revision = record.release, plain(f"  revision {record.revision}", MUTED)
        if release is None:
            return [(plain("○ ", WARNING), plain("Not released yet", "bold") + revision)]
        name = plain(one_line(release.label, 40), "bold") + plain(" (live)" * release.live, GOOD)
        who = plain(f" · {one_line(release.author, 20)} · {when(release.time)}", MUTED)
        return [(plain("● " if release.live else "  ", GOOD), name + revision + who)]

    def explain(self, record: Version | None) -> Iterator[Row[str]]:
        if record:
            report = self._report(record, limit=20)
            if record.release is None:
                self._errors = list(dict.fromkeys(key for key, _ in report.errors))
                yield from readiness(report)
            is_live = bool(record.release and record.release.live)
            heading = (
                f"What it changed from {report.old}" if is_live else "What differs from the live release"
            )
            yield from differences(report, heading)

    def _report(self, version: Version, path: str | None = None, limit: int = 100) -> ChangeReport:
        old, new = version.span
        if old is None and all(each.revision >= version.revision for each in self._versions):
            old = 0
        return self.kb.change_report(old, new, path, limit=limit, progress=self.app.jobs.progress)

    def show_rule(self, key: str | None) -> None:
        self.reload()

    @property
    def marked_key(self) -> str | None:
        return self.details.value or next(iter(self._errors), None)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        version = self.rows.value
        release = version and version.release
        applies = {
            "release": version and not release,
            "approve": version and not release,
            "make_live": release and not release.live,
            "write": version,
            "accept_error": not release and self._errors,
        }
        return bool(applies[action]) if action in applies else super().check_action(action, parameters)

    def _fill_in(self, heading: str, intro: str, fields: list[Field], save: Callable[[Answers], str]) -> None:
        self.ask(
            Form(heading, intro, fields, save, heading.split()[0]),
            lambda news: self.app.say(plain(f"✓ {news}", GOOD)),
        )

    def action_release(self) -> None:
        def release(revision: int, answers: Answers) -> str:
            # The revision is the one that the user saw, whatever has been saved since.
            with in_our_words():
                made = self.kb.release(
                    answers["label"], answers["message"], at=revision, progress=self.app.jobs.progress
                )
            return f"Released {made.label}, which is now live."

        if self._errors:
            self.app.say(plain("✖ Errors stop a release. First mend (e) or accept (x) each one.", BAD))
        elif version := self.rows.value:
            label = Field("label", "Name", "A name such as 2027-Q1. It can never be changed or used again.")
            intro = "Programs that ask for the live rules get these at once."
            heading = f"Release revision {version.revision}"
            self._fill_in(heading, intro, [label, _NOTE], partial(release, version.revision))

    def action_make_live(self) -> None:
        def make_live(label: str, answers: Answers) -> str:
            return f"{self.kb.releases.make_live(label, answers['message']).label} is live again."

        if self.rows.value and (release := self.rows.value.release):
            intro = "Programs get this release at once. The rules that you are working on stay as they are."
            self._fill_in(f"Switch to {release.label}", intro, [_NOTE], partial(make_live, release.label))

    def action_approve(self) -> None:
        def approve(revision: int, answers: Answers) -> str:
            return f"You approved revision {self.kb.releases.approve(revision, answers['message']).revision}."

        if version := self.rows.value:
            intro = f"You approve it as {self.app.store.author}. A later edit needs an approval of its own."
            heading = f"Approve revision {version.revision}"
            self._fill_in(heading, intro, [_NOTE], partial(approve, version.revision))

    def action_set_approval(self) -> None:
        def require(answers: Answers) -> str:
            self.kb.releases.require_approval(answers["level"], answers["message"])
            return f"Approval {_APPROVALS[answers['level']]}."

        level = Field(
            "level", "Approval", "The approver wrote none of the changes.", self._approval, _APPROVALS
        )
        self._fill_in("Set the need for approval", "", [level, _NOTE], require)

    def action_accept_error(self) -> None:
        def accept(key: str, revision: int, note: str) -> None:
            def done(_: Verdict) -> Content:
                return plain(f"✓ Accepted the error in {quote(key)}.", GOOD)

            def review() -> Verdict:
                return self.kb.review(self.kb.rule(key, revision), "accept", note, check=True)

            if note:
                self.app.undo.do(self, Step(f"the verdict on {quote(key)}"), review, done)
            else:
                self.app.say("An error is accepted only with a note.")

        if (
            key := self.details.value
            if self.details.value in self._errors
            else next(iter(self._errors), None)
        ):
            why = "The error stays in the rules, but no longer stops a release. Why may it stand?"
            self.ask(
                Prompt(f"Accept the error in {quote(key)}", why),
                partial(accept, key, self._versions[0].revision),
            )

    def action_edit(self) -> None:
        self.edit_key(self.marked_key)

    def action_write(self) -> None:
        if (version := self.rows.value) and self.app.status:
            write_report(self, self.app.status.name, partial(self._report, version))
