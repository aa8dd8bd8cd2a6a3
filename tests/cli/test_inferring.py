"""`infer` takes its rules from a file, or from any revision of a base."""

import kbstore


def test_a_file_of_rules_answers_with_no_store(cli, folder):
    assert "price = 5" in cli("infer shop.rules age=7").out
    (folder / "cases.csv").write_text("age,day\n30,weekend\n")
    assert "adult,decided,12" in cli("infer shop.rules --cases cases.csv").out
    (folder / "table.csv").write_text("fare,zone\n3,north\n")
    assert "fare = 3" in cli("infer table.csv zone=north --outputs fare").out
    for option in "--at 1", "--strategy guided":
        assert "is for a stored base" in cli(f"infer shop.rules age=7 {option}", code=2).err
    assert "See what there is" not in cli("infer shop.rules aeg=7", code=2).err
    assert not (folder / "kbstore.db").exists()


def test_a_fact_outside_its_range_is_answered_with_a_warning(cli):
    ran = cli("infer shop.rules age=300")
    assert "group = adult" in ran.out and "300 is outside the range [0..120] of age" in ran.err


def test_newest_names_the_last_revision_unless_a_release_has_that_label(cli):
    with kbstore.open("kbstore.db") as store:
        kb = store.create("shop", kbstore.read("shop.rules"))
        kb.replace("half", "IF group = child THEN price = 6")
        assert "price = 6" in cli("infer shop age=7 --at newest").out
        assert kb.impact(old=1, new="newest").new == 2
        kb.release("newest", at=1)
        assert kb.engine("newest").infer({"age": 7})["price"] == 5
