"""Releases: what they name, what refuses them, who approves them, and what answers say of them."""

import pickle

import pandas as pd
import pytest

import kbstore
from kbstore import InputError, NotFoundError, ReleaseError, StaleError, parse_base
from kbstore.storage.location import Location
from tests.storage.support import sql

RULES = "young: IF age < 30 THEN price = 5\nold: IF age >= 30 THEN price = 10\n"
CLASH = "senior: IF age >= 65 THEN price = 7"
HIDDEN = """
ATTRIBUTE plan POLICY vote
one: IF fever = yes THEN plan = rest WITH support = 1
two: IF cough = yes THEN plan = visit WITH support = 3
three: IF rash = yes THEN plan = rest WITH support = 2
""" + "".join(
    f"IF fever = no AND cough = no AND rash = no AND day = {n} THEN plan = rest\n" for n in range(600)
)
"""Only three rules together tie, and the queue searches only an excerpt of so many rules."""


@pytest.fixture
def kb(store):
    return store.create("shop", parse_base(RULES))


@pytest.fixture
def grace(kb, place):
    with kbstore.open(place, author="Grace") as store:
        yield store.kb("shop")


def reprice(kb, price):
    kb.replace("young", f"IF age < 30 THEN price = {price}")


def price(kb, at=None):
    return kb.engine(at=at).infer({"age": 20})["price"]


def test_live_follows_releases_and_going_back_but_not_edits(kb, grace):
    kb.release("Q1")
    reprice(kb, 6)
    assert (price(grace), price(grace, "live")) == (6, 5)
    kb.release("Q2")
    assert (price(grace, "live"), price(grace, "Q1")) == (6, 5)
    kb.releases.make_live("Q1", "Too soon")
    assert (price(grace), price(grace, "live"), price(grace, "Q2")) == (6, 5, 6)
    assert [(r.label, r.revision, r.live) for r in kb.releases.list()] == [("Q2", 2, False), ("Q1", 1, True)]
    last = kb.releases.log()[0]
    assert (last.action, last.label, last.author, last.message) == ("live", "Q1", "tester", "Too soon")


def test_the_newest_and_the_live_engine_are_both_kept(kb):
    kb.release("Q1")
    for amount in range(6, 11):
        reprice(kb, amount)
    newest, live = kb.engine(), kb.engine("live")
    for revision in range(1, 7):
        kb.engine(revision)
    assert kb.engine() is newest and kb.engine("live") is live


@pytest.mark.parametrize("label", ["Q1", "q1", "live", "LIVE", "2027", "-1", "", " a", "a\nb", "a\0"])
def test_a_label_that_is_taken_or_ambiguous_is_refused(kb, label):
    kb.release("Q1")
    reprice(kb, 6)
    with pytest.raises(InputError):
        kb.release(label)
    assert [(e.label, e.revision) for e in kb.releases.log()] == [("Q1", 1)]


def test_whatever_takes_a_revision_takes_a_label(kb, tmp_path):
    with pytest.raises(NotFoundError, match="no release yet"):
        kb.engine("live")
    kb.release("Q1")
    reprice(kb, 6)
    kb.release("Q2")
    with pytest.raises(NotFoundError, match="did you mean 'Q"):
        kb.base("Q3")
    assert kb.diff("Q1", "live") == kb.diff(1, 2)
    assert kb.rule("young", "Q1") == kb.rules("Q1")[0] == kb.base(1).rules[0]
    kb.export(tmp_path / "old.rules", at="Q1")
    assert kbstore.read(tmp_path / "old.rules").rules == kb.base(1).rules
    found = kb.impact(pd.DataFrame({"age": [20]}), old="Q1", new="live")
    assert (found.old, found.new) == (1, 2)
    assert kb.sessions.start("price", {"age": 20}, at="Q1").result["price"] == 5
    assert kb.test("Q1").passed
    kb.undo_revision("Q2")
    assert price(kb) == 5
    kb.revert("live")
    assert (price(kb), kb.log(1)[0].message) == (6, "Revert to revision 2 (release Q2)")


def test_every_answer_says_which_rules_gave_it(kb, store, tmp_path):
    kb.release("Q1")
    reprice(kb, 6)
    engine, stamp = kb.engine("live"), {"base": "shop", "revision": 1, "release": "Q1"}
    cases = pd.DataFrame({"age": [20, 40]})
    assert engine.infer({"age": 20}, limit=1).to_json().items() >= stamp.items()
    assert engine.infer_many(cases).attrs.items() >= stamp.items()
    assert pickle.loads(pickle.dumps(engine)).infer({}).provenance == ("shop", 1, "Q1")
    assert kb.sessions.start(at="live").result.provenance == ("shop", 1, "Q1")
    assert kb.tree.search().infer({"age": 20}, "pruned").result.provenance == ("shop", 2, None)
    kbstore.answer_cases(engine, cases, tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").iloc[1, -3:].to_dict() == {
        f"kbstore_{k}": v for k, v in stamp.items()
    }
    assert "revision" not in engine.updated(kb.base()).infer({}).to_json()
    store.rename("shop", "store")
    assert kb.engine("live").provenance == ("store", 1, "Q1")


def test_failing_tests_refuse_a_release(kb):
    kb.cases.add(pd.DataFrame({"age": [20], "price": [5]}))
    kb.replace("young", "IF age < 30 THEN price = 6", accept=True)
    with pytest.raises(ReleaseError, match="price should be 5, but is 6"):
        kb.release("Q1")
    assert kb.releases.live is None
    assert kb.release("Q1", at=1).revision == 1


