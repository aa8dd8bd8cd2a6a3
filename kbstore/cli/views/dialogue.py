"""This module holds a session at the prompt."""

import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from kbstore.cli.output.lines import flush, heading, is_interactive, say
from kbstore.cli.views.answers import answer_text
from kbstore.errors import InputError
from kbstore.rules.boxes import Typed
from kbstore.wording import listed

if TYPE_CHECKING:
    from kbstore import Session
    from kbstore.inference import Question

_HELP = "Type an answer, or ? if you don't know. Also :why, :back, :facts and :quit."


def converse(session: "Session") -> None:
    """Ask until nothing more can change the answer. It raises EOFError if the user leaves first."""
    if session.question:
        show_answers(session)
        say((_HELP, "dim"))
    while question := session.question:
        _ask(session, question)


def show_answers(session: "Session") -> None:
    for name, value in session.consultation.answers:
        say(f"{name}: not known" if value is None else f"{name} = {answer_text(value)}", indent=2, hang=4)


def _ask(session: "Session", question: "Question") -> None:
    """Ask until the session has moved on, or back."""
    from kbstore.rules.values import spell

    choices = [spell(value) for value in question.choices]
    heading(question.text)
    expected = listed(choices, 30) or question.kind.noun
    span = f" in {question.range.text(question.kind.spell_place)}" if question.range else ""
    remarks = "; several may be given, with commas" * question.many + "; required" * question.required
    say((expected + span + remarks, "dim"), indent=2)
    doubted = None
    while True:
        match text := _line(choices):
            case ":quit" | ":q":
                raise EOFError
            case ":why":
                for line in question.why.splitlines():
                    say(line, indent=2, hang=4)
            case ":facts":
                show_answers(session)
            case ":back" if session.record.answers:
                session.retract(session.record.answers[-1][0])
                return
            case ":back":
                say("There is no answer to take back.", indent=2)
            case _ if not text or (text.startswith(":") and text not in choices):
                say((_HELP, "dim"), indent=2)
            case _:
                value = None if text == "?" else Typed(text)
                if objection := _objection(session, question, value, insisted=text == doubted):
                    say((objection, "yellow"), indent=2)
                    doubted = text
                else:
                    session.answer(question.attribute, value)
                    return


def _objection(session: "Session", question: "Question", value: str | None, *, insisted: bool) -> str | None:
    """A value that the base does not know is legal, but is more often a typing slip."""
    if value is None and question.required and not insisted:
        return (
            "This fact is required, so what depends on it stays undecided. Type ? again to go on without it."
        )
    try:
        strange = session.consultation.answer(question.attribute, value).result.unknown_values
    except InputError as error:
        return str(error)
    if insisted or question.attribute not in strange:
        return None
    doubt = session.result.network.vocabulary[question.attribute].doubt(strange[question.attribute][0])
    return f"{doubt[0].upper()}{doubt[1:]}. Type it again to keep it."


def _line(choices: list[str]) -> str:
    flush()
    if is_interactive():
        _complete_from(choices)
        return input("> ").strip()
    if not (line := sys.stdin.readline() if sys.stdin else ""):
        raise EOFError
    say("> ", line.strip())
    return line.strip()


def _complete_from(choices: list[str]) -> None:
    def complete(start: str, number: int) -> str | None:
        fitting = [c for c in choices if c.isprintable() and c.casefold().startswith(start.casefold())]
        return fitting[number] if number < len(fitting) else None

    with suppress(ImportError):  # Windows has none.
        import readline

        readline.set_completer(complete)
        readline.set_completer_delims(",")
        readline.parse_and_bind("tab: complete")
