import shlex
from pathlib import Path

import pytest

import kbstore
from tests.cli.conftest import SHOP, kbstore_command


def test_files_bases_revisions_and_edits_are_compared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shop.rules").write_text(SHOP)
    Path("new.rules").write_text(SHOP.replace("price = 12", "price = 13"))
    Path("sales.csv").write_text("age,day\n30,weekend\n10,weekend\n")
    assert "The same" in kbstore_command("compare shop.rules shop.rules").out
    out = kbstore_command("compare shop.rules new.rules --records sales.csv", code=1).out
    assert "age >= 18 and day = weekend: price was 12, and is now 13" in out and "1 of 2 records" in out
    kbstore_command("compare shop.rules new.rules --only group")
    assert "second file" in kbstore_command("compare shop.rules", code=2).err
    assert not Path("kbstore.db").exists()

    kbstore_command("import shop.rules")
    with kbstore.open("kbstore.db") as store:
        kb = store.kb("shop")
        with kb.edit() as edit:
            edit.replace("dear", "IF group = adult AND day = weekend THEN price = 13")
            assert [change.after for change in kbstore.compare(kb, edit).changes] == [13]
    kbstore_command("compare shop new.rules")
    for line in "compare shop", "compare shop@1 shop@2", "compare shop.rules shop":
        (change,) = kbstore_command(f"{line} --json", code=1).json["changes"]
        assert (change["before"], change["after"], change["after_rules"]) == (12, 13, ["dear"])


@pytest.mark.parametrize(
    "test", ['{order.kind = "gift"}', '{some item in basket satisfies item.kind = "gift"}']
)
def test_an_example_with_a_nested_fact_can_be_pasted(tmp_path, monkeypatch, test):
    monkeypatch.chdir(tmp_path)
    Path("old.rules").write_text(f"IF {test} THEN wrap = paper")
    Path("new.rules").write_text(f"IF {test} THEN wrap = ribbon")
    out = kbstore_command("compare old.rules new.rules", code=1).out
    facts = shlex.split(out.partition("as in ")[2].splitlines()[0])
    assert "ribbon" in kbstore_command("infer new.rules", *facts).out
