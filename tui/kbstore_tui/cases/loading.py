"""These dialogs add the cases of a file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from kbstore import KnowledgeBase
from kbstore.wording import counted
from kbstore_tui.frame.files import FileDialog
from kbstore_tui.frame.forms import Answers, Field, Form
from kbstore_tui.frame.messages import in_our_words
from kbstore_tui.rule_screens import RuleScreen

_FIELDS = [
    Field(
        "kind",
        "They are",
        "An edit that breaks a test is refused. Records are only evidence, and may be noisy.",
        "test",
        {"test": "tests: the answers are certain", "record": "records: what happened in practice"},
    ),
    Field(
        "replace",
        "Those stored",
        "What becomes of the cases of this kind that are here already.",
        choices={"": "stay", "yes": "are replaced"},
    ),
    Field("ignore", "Ignore", "Columns to leave out, with commas between."),
    Field("as_facts", "As facts", "Concluded attributes whose columns are given facts, and not answers."),
    Field("sheet", "Sheet", "A workbook's sheet, by name or number."),
    Field("dates", "Dates", "The order in dates, if the file does not show it: dmy, mdy or ymd."),
    Field("decimal", "Decimal", "The decimal mark, if the file does not show it: . or ,"),
    Field("encoding", "Encoding", "The encoding of text, such as cp1250."),
]


def load_cases(screen: RuleScreen, done: Callable[[str], object]) -> None:
    def chosen(path: str) -> None:
        screen.ask(Form(f"Load {Path(path).name}", "", _FIELDS, partial(_add, screen.kb, path), "Load"), done)

    wanted = "A table with a row for each case, and a column for each fact and each expected answer."
    screen.ask(FileDialog("Load cases", wanted), chosen)


def _add(kb: KnowledgeBase, path: str, answers: Answers) -> str:
    kind, replace = answers.pop("kind"), bool(answers.pop("replace"))
    columns = {
        name: [each.strip() for each in answers.pop(name).split(",") if each.strip()]
        for name in ("ignore", "as_facts")
    }
    options = {name: value for name, value in (answers | columns).items() if value}
    with in_our_words():
        return f"Added {counted(len(kb.cases.add(path, kind, replace=replace, **options)), kind)}."
