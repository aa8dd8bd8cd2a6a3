"""This menu lists the inputs that no rule decides. They belong to the base, so they are not in its queue."""

from textwrap import shorten

from textual.content import Content

from kbstore import Gaps, Hole
from kbstore_tui.rule_screens import RuleScreen
from kbstore_tui.sessions.session import start_session
from kbstore_tui.widgets.dialogs import Menu
from kbstore_tui.wording import WARNING, lines, plain

_LONGEST = 160


def show_gaps(screen: RuleScreen) -> None:
    def offer(found: list[Gaps]) -> None:
        choices = [(_of_hole(hole), (gaps.attribute, hole.example)) for gaps in found for hole in gaps.holes]
        choices += [
            (_of_rest(gaps), (gaps.attribute, gaps.regions[0].example)) for gaps in found if gaps.regions
        ]
        if choices:
            menu = Menu("Gaps: choose one to try a case in it", choices)
            screen.ask(menu, lambda chosen: start_session(screen, *chosen, "A gap"))
        else:
            screen.app.say(plain(found[0].message if found else "The rules leave no gap."))

    screen.app.jobs.read(screen, "Looking for gaps", lambda: screen.kb.gaps(1), offer)


def _of_hole(hole: Hole) -> Content:
    return plain(hole, f"bold {WARNING}")


def _of_rest(gaps: Gaps) -> Content:
    largest = shorten(f"The largest gap: {gaps.regions[0]}", _LONGEST, placeholder=" …")
    return lines([plain(gaps.message, "bold"), plain(largest)])
