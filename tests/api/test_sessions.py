import pytest

import kbstore
from kbstore import InputError, NotFoundError
from tests.storage.support import loans
from tests.support import data_file


def test_a_session_resumes_and_replays_identically_after_edits(store, place):
    kb = loans(store)
    session = kb.sessions.start("offer", title="Walk-in")
    session.answer("age", "30")
    question = session.question
    assert question.attribute == "risk"
    kb.replace("r2", "IF age >= 18 THEN offer = basic")
    with kbstore.open(place) as cold:
        resumed = cold.kb("loans").sessions.resume(session.number)
        assert (resumed.question, resumed.record.revision) == (question, 1)
        resumed.answer("risk", "medium")
        assert (resumed.result["offer"], resumed.question) == ("standard", None)
    session.retract("age")
    assert [name for name, _ in kb.sessions.list()[0].answers] == ["risk"]


def test_a_refused_answer_is_not_stored(store):
    kb = loans(store)
    session = kb.sessions.start("offer")
    for name, value in ("agee", 3), ("age", "old"):
        with pytest.raises(InputError):
            session.answer(name, value)
    with pytest.raises(InputError):
        session.amend({"risk": "low", "age": "old"})
    assert kb.sessions.resume(session.number).record.answers == ()
    kb.sessions.delete(session.number)
    with pytest.raises(NotFoundError):
        session.answer("age", 3)


def test_impact_on_stored_sessions_before_and_after_an_edit(store, tmp_path):
    kb = loans(store)
    kb.sessions.start("offer", {"age": 30, "risk": "medium"})
    kb.sessions.start("offer", {"age": 12})
    edit = kb.edit()
    edit.replace("r2", "IF age >= 18 AND risk = medium THEN offer = basic")
    foreseen = kb.impact(new=edit.result())
    kbstore.write(edit.result(), tmp_path / "edited.rules")
    assert kb.impact(new=tmp_path / "edited.rules").sessions == foreseen.sessions
    edit.commit()
    assert kb.impact().sessions == foreseen.sessions
    assert [(c.session, c.before.values, c.after.values) for c in foreseen.sessions] == [
        (1, ("standard",), ("basic",))
    ]


def test_dropping_a_condition_from_nurserys_r2_changes_98_cases(store):
    kb = store.import_file(data_file("papers/nursery.rul"), deferred=True)
    cases = kbstore.read_table(
        data_file("records/nursery.data"), header=False, columns=list(kb.base().attributes)
    )
    kb.replace("r2", kb.rule("r2").text.replace(" AND children = more", ""))
    assert kb.impact(cases).changed_cases == 98
