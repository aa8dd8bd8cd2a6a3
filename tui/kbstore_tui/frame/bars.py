"""These bars stand above and below every screen."""

import time

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Static

from kbstore.wording import counted
from kbstore_tui.widgets.help import explained_keys
from kbstore_tui.wording import MUTED, key_hint, one_line, plain, sentence
from kbstore_tui.workspace import Workspace

PLACES = ("Queue", "Clusters", "Sessions", "History", "Bases", "Table", "Cases", "Releases")
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_NEWS_SECONDS = 10
SLOW_SAVE_SECONDS = 4


def meter(done: int, total: int, cells: int = 12) -> Content:
    full = cells * done // total if total else cells
    return Content.assemble(("█" * full, "$success"), ("░" * (cells - full), "$foreground 35%"))


def _sweep(now: float, cells: int = 12) -> Content:
    """This bar moves while work of unknown length goes on."""
    place = int(now * 6) % cells
    return meter(0, 1, place) + meter(1, 1, 1) + meter(0, 1, cells - place - 1)


class Tab(Static):
    async def on_click(self) -> None:
        await self.run_action(f"screen.go('{self.name}')")


class TopBar(HorizontalGroup):
    def __init__(self, place: str, *, numbered: bool) -> None:
        """The numbers are keys, which a screen that takes figures cannot spare."""
        super().__init__()
        self._numbered = numbered
        self._place = place

    def compose(self) -> ComposeResult:
        for number, place in enumerate(PLACES, start=1):
            label = Content.assemble(
                (f"{number} " if self._numbered else "  ", MUTED),
                (place, "underline" * (place == self._place)),
            )
            yield Tab(label, name=place, classes="current" if place == self._place else "")
        yield BaseSummary()


class LiveLine(Static):
    """This line follows the workspace, and is drawn again only when its text changes."""

    app: Workspace

    def on_mount(self) -> None:
        self.tick()
        self.set_interval(0.1, lambda: self.tick() if self.screen.is_current else None)

    def line(self) -> Content:
        raise NotImplementedError

    def tick(self) -> None:
        line = self.line()
        if line != self.content:
            self.update(line, layout=False)


def _base_summary(app: Workspace) -> Content:
    if (status := app.status) is None:
        return Content.styled("kbstore", "bold")
    size = f" · {counted(status.rules, 'rule')} · revision {status.revision}"
    return Content.assemble(plain(one_line(status.name, 22), "bold"), (size, MUTED))


class BaseSummary(LiveLine):
    def line(self) -> Content:
        return _base_summary(self.app)


class DatabaseWarning(LiveLine):
    """This line says when the database is out of reach, or keeps a save waiting."""

    def tick(self) -> None:
        before = self.content
        super().tick()
        self.display = bool(self.content)
        if self.content != before:
            self.refresh(layout=True)

    def line(self) -> Content:
        jobs = self.app.jobs
        self.set_class(jobs.outage is not None, "lost")
        if jobs.outage:
            return plain("✖ Trying to reach the database. ", "bold") + plain(sentence(jobs.outage))
        if jobs.writes and not jobs.stage and time.monotonic() - jobs.writes[0].started > SLOW_SAVE_SECONDS:
            return plain("▲ Not saved yet. Someone else may be using the database; still trying.")
        return Content()


class Banner(DatabaseWarning):
    """The banner also says when the findings are behind the rules."""

    def line(self) -> Content:
        status = self.app.status
        if outage := super().line():
            return outage
        if status is None or not status.lag or (self.app.jobs.writes and not status.deferred):
            return Content()
        state = (
            f"Findings and clusters are {counted(status.lag, 'revision')} out of date."
            if status.analysed
            else "These rules have not been analysed yet."
        )
        return plain(f"▲ {state} Ctrl+R analyses now.")


class Activity(LiveLine):
    """This line shows the work in progress, or else what was done last, or the base if the tabs leave it no room."""

    def line(self) -> Content:
        jobs, now = self.app.jobs, time.monotonic()
        waited_for = jobs.waited_for
        if not waited_for:
            news, since = self.app.news
            if news and now - since < _NEWS_SECONDS:
                return news
            return _base_summary(self.app) if self.screen.has_class("-narrow") else Content()
        spinner = _SPINNER[int(now * 10) % len(_SPINNER)]
        stage, done, total = jobs.stage or (waited_for[0].label, 0, 0)
        line = Content.assemble((f"{spinner} ", "$text-accent"), plain(f"{stage}…"))
        if len(jobs.writes) > 1:
            line += plain(f" {len(jobs.writes) - 1} more to save", MUTED)
        if jobs.can_be_stopped:
            bar = meter(done, total) if total else _sweep(now)
            line = Content.assemble(key_hint("Esc", "Stop"), "  ", bar, " ", line)
        return line


class KeyBar(Static):
    """This bar shows as many whole keys as fit, and always the one for help.

    Textual's Footer cuts keys in half, and builds a widget for each anew whenever the cursor moves.
    """

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def render(self) -> Content:
        active = {
            each.binding.action: each.binding for each in reversed(self.screen.active_bindings.values())
        }
        shown = [binding for binding in active.values() if binding.show and binding.action != "help"]
        # The focused widget's come first, and then the screen's own before those that it inherits.
        rank = {
            binding.action: number
            for number, binding in enumerate(explained_keys(type(self.screen), self.app))
        }
        line, last = Content(), self._hint(active.get("help") or Binding("f1", "help", "Help"))
        room = self.size.width - last.cell_length
        for hint in map(self._hint, sorted(shown, key=lambda binding: rank.get(binding.action, -1))):
            if line.cell_length + hint.cell_length > room:
                break
            line += hint
        return line.pad_right(max(room - line.cell_length, 0)) + last

    def _hint(self, binding: Binding) -> Content:
        return Content.assemble(" ", key_hint(self.app.get_key_display(binding), binding.description), " ")
