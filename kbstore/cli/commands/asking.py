"""These commands run inference sessions, in which the rules ask and each answer is stored."""

from typing import Annotated

import kbstore
from kbstore.cli.options.common import At, Facts, Goal, Limit, Name, Now
from kbstore.cli.options.declaring import flag, option, whole, whole_argument
from kbstore.cli.options.values import facts_of, names, refuse
from kbstore.cli.output.lines import emit, heading, hint, say
from kbstore.cli.output.progress import working
from kbstore.cli.output.tables import table
from kbstore.cli.output.words import Id, local
from kbstore.cli.place import Call
from kbstore.cli.views.answers import show_explanation, show_result
from kbstore.cli.views.dialogue import converse, show_answers


def ask(
    call: Call,
    name: Name,
    facts: Facts = None,
    goal: Goal = None,
    resume: Annotated[int | None, whole("--resume", "Go on with the session of this number.")] = None,
    retract: Annotated[
        list[str] | None,
        option("--retract", "A,B", "With --resume: take back the answers about these attributes."),
    ] = None,
    title: Annotated[str, option("--title", "TEXT", "A name for the session.", show_default=False)] = "",
    at: At = None,
    now: Now = None,
) -> None:
    """Answer a case by being asked for the facts that it needs.

    At the prompt, `?` means "don't know". `:why` says why the question is asked, `:back` takes back an
    answer, `:facts` lists the answers so far, and `:quit` leaves.

    Each answer is stored at once, so a session can be left and resumed. With --json it asks nothing, and
    prints the next question and the result so far.

    Examples:
      kbstore ask demo --goal price_eur --title "Mrs Jansen's parcel"
      kbstore ask demo --resume 1 country=Spain --json
    """
    from kbstore.inference.expressions.plan import moment

    kb, given = call.kb(name), facts_of(facts)
    with working("Reading the rules"):
        if resume is None:
            refuse("needs --resume", retract=retract)
            session = kb.sessions.start(goal, given, title, at=at, now=moment(now))
        else:
            refuse("is for a new session", goal=goal, title=title, at=at, now=now)
            session = kb.sessions.resume(resume)
            if given or retract:
                session.amend(given, names(retract))
    if call.json:
        emit({"session": session.number} | session.provenance._asdict() | session.consultation.to_json())
        return
    newer = "" if session.record.revision == kb.revision else f" (the newest is {kb.revision})"
    say((f"Session {session.number} on {name}, at {session.provenance}{newer}", "bold"))
    try:
        converse(session)
    except EOFError:
        return
    finally:
        say()
        if session.question:
            hint("Your answers are saved. Go on with", call.command("ask", name, "--resume", session.number))
    show_result(result := session.result)
    if result.goal and result.goal[0] in result.values:
        show_explanation(f"How {result.goal[0]} follows", result.how(result.goal[0]))


def sessions(
    call: Call,
    name: Name,
    number: Annotated[
        int | None, whole_argument("[NUMBER]", "Show this session's answers and result.")
    ] = None,
    delete: Annotated[bool, flag("--delete", "Delete that session.")] = False,
    limit: Limit = None,
) -> None:
    """List the stored sessions, or show or delete one.

    A session holds the questions and answers of one `kbstore ask`.

    Examples:
      kbstore ask demo --goal zone country=Spain
      kbstore sessions demo
      kbstore sessions demo 1
    """
    kb = call.kb(name)
    if number is None:
        refuse("needs a session's number", delete=delete)
        _list(call, name, kb.sessions.list()[:limit])
    elif delete:
        kb.sessions.delete(number)
        call.report({"deleted": number}, f"Deleted session {number}")
    elif call.json:
        session = kb.sessions.resume(number)
        emit(vars(session.record) | session.provenance._asdict() | session.consultation.to_json())
    else:
        session = kb.sessions.resume(number)
        _list(call, name, [session.record])
        heading("Answers")
        show_answers(session)
        heading("Result")
        show_result(session.result)


def _list(call: Call, name: str, records: list["kbstore.SessionRecord"]) -> None:
    if call.json:
        emit(records)
    elif records:
        rows = [
            (Id(r.number), local(r.updated), r.author, Id(r.revision), len(r.answers), r.goal, r.title)
            for r in records
        ]
        table(("No", "When", "By", "Rev", "Answers", "Goal", "Title"), rows)
    else:
        hint("There are no sessions yet. Start one", call.command("ask", name))
