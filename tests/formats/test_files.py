import errno
import os
import subprocess
import sys

import pytest

from kbstore import limits
from kbstore.errors import InputError, LimitError
from kbstore.formats import FORMATS, read, write
from kbstore.formats.files import decode
from kbstore.rules import Policy, parse_base
from kbstore.saving import write_atomically
from tests.formats.reading import parsed, refusal, texts, workbook

RULE = "IF a = x THEN b = y"


def test_the_extension_counts_in_any_case_and_the_file_names_the_base(tmp_path):
    (tmp_path / "Loans.v2.RULES").write_text(f"# A comment\n{RULE}")
    base = read(tmp_path / "Loans.v2.RULES")
    assert (base.name, base.rules[0].line, base.notes) == ("Loans.v2", 2, ("Read as UTF-8.",))


def test_a_format_can_be_named(tmp_path):
    (tmp_path / "base.dat").write_text(RULE)
    assert texts(read(tmp_path / "base.dat", format="TEXT")) == [RULE]


def test_the_longer_extension_wins(tmp_path):
    write(parse_base(RULE), tmp_path / "table.jdm.json")
    assert '"nodes"' in (tmp_path / "table.jdm.json").read_text()


def test_the_policy_option_works_for_any_format(tmp_path):
    (tmp_path / "a.rules").write_text(RULE)
    base = read(tmp_path / "a.rules", policy="Rule order")
    assert base.attributes["b"].policy is Policy.RULE_ORDER
    assert (base.generated_keys, base.notes) == ({"r1"}, ("Read as UTF-8.",))


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.rules", None, {}, "a.rules: it cannot be read: No such file"),
        ("a.rules", "# Nothing\n", {}, "a.rules: it holds no rules"),
        ("a.rul", "", {}, "it holds no rules"),
        ("a.json", '{"rules": []}', {}, "it holds no rules"),
        ("a.csv", "a,b\n", {}, "it holds no rules"),
        ("a.rules", f"{RULE}\nIF a THEN", {}, "a.rules, line 2: expected ="),
        ("a.txt", "a\tb\nx\ty", {}, "give --format csv"),
        ("a.doc", RULE, {}, "it is a .doc file, a format that kbstore does not read. It reads text"),
        ("a.clp", RULE, {}, "the format clips is written, but not read"),
        ("a.rules", RULE, {"format": "yaml"}, "there is no format 'yaml'; choose from text"),
        ("a.rules", RULE, {"output": "b"}, "did you mean 'outputs'"),
        ("a.rules", RULE, {"policy": "last"}, "there is no policy 'last'; choose from conflict"),
        ("a.rules", RULE, {"encoding": "klingon"}, "there is no encoding 'klingon'"),
        ("a.rules", "IF a = é THEN b = y", {"encoding": "ascii"}, "it is not text in the encoding ascii"),
        ("a.rules", f"{RULE}\n\0", {}, "line 2: it holds a NUL character"),
    ],
)
def test_bad_input_gets_the_file_and_the_cause(tmp_path, name, content, options, message):
    if content is not None:
        (tmp_path / name).write_bytes(content.encode())
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("encoding", "named"),
    [("utf-8", "UTF-8"), ("utf-8-sig", "UTF-8"), ("utf-16", "UTF-16"), ("cp1252", "Windows-1252")],
)
def test_the_usual_encodings_are_read_and_named(encoding, named):
    base = parsed("text", "IF a = Isère THEN b = y".encode(encoding))
    assert (texts(base), base.notes) == (
        ["IF a = Isère THEN b = y"],
        (f"Read as {named}, with words such as 'Isère'.",),
    )


def test_utf_8_that_looks_untidy_is_still_utf_8():
    assert texts(parsed("text", 'IF a = ",°好" THEN b = c\n')) == ['IF a = ",°好" THEN b = c']


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1250", "Wrocław Białystok Częstochowa"),
        ("cp1250", "Plzeň Třebíč Děčín Přerov Kroměříž Litoměřice"),
        ("cp1251", "Москва Казань"),
        ("cp932", "東京都 大阪府 さいたま市 札幌市"),
        ("cp949", "서울특별시 부산광역시 대구광역시"),
        ("cp1253", "Αθήνα Πάτρα"),
        ("cp1254", "İstanbul Muğla Eskişehir"),
        ("cp1252", "España Logroño Coruña Málaga"),
        ("utf-8", "£5 Ã© \x1b"),
    ],
)
def test_a_code_page_is_told_from_the_words(encoding, words):
    text = "town;zone\n" + "".join(f"{word};2\n" for word in words.split())
    read = decode(text.encode(encoding))
    assert read.text == text and (encoding[-1] in read.note or "Shift JIS" in read.note)


