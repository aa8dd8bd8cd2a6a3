"""This menu lists the inputs that no rule decides. They belong to the base, so they are not in its queue."""

from textual.content import Content

from kbstore import Gaps
from kbstore_tui.rule_screens import RuleScreen
from kbstore_tui.sessions.session import start_session
from kbstore_tui.widgets.dialogs import Menu
from kbstore_tui.wording import WARNING, counted, lines, plain

_REGIONS = 20


def show_gaps(screen: RuleScreen) -> None:
    def offer(found: list[Gaps]) -> None:
        choices = [
            (_label(gaps, number), (gaps.attribute, region.example))
            for gaps in found
            for number, region in enumerate(gaps.regions)
        ]
        if choices:
            menu = Menu("Gaps: choose one to try a case in it", choices)
            screen.ask(menu, lambda chosen: start_session(screen, *chosen, "A gap"))
        else:
            screen.app.say(plain(found[0].message if found else "The rules leave no gap."))

    screen.app.jobs.read(screen, "Looking for gaps", lambda: screen.kb.gaps(_REGIONS), offer)


def _label(gaps: Gaps, number: int) -> Content:
    region = gaps.regions[number]
    heading = [] if number else [plain(f"{gaps.message}. The largest gaps:", f"bold {WARNING}")]
    size = plain(f"• {counted(region.count, 'combination')}", "bold")
    return lines([*heading, size, plain(region)])
