import pytest

import kbstore
from kbstore import InputError, NotFoundError, StaleError, parse_base
from kbstore.storage.positions import place as positions
from tests.storage.support import LOANS, duplicate, loans, sql
from tests.support import PUBLISHED, data_file


@pytest.mark.parametrize(("name", "size"), PUBLISHED.items())
def test_published_bases_come_back_unchanged_through_each_format(store, place, tmp_path, name, size):
    original = kbstore.read(data_file(f"papers/{name}.rul"))
    source = data_file(f"papers/{name}.rul")
    for suffix in "rules", "json", "rul":
        store.import_file(source, name=suffix, deferred=True)
        source = tmp_path / f"export.{suffix}"
        with kbstore.open(place) as cold:
            assert cold.kb(suffix).base() == original
            cold.kb(suffix).export(source)
    assert kbstore.read(source) == original
    assert len(original) == size


def test_each_change_is_a_revision_that_can_be_read_later(store, place):
    kb = loans(store)
    first = kb.rules()
    assert kb.add("IF age > 90 THEN offer = none").key == "r7"
    assert str(kb.replace("r4", "IF age < 16 THEN offer = none")) == "r4: IF age < 16 THEN offer = none"
    assert kb.remove("r5") == first[4]
    with kb.edit(message="merge two rules") as edit:
        edit.remove("r3")
        edit.add("IF risk = high THEN offer = none")
    with kbstore.open(place) as cold:
        kb = cold.kb("loans")
        assert [rule.key for rule in kb.rules()] == ["r1", "r2", "r4", "r6", "r7", "r8"]
        assert kb.rules(at=1) == first
        assert [(r.number, r.author, r.message) for r in kb.log(3)] == [
            (5, "tester", "merge two rules"),
            (4, "tester", "Remove r5"),
            (3, "tester", "Edit r4"),
        ]
        assert [r.number for r in kb.log(key="r4")] == [3, 1]
        assert kb.log()[0].time.utcoffset().total_seconds() == 0
        assert kb.diff(2, 3).to_json()["changed"][0]["after"] == "IF age < 16 THEN offer = none"
        assert kb.engine(at=1).infer({"age": 17})["offer"] == "none"
        assert kb.engine().infer({"age": 17}).values == {}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda edit: edit.add("IF age = old THEN offer = none"), "not a number"),
        (lambda edit: edit.add("IF adviser != yes THEN offer = none"), "cycle"),
        (lambda edit: edit.add("r1: IF age = 1 THEN offer = none"), "in use"),
        (lambda edit: edit.replace("r1", "r3: IF age = 1 THEN offer = none"), "has the key r3"),
        (lambda edit: edit.remove("r11"), "did you mean 'r1'"),
        (lambda edit: edit.declare("age SYMBOLIC"), "cannot be compared"),
        (lambda edit: edit.add('IF a = "\ud800" THEN offer = none'), "broken Unicode"),
    ],
)
def test_a_refused_edit_changes_nothing(store, change, cause):
    kb = loans(store)
    with pytest.raises(InputError, match=cause), kb.edit() as edit:
        edit.remove("r2")
        change(edit)
    assert (kb.revision, kb.base()) == (1, parse_base(LOANS))


def test_an_edit_that_changes_nothing_is_no_revision(store):
    kb = loans(store)
    assert kb.replace("r4", "if age<18 then offer=none") == kb.rule("r4")
    assert kb.revert(1).revision is None
    assert kb.revision == 1


def test_a_key_is_never_used_again(store):
    kb = loans(store)
    kb.remove("r6")
    assert kb.add("IF age = 1 THEN offer = none").key == "r7"
    kb.revert(1)
    assert kb.add("IF age = 2 THEN offer = none").key == "r8"
    with pytest.raises(InputError, match="never used again"):
        kb.add("r7: IF age = 3 THEN offer = none")


def test_an_edit_against_an_outdated_rule_is_refused_with_both_texts(store, place):
    kb = loans(store)
    seen, edit = kb.rule("r4"), kb.edit()
    edit.replace("r4", "IF age < 21 THEN offer = none")
    unrelated = kb.edit()
    unrelated.remove("r5")
    with kbstore.open(place) as other:
        other.kb("loans").replace("r4", "IF age < 16 THEN offer = none")
    with pytest.raises(StaleError, match=r"(?s)age < 18.*age < 16.*age < 21"):
        edit.commit()
    with pytest.raises(StaleError):
        kb.remove(seen)
    assert unrelated.commit().revision == 3


def test_update_applies_only_real_differences(store, place, tmp_path):
    kb = loans(store)
    judged = duplicate(kb).rule.key
    kb.review(judged, "accept")
    file = tmp_path / "loans.rules"
    file.write_text(
        "IF age > 99 THEN offer = none\n"
        + LOANS.replace("= standard", "= basic").replace("IF age < 18 THEN offer = none", "")
    )
    planned = kb.update(file, dry_run=True)
    assert kb.revision == 1
    changes = kb.update(file).changes
    assert planned.changes == changes
    assert [rule.key for rule in (*changes.added, *changes.removed, changes.changed[0][1])] == [
        "r7",
        "r4",
        "r2",
    ]
    assert [rule.key for rule in kb.rules()] == ["r7", "r1", "r2", "r3", "r5", "r6"]
    assert sorted(sql(place, "SELECT rule_key FROM rule_versions WHERE since = 2")) == [("r2",), ("r7",)]
    assert kb.item(judged).verdict.verdict == "accept"
    assert kb.update(file).revision is None
    with pytest.raises(StaleError, match="moved on"):
        kb.update(file, since=1)


