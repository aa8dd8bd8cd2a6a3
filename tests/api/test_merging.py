import csv
import json
import re
import shutil

import openpyxl
import pandas as pd
import pytest

import kbstore
from kbstore import InputError, NotFoundError, StaleError, parse_base
from tests.formats.bases import random_base, random_rses_base, saved_by_excel

SHOP = """
ATTRIBUTE desk POLICY first ASK "Which desk?"
tea: IF item = tea THEN desk = north WITH note = "Since May", confidence = 0.5
jam: IF item = jam THEN desk = south WITH note = "Fragile"
oil: IF item = oil THEN desk = east
"""
ENDINGS = [".rules", ".json", ".csv", ".tsv", ".xlsx", ".dmn", ".rul"]


@pytest.fixture
def shop(store):
    return store.create("shop", parse_base(SHOP), deferred=True)


def export(kb, path, old="", new="", **options):
    kb.export(path, **options)
    return edit(path, old, new) if old else path


def edit(path, old, new):
    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        for cell in (cell for row in book.active for cell in row if cell.value == old):
            cell.value = new
        book.save(path)
    else:
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))
    return path


def append(path, line):
    path.write_text(f"{path.read_text()}{line}\n")
    return path


def desks(kb):
    return {rule.key: rule.conclusions[0].value for rule in kb.rules()}


@pytest.mark.parametrize("ending", ENDINGS)
def test_two_copies_that_edit_different_rules_both_stay(shop, tmp_path, ending):
    first = export(shop, tmp_path / f"a{ending}", "north", "upper")
    second = export(shop, tmp_path / f"b{ending}", "south", "lower")
    assert shop.update(first).merged_from is None
    assert [new.key for _, new in shop.update(second, dry_run=True).changes.changed] == ["jam"]
    assert shop.update(second).merged_from == 1
    assert shop.base().rules == parse_base(SHOP.replace("north", "upper").replace("south", "lower")).rules
    assert shop.base().attributes["desk"].question == "Which desk?"
    assert not shop.update(first).changes


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("removed", [False, True])
def test_a_clash_shows_both_texts_and_changes_nothing(shop, tmp_path, ending, removed):
    file = export(shop, tmp_path / f"a{ending}", "north", "upper")
    shop.remove("tea") if removed else shop.replace("tea", "IF item = tea THEN desk = west")
    shop.remove("oil")
    now = "no such rule" if removed else "west"
    for dry_run in (True, False):
        with pytest.raises(StaleError, match=f"(?s)tester .* tea in revision 2.*north.*{now}.*upper"):
            shop.update(file, dry_run=dry_run)
    assert shop.revision == 3
    shop.update(file, prefer_file=True)
    assert desks(shop) == {"tea": "upper", "jam": "south"}


@pytest.mark.parametrize("ending", [".rules", ".json", ".csv", ".dmn", ".rul"])
def test_an_untouched_export_of_any_base_is_no_edit(tmp_path, ending):
    tried = 0
    with kbstore.open(tmp_path / "store.db") as store:
        for seed in range(12):
            base = (random_rses_base if ending == ".rul" else random_base)(seed)
            kb, file = store.create(f"b {seed}", base, deferred=True), tmp_path / f"b{ending}"
            try:
                kb.export(file)
            except InputError:
                continue
            tried += 1
            assert not kb.update(file).changes
            kb.remove(base.rules[0].key)
            with kbstore.open(tmp_path / "store.db") as fresh:
                report = fresh.kb(kb.name).update(file)
            assert (report.merged_from, bool(report.changes)) == (1, False)
    assert tried > 1


def test_the_origin_survives_spreadsheets(shop, tmp_path):
    files = [
        export(shop, tmp_path / name) for name in ("excel.csv", "pandas.csv", "pandas.xlsx", "module.csv")
    ]
    shop.replace("jam", "IF item = jam THEN desk = lower")
    excel, text, book, module = files
    excel.write_bytes(saved_by_excel(excel.read_bytes(), ";"))
    pd.read_csv(text).sort_values("key").iloc[:2].to_csv(text)
    pd.read_excel(book, engine="openpyxl").sort_values("key").iloc[:2].to_excel(book, index=False)
    header, *rows = csv.reader(module.read_text().splitlines())
    with module.open("w", newline="") as out:
        csv.writer(out).writerows([header, *sorted(rows)[:2]])
    assert not shop.update(excel).changes
    for file in files[1:]:
        shop.update(file)
        assert list(desks(shop).items()) == [("jam", "lower"), ("oil", "east")]