def test_utf_8_is_found_however_late_its_first_accent_comes():
    text = "town;zone\n" + "other;1\n" * 30_000 + "Łódź;2\n"
    assert decode(text.encode()).text == text


def test_another_encoding_can_be_named():
    base = parsed("text", "IF a = 東京 THEN b = c".encode("shift_jis"), encoding="shift_jis")
    assert texts(base) == ["IF a = 東京 THEN b = c"]
    assert base.notes[0] == "Read as shift_jis, with words such as '東京'."


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "big.rules").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with pytest.raises(LimitError, match="too many bytes in one file"):
        read(tmp_path / "big.rules")


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_write_that_fails_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch, failure, raised):
    def fail(descriptor):
        raise failure

    (tmp_path / "a.rules").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write(parse_base(RULE), tmp_path / "a.rules")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.rules", "old")]


def test_a_refused_export_leaves_the_old_file(tmp_path):
    (tmp_path / "a.rul").write_text("old")
    with pytest.raises(InputError, match="RSES cannot hold rule r1"):
        write(parse_base("IF a != x THEN b = y"), tmp_path / "a.rul")
    assert (tmp_path / "a.rul").read_text() == "old"


def test_a_write_keeps_links_and_permissions(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real)
    write_atomically(link, b"new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


@pytest.mark.parametrize("name", ["absent/a.rules", "."])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(InputError, match="it cannot be written"):
        write_atomically(tmp_path / name, b"")


def test_text_formats_load_no_heavy_library(tmp_path):
    program = f"""
import sys
from kbstore.formats import read, write
from kbstore.rules import parse_base
for name in ("a.rules", "a.rul", "a.json", "a.csv"):
    write(parse_base({RULE!r}), name)
    read(name)
print(sorted({{"numpy", "pandas", "openpyxl", "scipy", "sqlalchemy"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True) == "[]\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("text", "IF a = Ise\u0300re THEN b = y"),
        ("rses", "(a=Ise\u0300re)=>(b=y)"),
        ("csv", "a,b\nIse\u0300re,y"),
        ("xlsx", workbook(["a", "b"], ["Ise\u0300re", "y"])),
    ],
    ids=lambda given: given if len(given) < 5 else "",
)
def test_an_accent_stored_apart_joins_its_letter(name, content):
    assert texts(parsed(name, content)) == ["IF a = Is\u00e8re THEN b = y"]


@pytest.mark.parametrize("name", ["text", "json", "csv", "xlsx"])
def test_an_accent_that_was_escaped_comes_back_apart(name):
    base = parse_base(r'IF "e\u0300" IN ("e\u0300", "\u00e8") THEN b = "\n\u0301"')
    assert len(base.rules[0].conditions[0].values) == 2
    assert parsed(name, FORMATS[name].write(base)) == base


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("text", f"{RULE}\n" * 200 + "IF ("),
        ("rses", "(a=x)=>(b=y)\n" * 200 + "("),
        ("csv", "a,b\n" + "x,y\n" * 200 + '"'),
        ("xlsx", workbook(["a", "b"], *[["x", "y"]] * 200, ["=1+1"])),
    ],
    ids=lambda given: given if len(given) < 5 else "",
)
def test_too_many_rules_are_refused_before_the_last_is_read(name, content, monkeypatch):
    monkeypatch.setattr(limits, "RULES", 50)
    assert refusal(name, content) == "too many rules in one base: the limit is 50"


def test_an_option_that_cannot_apply_is_refused(tmp_path):
    (tmp_path / "a.rules").write_text(RULE)
    with pytest.raises(InputError, match="--header-row does not apply to the format text"):
        read(tmp_path / "a.rules", header_row=2)
    assert "--sheet is for workbooks" in refusal("csv", "a,b\nx,y", sheet="2")
