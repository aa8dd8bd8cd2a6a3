"""A forecast says what an unsaved edit would do. It is worked out in the background."""

from collections.abc import Callable, Iterable
from functools import partial

from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Static

from kbstore import Edit, KBStoreError, KnowledgeBase, compare
from kbstore_tui.editor.effects import on_decisions, on_findings, on_tests
from kbstore_tui.widgets.dialogs import Dialog
from kbstore_tui.widgets.paragraphs import Paragraph, Paragraphs, remark, wrap_paragraphs
from kbstore_tui.wording import BAD, MUTED, plain, sentence
from kbstore_tui.workspace import Workspace

TYPING_PAUSE_SECONDS = 0.25
_REGIONS = 10
Draft = Callable[[], Edit]
READ_ON = [
    Binding("pagedown", "read_on(1)", priority=True, tooltip="Read on in what saving would do"),
    Binding("pageup", "read_on(-1)", priority=True),
]


def _decisions(kb: KnowledgeBase, draft: Draft) -> list[Paragraph]:
    old = kb.engine()
    return on_decisions(compare(old, old.updated(draft().result()), limit=_REGIONS))


def _findings(kb: KnowledgeBase, draft: Draft) -> list[Paragraph]:
    status = kb.status()
    if status.deferred and not status.analysed:  # A preview would have to analyse the whole base first.
        return [remark("The findings are not known until the rules have been analysed.")]
    return on_findings(draft().preview())


_PARTS: dict[str, Callable[[KnowledgeBase, Draft], list[Paragraph]]] = {
    "Running the tests": lambda _, draft: on_tests(draft().broken()),
    "Comparing the decisions": _decisions,
    "Looking for findings": _findings,
}


class Forecast(VerticalScroll, can_focus=False):
    """Each part shows as soon as it is known. Whatever is shown next drops the work under way."""

    app: Workspace

    def __init__(self, kb: KnowledgeBase) -> None:
        self._text = Paragraphs()
        super().__init__(self._text)
        self._kb = kb
        self._parts: dict[str, list[Paragraph]] = {}
        self._pause: Timer | None = None

    def show(self, paragraphs: Iterable[Paragraph]) -> None:
        self._stop()
        self._text.show(paragraphs)
        self.scroll_home(animate=False)

    def on_unmount(self) -> None:
        self._stop()

    def _stop(self) -> None:
        for label in _PARTS:
            self.app.jobs.forget(self, label)
        if self._pause:
            self._pause.stop()

    def tell(self, text: str) -> None:
        self.show([remark(text)])

    def refuse(self, error: KBStoreError, advice: str = "") -> None:
        first, *rest = sentence(error).split("\n")
        paragraphs = [(plain("✖ ", BAD), plain(first, BAD) + plain(advice, "bold"))]
        self.show(paragraphs + [(Content("  "), plain(line.strip())) for line in rest])

    def follow(self, draft: Draft, refused: Callable[[KBStoreError], object] | None = None) -> None:
        """Forecasts an edit once the typing pauses."""
        self.tell("Checking…")
        self._pause = self.set_timer(TYPING_PAUSE_SECONDS, partial(self.begin, draft, refused))

    def begin(self, draft: Draft, refused: Callable[[KBStoreError], object] | None = None) -> None:
        self._parts = {label: [remark(f"{label}…")] for label in _PARTS}
        self._show_parts()
        for label, work in _PARTS.items():
            done = partial(self._known, label)
            self.app.jobs.read(self, label, partial(work, self._kb, draft), done, refused or self.refuse)

    def _known(self, label: str, paragraphs: list[Paragraph]) -> None:
        self._parts[label] = paragraphs
        self._show_parts()

    def _show_parts(self) -> None:
        """Where the lists would push a heading out of sight, the later headings also stand at the top."""
        paragraphs = [paragraph for part in self._parts.values() for paragraph in part]
        headings = [paragraph for paragraph in paragraphs if not paragraph[0].plain.startswith(" ")]
        above = paragraphs[: paragraphs.index(headings[-1]) + 1] if headings else []
        if wrap_paragraphs(above, self.size.width - 1).plain.count("\n") >= self.size.height > 0:
            below = plain(" (PgDn)", MUTED)
            paragraphs[:0] = [(sign, heading + below) for sign, heading in headings[1:]]
        self._text.show(paragraphs)

    def read_on(self, direction: int) -> None:
        self.scroll_relative(y=direction * max(self.size.height - 1, 1), animate=False)


class Consequences(Dialog[bool]):
    """This dialog shows what a ready-made edit would do, and asks whether to go ahead."""

    DEFAULT_CSS = (
        "Consequences Forecast { height: 12; max-height: 55vh; margin-top: 1; } #subject { max-height: 5; }"
    )
    BINDINGS = [
        Binding("enter,ctrl+s", "agree"),
        Binding("pagedown,space,down", "read_on(1)"),
        Binding("pageup,up", "read_on(-1)"),
    ]
    HINTS = {"Enter": "Save", "Space": "Read on", "Esc": "Cancel"}

    def __init__(
        self, kb: KnowledgeBase, heading: str, subject: Content, change: Callable[[Edit], object]
    ) -> None:
        self._forecast = Forecast(kb)
        self._draft = partial(drafted, kb, change)
        super().__init__(heading, Static(subject, id="subject"), self._forecast)

    def on_mount(self) -> None:
        self._forecast.begin(self._draft)

    def action_agree(self) -> None:
        self.close(True)

    def action_read_on(self, direction: int) -> None:
        self._forecast.read_on(direction)


def drafted(kb: KnowledgeBase, change: Callable[[Edit], object], accept: bool = False) -> Edit:
    edit = kb.edit(accept=accept)
    change(edit)
    return edit