def test_new_rules_without_keys_are_added_once(shop, tmp_path):
    first = append(export(shop, tmp_path / "a.rules"), "IF item = rye THEN desk = west")
    second = append(export(shop, tmp_path / "b.rules"), "IF item = oat THEN desk = west")
    for file in (first, second, first, second):
        shop.update(file)
    assert [rule.premise_text for rule in shop.rules()[3:]] == ["item = rye", "item = oat"]
    shop.update(edit(first, "east", "far"))
    assert (len(shop.rules()), desks(shop)["oil"]) == (5, "far")
    with pytest.raises(StaleError, match="added r1"):
        shop.update(edit(first, "west", "other"))
    shop.update(first, prefer_file=True)
    assert list(desks(shop).values()) == ["north", "south", "far", "other", "west"]


def test_one_new_key_in_two_copies(shop, tmp_path):
    a, b, c = (
        append(export(shop, tmp_path / f"{n}.rules"), f"rye: IF item = rye THEN desk = {desk}")
        for n, desk in enumerate(["west", "west", "east"])
    )
    shop.update(a)
    assert not shop.update(b).changes
    with pytest.raises(StaleError, match="added rye"):
        shop.update(c)


@pytest.mark.parametrize("ending", [".rules", ".csv"])
def test_declarations_are_merged(shop, tmp_path, ending):
    shop.declare("desk POLICY first")
    first = export(shop, tmp_path / f"a{ending}", " POLICY first", "")
    second = export(shop, tmp_path / f"b{ending}", "POLICY first", "POLICY unique")
    shop.declare("item MANY")
    shop.update(first)
    assert shop.base().attributes["item"].many
    assert shop.base().attributes["desk"].policy == "conflict"
    with pytest.raises(StaleError, match=r"(?s)declaration of desk.*unique"):
        shop.update(second)


@pytest.mark.parametrize("policy", ["first", "unique"])
def test_two_new_orders_clash_only_where_order_decides(shop, tmp_path, policy):
    shop.declare(f"desk POLICY {policy}")
    file = kbstore.read(export(shop, tmp_path / "a.csv"))
    shop.update(file.arranged(["jam", "tea", "oil"]))
    if policy == "first":
        with pytest.raises(StaleError, match=r"(?s)order.*jam, tea, oil.*oil, jam, tea"):
            shop.update(file.arranged(["oil", "jam", "tea"]))
    else:
        shop.update(file.arranged(["oil", "jam", "tea"]))
        assert list(desks(shop)) == ["oil", "jam", "tea"]


def test_edits_that_do_not_fit_together_are_a_clash(store, tmp_path):
    kb = store.create("sizes", parse_base("IF size = 1 THEN box = a"), deferred=True)
    file = append(export(kb, tmp_path / "a.rules"), "IF size = huge THEN box = b")
    kb.declare("size NUMERIC")
    with pytest.raises(StaleError, match="do not fit"):
        kb.update(file)


def test_an_old_revision_is_merged_or_restored(shop, tmp_path):
    shop.remove("oil")
    file = export(shop, tmp_path / "a.csv", "north", "upper", at=1)
    shop.update(file)
    assert desks(shop) == {"tea": "upper", "jam": "south"}
    with pytest.raises(StaleError, match="moved on"):
        shop.update(file, since=1)
    shop.update(file, since=3)
    assert desks(shop) == {"tea": "upper", "jam": "south", "oil": "east"}


def test_the_origin_outlives_a_rename_a_copy_and_an_import(store, shop, tmp_path):
    shop.remove("oil")
    file = export(shop, tmp_path / "a.rules")
    imported = store.import_file(file, "imported", deferred=True)
    assert imported.base().origin is None
    store.rename("shop", "market")
    store.copy(tmp_path / "copy.db")
    edit(file, "north", "upper")
    with kbstore.open(tmp_path / "copy.db") as copy:
        for kb in (shop, imported, copy.kb("market")):
            kb.replace("jam", "IF item = jam THEN desk = lower")
            kb.update(file)
            assert desks(kb) == {"tea": "upper", "jam": "lower"}


