import pytest

import kbstore

RULES = [f"{key}: IF x = {key} THEN y = {key}" for key in "abcd"]


@pytest.fixture
def letters(store):
    return store.create("letters", kbstore.parse_base("\n".join(RULES)))


def test_one_revision_is_taken_back_and_later_ones_stay(letters):
    with letters.edit() as edit:
        edit.remove("a")
        edit.remove("c")
        edit.replace("b", "IF x = b THEN y = other")
        edit.add("e: IF x = e THEN y = e")
        edit.declare("y MANY")
    later = letters.add("f: IF x = f THEN y = f")
    letters.undo_revision(2)
    assert letters.rules() == [*letters.rules(at=1), later]
    assert letters.base().attributes == letters.base(1).attributes


def test_moved_rules_go_back(letters):
    letters.update(kbstore.parse_base("\n".join(reversed(RULES))))
    letters.remove("b")
    letters.undo_revision(2)
    assert list(letters.base().by_key) == ["a", "c", "d"]


@pytest.mark.parametrize(
    "later",
    [
        lambda kb: kb.replace("a", "IF x = a THEN y = theirs"),
        lambda kb: kb.remove("a"),
        lambda kb: kb.declare('x ASK "Theirs?"'),
    ],
)
def test_a_later_change_to_the_same_thing_refuses_the_undo(letters, later):
    with letters.edit() as edit:
        edit.replace("a", "IF x = a THEN y = mine")
        edit.declare('x ASK "Mine?"')
    later(letters)
    with pytest.raises(kbstore.StaleError, match="since"):
        letters.undo_revision(2)
    assert letters.revision == 3
