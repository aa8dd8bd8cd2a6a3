"""The reference is what the code gives today, and leaves nothing public out."""

import kbstore
from docs import generate
from docs.generate import api
from docs.generate.public_names import SECTIONS

ENTRIES = {path: members.split() for entries in SECTIONS.values() for path, members in entries.items()}


def test_the_reference_is_current():
    made = dict(generate.pages())
    assert set(made) == set(generate.FOLDER.glob("*.md"))
    stale = [path.name for path, text in made.items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run `make reference`"


def test_every_public_name_is_listed():
    assert [name for name in kbstore.__all__ if f"kbstore.{name}" not in ENTRIES] == []


def test_everything_listed_says_what_it_is():
    silent, untyped = [], []
    for path, names in ENTRIES.items():
        found = api.definition(path)
        members = [found.all_members[name] for name in names if name not in api.UNDESCRIBED]
        silent += [one.path for one in [found, *members] if not one.docstring]
        untyped += [one.path for one in members if not api.type_of(one)]
    assert (silent, untyped) == ([], [])