def test_a_namesake_is_not_mistaken_for_the_origin(store, shop, tmp_path):
    store.copy(tmp_path / "copy.db")
    with kbstore.open(tmp_path / "copy.db") as copy:
        copy.kb("shop").replace("jam", "IF item = jam THEN desk = there")
        file = export(copy.kb("shop"), tmp_path / "a.rules")
    shop.replace("jam", "IF item = jam THEN desk = here")
    with pytest.raises(StaleError, match="another base named 'shop'"):
        shop.update(file)
    shop.update(file, since=2)
    assert desks(shop)["jam"] == "there"


def test_a_base_read_from_a_lossy_export_is_merged_but_not_once_converted(shop, tmp_path):
    file = kbstore.read(export(shop, tmp_path / "a.rul", "north", "upper"))
    shop.remove("oil")
    shop.update(file)
    assert [rule.note for rule in shop.rules()] == ["Since May", "Fragile"]
    kbstore.write(file, tmp_path / "a.json")
    assert kbstore.read(tmp_path / "a.json").origin is None


@pytest.mark.parametrize("ending", [".rules", ".json", ".csv", ".dmn", ".rul"])
def test_a_damaged_origin_is_refused(shop, tmp_path, ending):
    file = export(shop, tmp_path / f"a{ending}")
    with pytest.raises(InputError, match="origin is damaged"):
        shop.update(edit(file, kbstore.read(file).origin.stamp, "abc"))


def test_json_has_version_2_only_with_an_origin(shop, tmp_path):
    kbstore.write(shop.base(), tmp_path / "plain.json")
    files = tmp_path / "plain.json", export(shop, tmp_path / "a.json")
    assert [json.loads(file.read_text())["version"] for file in files] == [1, 2]
    assert kbstore.read(files[0]) == kbstore.read(files[1]) == shop.base()


def test_an_update_goes_by_the_format_and_not_the_extension(shop, tmp_path):
    text, table = tmp_path / "rules.csv", tmp_path / "table.txt"
    table.write_text("item,desk,size\ntea,north,new\n")
    with pytest.raises(InputError, match="--outputs desk"):
        shop.update(table, format="csv")
    text.write_text(re.sub("ATTRIBUTE.*", "ATTRIBUTE item MANY", SHOP))
    shop.update(text, format="text")
    assert not shop.base().attributes["desk"].is_declared


def test_content_tells_formats_of_one_extension_apart(shop, tmp_path):
    shutil.copy(export(shop, tmp_path / "a.jdm.json"), tmp_path / "b.json")
    assert '"nodes"' in (tmp_path / "b.json").read_text()
    assert kbstore.read(tmp_path / "b.json").rules == shop.base().rules


@pytest.mark.parametrize(
    ("ending", "kept"),
    [
        ("", ' WITH priority = 2, lift = 3, note = "Old one"'),
        (" WITH priority = 5", ' WITH priority = 5, lift = 3, note = "Old one"'),
        (' WITH note = ""', " WITH priority = 2, lift = 3"),
        (" WITHOUT Note, lift", " WITH priority = 2"),
        (" WITH lift = 1 without priority, support", ' WITH lift = 1, note = "Old one"'),
    ],
)
def test_new_text_keeps_what_it_does_not_mention(shop, ending, kept):
    shop.add('k: IF a = b THEN c = d WITH priority = 2, lift = 3, note = "Old one"')
    assert shop.replace("k", f"IF a = b THEN c = e{ending}").text == f"IF a = b THEN c = e{kept}"


def test_a_whole_text_keeps_nothing_and_a_wrong_part_is_refused(shop):
    with pytest.raises(NotFoundError, match="nite"):
        shop.replace("tea", "IF item = tea THEN desk = west WITHOUT nite")
    with pytest.raises(InputError, match="both"):
        shop.replace("tea", "IF item = tea THEN desk = west WITH note = x WITHOUT note")
    with shop.edit() as draft:
        draft.replace("tea", "IF item = tea THEN desk = west", whole=True)
    assert shop.rule("tea").text == "IF item = tea THEN desk = west"
