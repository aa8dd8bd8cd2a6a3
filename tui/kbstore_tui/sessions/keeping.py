"""This form saves a session as a test."""

from kbstore import Case, Session
from kbstore_tui.frame.forms import Answers, Field, Form
from kbstore_tui.rule_screens import RuleScreen
from kbstore_tui.wording import GOOD, one_line, plain


def keep_as_test(screen: RuleScreen, session: Session) -> None:
    def save(answers: Answers) -> Case:
        return screen.kb.cases.add_session(session, answers["name"])

    def saved(case: Case) -> None:
        screen.app.say(plain(f"✓ Test {case.number} expects {one_line(case.expected_text)}.", GOOD))

    intro = "The test expects this session's answers. An edit that changes them will be refused."
    name = Field("name", "Name", "What this case is about. It may be left blank.", session.record.title)
    screen.ask(Form("Keep as a test", intro, [name], save), saved)