def test_an_error_refuses_a_release_though_the_analysis_lags(kb):
    kb.configure(deferred=True)
    kb.add(CLASH)
    with pytest.raises(ReleaseError, match="senior"):
        kb.release("Q1")
    kb.remove("senior")
    with pytest.raises(ReleaseError, match="senior"):
        kb.release("Q1", at=2)
    assert kb.release("Q1").revision == 3


@pytest.mark.parametrize("side", ["old", "senior"])
def test_accepting_a_conflict_covers_it_and_no_later_one(kb, side):
    kb.add(CLASH)
    kb.review(side, "defer")
    with pytest.raises(ReleaseError):
        kb.release("Q1")
    kb.review(side, "accept")
    kb.release("Q1")
    reprice(kb, 6)
    kb.release("Q2")
    kb.add("middle: IF age IN [40..50] THEN price = 8")
    with pytest.raises(ReleaseError, match="middle"):
        kb.release("Q3")


def test_a_conflict_that_only_the_search_finds_refuses_until_it_is_accepted(store):
    kb = store.create("care", parse_base(HIDDEN))
    assert not kb.queue(severity="error")
    (carrier,) = [item.rule.key for item in kb.check() if item.severity == "error"]
    with pytest.raises(ReleaseError, match="tied"):
        kb.release("Q1")
    kb.review(carrier, "accept", check=True)
    assert kb.release("Q1").live


def test_what_changes_during_the_check_is_not_released_unchecked(kb, grace):
    def once(change):
        waiting = [change]
        return lambda *_: waiting and waiting.pop()()

    kb.cases.add(pd.DataFrame({"age": [20], "price": [5]}))
    with pytest.raises(StaleError, match="moved on"):
        kb.release("Q1", progress=once(lambda: grace.add(CLASH)))
    kb.remove("senior")
    with pytest.raises(ReleaseError, match="should be 99"):
        kb.release("Q1", progress=once(lambda: grace.cases.add(pd.DataFrame({"age": [40], "price": [99]}))))
    assert kb.releases.log() == []


def test_an_approval_is_of_one_revision_by_someone_who_did_not_write_it(kb, grace):
    kb.releases.require_approval()
    with pytest.raises(ReleaseError, match="other than tester"):
        kb.release("Q1")
    with pytest.raises(ReleaseError, match="tester wrote revision 1"):
        kb.releases.approve(1)
    grace.releases.approve(1)
    reprice(kb, 6)
    with pytest.raises(ReleaseError, match="needs approval"):
        kb.release("Q1")
    assert [approval.author for approval in kb.release("Q1", at=1).approvals] == ["Grace"]
    reprice(grace, 7)
    for author in kb, grace:
        with pytest.raises(ReleaseError, match="cannot approve"):
            author.releases.approve(3)
    grace.releases.approve(2)
    kb.release("Q2", at=2)
    kb.releases.approve(3)
    grace.release("Q3")
    kb.releases.require_approval("off", "Grace has left")
    assert [(e.approval, e.author) for e in kb.releases.log() if e.approval] == [
        ("off", "tester"),
        ("name", "tester"),
    ]


def test_roles_are_recorded_and_can_be_required_on_postgres(kb, grace, place):
    if not place.startswith("postgres"):
        with pytest.raises(InputError, match="only Postgres"):
            kb.releases.require_approval("role")
        assert kb.log()[0].role is None
        return
    ((role, schema),) = sql(place, "SELECT session_user, current_schema")
    grace.releases.approve(1)
    kb.releases.require_approval("role")
    with pytest.raises(ReleaseError, match="role of their own"):
        kb.release("Q1")
    with pytest.raises(ReleaseError, match=f"the role {role} wrote"):
        grace.releases.approve(1)
    sql(place, f"CREATE ROLE {schema} LOGIN PASSWORD 'second' IN ROLE {role}")
    try:
        url = Location.of(place).url.set(drivername="postgresql", username=schema, password="second")
        with kbstore.open(url.render_as_string(hide_password=False), author="Grace") as second:
            second.kb("shop").releases.approve(1)
    finally:
        sql(place, f"DROP ROLE {schema}")
    release = kb.release("Q1")
    assert (kb.log()[0].role, release.role, release.approvals[-1].role) == (role, role, schema)


def test_releases_go_through_copy_doctor_and_delete(kb, grace, store, place, tmp_path):
    kb.releases.require_approval()
    grace.releases.approve(1)
    kb.release("Q1")
    store.copy(tmp_path / "copy.db")
    with kbstore.open(tmp_path / "copy.db") as copy:
        twin = copy.kb("shop")
        assert (twin.releases.log(), twin.log(), copy.doctor()) == (kb.releases.log(), kb.log(), [])
    sql(place, "DELETE FROM release_log WHERE action = 'require'")
    assert [fault.message for fault in store.doctor()] == ["entries are missing from its log of releases"]
    store.delete("shop", confirm=True)
    assert sql(place, "SELECT * FROM release_log") == sql(place, "SELECT * FROM revision_roles") == []


@pytest.mark.parametrize("policy", ["conflict", "priority", "vote"])
def test_an_accepted_conflict_hides_no_other(store, policy):
    # Only the search follows so long a chain.
    chain = "".join(f"IF s{n} = on THEN s{n + 1} = on\n" for n in range(40))
    rules = f"""ATTRIBUTE plan POLICY {policy}
        a: IF day = 1 AND x = yes THEN plan = rest
        b: IF day = 1 AND y = yes THEN plan = visit
        c: IF day = 2 AND s40 = on THEN plan = rest
        d: IF day = 2 AND z = yes THEN plan = visit
    """
    kb = store.create("care", parse_base(rules + chain))
    kb.review("a", "accept", check=True)
    kb.review("b", "accept", check=True)
    with pytest.raises(ReleaseError, match=r"  [cd]: "):
        kb.release("Q1")
    kb.review("d", "accept", check=True)
    assert kb.release("Q1").live
