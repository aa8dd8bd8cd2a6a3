import os
from pathlib import Path

import pytest

import kbstore
from kbstore.errors import InputError
from tests.cli.conftest import kbstore_command

CLEAN = "IF a = x THEN b = y\n"
CLASH = CLEAN + "IF a = x THEN b = z\n"
CLUTTER = {
    "README.txt": "Our rules\n\nThey are written like this:\nIF a = x THEN b = y\nAsk us for more.\n",
    "package.json": '{"name": "x", "rules": {"semi": 2}}',
    "schema.json": '{"if": {"type": "string"}, "then": {"minLength": 1}}',
    "pom.xml": "<project><name>x</name></project>",
    "data/sales.csv": "day,sum\nmon,1\nmon,2\n",
    "notes.pdf": "%PDF-1.7",
    ".git/old.rules": "broken",
    "node_modules/x/a.rules": "broken",
    "~$book.xlsx": "lock",
}


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def fill(files):
        for name, text in files.items():
            Path("repo", name).parent.mkdir(parents=True, exist_ok=True)
            Path("repo", name).write_text(text)

    return fill


def test_other_files_do_not_fail_a_check(repository):
    repository(
        {**CLUTTER, "b.txt": CLEAN, "a/fees.csv": "age,fee\n<18,0\n>=18,5\n", "c.csv": "a,out:b\nx,y\n"}
    )
    report = kbstore.check_report("repo")
    assert report.passed and report.rules == 4
    assert [one.source for one in report.files] == ["repo/b.txt", "repo/c.csv", "repo/a/fees.csv"]
    assert [len(one.base) for one in report.files] == [1, 1, 2]
    assert {Path(path).name for path in report.skipped} == {
        *("README.txt", "package.json", "schema.json", "pom.xml", "sales.csv")
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rules", "IF a THEN"),
        ("a.txt", CLEAN + "IF a = THEN b = y"),
        ("a.dmn", "<definitions"),
        ("a.xml", "<PMML><Header>"),
        ("a.json", '{"rules": [{"if": [], "then": ['),
        ("a.csv", "in:a,out:b\n"),
        ("a.xlsx", "PK\x03\x04"),
    ],
)
def test_a_broken_file_is_one_error_and_the_others_are_checked(repository, name, text):
    repository({name: text, "z.rules": CLASH})
    broken, *others = kbstore_command("check repo --json", code=1).json["findings"]
    assert (broken["source"], broken["kind"], broken["severity"]) == (f"repo/{name}", "unreadable", "error")
    assert {(one["source"], one["kind"]) for one in others} == {("repo/z.rules", "conflict")}
    summary = " ".join(kbstore_command("check repo/", code=1).out.split())
    assert "2 rules of 2 files under repo/; 2 files failed; 1 file could not be read" in summary


def test_links_and_pipes_are_safe(repository):
    repository({"a/one.rules": CLEAN})
    Path("repo/a/loop").symlink_to("..")
    Path("repo/a/same.rules").symlink_to("one.rules")
    Path("repo/a/self.rules").symlink_to("self.rules")
    os.mkfifo("repo/pipe.rules")
    found = [(one.source, one.passed) for one in kbstore.check_report("repo").files]
    assert found == [("repo/a/one.rules", True), ("repo/a/self.rules", False)]


def test_options_go_to_the_files_that_take_them(repository):
    repository({"a.rules": CLEAN, "b.csv": "fee,age\n1,young\n2,old\n"})
    assert kbstore.check_report("repo", outputs=["fee"]).files[1].base.outputs == ("fee",)
    assert [one.source for one in kbstore.check_report("repo", format="text").files] == ["repo/a.rules"]


def test_a_folder_without_rules_is_a_mistake(repository):
    repository(CLUTTER)
    assert "there is no rule file under it" in kbstore_command("check repo", code=2).err


@pytest.mark.parametrize(
    ("name", "text", "what"),
    [
        ("a.pdf", "%PDF-1.7", "a PDF document"),
        ("a.rules", "%PDF-1.7", "a PDF document"),
        ("a.docx", "PK\x03\x04 word/document.xml", "a Word document"),
        ("a.drl", 'rule "a" when then end', "a .drl file"),
        ("a.dmn", '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"/>', "a BPMN process"),
        ("pom.xml", CLUTTER["pom.xml"], "XML with the root <project>"),
        ("package.json", CLUTTER["package.json"], "JSON of another kind"),
        ("a", "\0\1\2", "a file with no extension"),
    ],
)
def test_another_format_is_named_beside_those_that_are_read(repository, name, text, what):
    repository({name: text})
    with pytest.raises(InputError, match=f"it is {what}, a format that kbstore does not read") as caught:
        kbstore.read(f"repo/{name}")
    assert "pmml (.pmml .xml)" in str(caught.value) and "clips" not in str(caught.value)