@pytest.mark.parametrize("suffix", ["rules", "json", "csv", "xlsx"])
def test_an_untouched_export_updates_nothing(store, tmp_path, suffix):
    kb = loans(store)
    kb.declare("offer POLICY first")
    kb.export(tmp_path / f"loans.{suffix}")
    assert kb.update(tmp_path / f"loans.{suffix}").revision is None


def test_bases_can_be_renamed_and_deleted(store, place):
    kb = loans(store)
    kb.review("r1", "defer")
    kb.sessions.start("offer", {"age": 3})
    with pytest.raises(InputError, match="already a base"):
        loans(store)
    store.rename("loans", "credit")
    assert kb.name == "credit"
    with pytest.raises(NotFoundError, match="did you mean 'credit'"):
        store.kb("credti")
    with pytest.raises(InputError, match="confirm"):
        store.delete("credit")
    store.delete("credit", confirm=True)
    assert sql(place, "SELECT count(*) FROM rule_versions") == [(0,)]
    loans(store)
    with pytest.raises(NotFoundError, match="deleted"):
        kb.rules()


def test_plain_sql_can_read_a_base(store, place):
    loans(store).replace("r4", 'IF age < 16 THEN offer = "x\'); DROP TABLE bases; --"')
    query = """SELECT c.text, o.value FROM rule_versions v JOIN conditions c USING (base_id, rule_key, since)
        JOIN conclusions o USING (base_id, rule_key, since) WHERE rule_key = 'r4' ORDER BY since"""
    assert sql(place, query) == [("age < 18", "none"), ("age < 16", "x'); DROP TABLE bases; --")]


def test_positions_keep_all_they_can_and_never_run_out():
    assert positions(["d", "a", "new", "b"], {"a": 1, "b": 2, "d": 4}) == {"d": 0, "a": 1, "new": 1.5, "b": 2}
    keys, placed = ["a", "z"], {"a": 1.0, "z": 2.0}
    for number in range(100):
        keys.insert(1, str(number))
        placed = positions(keys, placed)
        assert sorted(placed, key=placed.get) == keys
        assert len(set(placed.values())) == len(keys)


def test_a_removed_key_is_not_taken_for_a_mistyped_one(store):
    kb = loans(store)
    kb.remove("r2")
    for use in kb.rule, kb.item, kb.remove, kb.edit().remove:
        with pytest.raises(NotFoundError, match="tester removed it in revision 2"):
            use("r2")
    with pytest.raises(NotFoundError, match=r"no rule 'r7'; did you mean"):
        kb.rule(kb.add("IF age > 90 THEN offer = none").key, at=1)


@pytest.mark.parametrize(
    ("options", "advice"),
    [({"outputs": ["why", "offer"]}, "--outputs why,offer"), ({"notes": ["why"]}, "--notes")],
)
def test_an_update_never_turns_outputs_or_notes_into_conditions(store, tmp_path, options, advice):
    table = tmp_path / "offers.csv"
    table.write_text("age,why,offer\n<18,law,none\n>=18,board,standard\n")
    kb = store.import_file(table, **options)
    with pytest.raises(InputError, match=advice):
        kb.update(table)
    assert kb.update(table, **options).revision is None


def test_a_table_may_make_an_input_of_a_link_in_a_chain(store, tmp_path):
    kb, table = loans(store), tmp_path / "advisers.csv"
    table.write_text("in:offer,out:adviser\npremium,yes\n")
    kb.update(table)
    assert [rule.key for rule in kb.rules()] == ["r6"]


def test_a_dry_run_foresees_the_findings(store):
    kb = loans(store)
    kb.remove("r5")
    foreseen = kb.update(parse_base(LOANS), dry_run=True), kb.revert(1, dry_run=True)
    assert kb.revision == 2
    for report in foreseen:
        assert [reason.kind for _, reason in report.opened].count("duplicate") == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda kb: kb.replace("r4", "IF age < 16 THEN offer = none"),
        lambda kb: kb.remove("r5"),
        lambda kb: kb.add("IF age > 90 THEN offer = none"),
    ],
)
def test_an_old_file_without_an_origin_does_not_undo_a_colleagues_edit(store, place, tmp_path, change):
    kb, file = loans(store), tmp_path / "loans.rules"
    kbstore.write(kb.base(), file)
    with kbstore.open(place, author="colleague") as other:
        change(other.kb("loans"))
        with pytest.raises(StaleError, match=r"(?s)undo what colleague did.*--revision 2"):
            kb.update(file)
        assert kb.update(file, dry_run=True).changes
        assert kb.revision == 2
        other.kb("loans").update(file)
    assert kb.rules() == kb.rules(at=1)
