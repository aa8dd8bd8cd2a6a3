import subprocess
from pathlib import Path

import pytest

import kbstore
from kbstore.errors import InputError

OLD = ["IF kg <= 5 THEN by = post", "IF kg IN [5..20] THEN by = van", "IF kg > 20 THEN by = lorry"]
MODEL = """<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" name="{0}" namespace="urn:{0}">{1}
</definitions>"""


def git(*words):
    settings = "-c", "user.name=Ann", "-c", "user.email=ann@example.org", "-c", "commit.gpgsign=false"
    subprocess.run(["git", *settings, *words], check=True, capture_output=True)


def write(name, lines):
    Path("rules", name).write_text("\n".join(lines))


def commit():
    git("add", "-A")
    git("commit", "-m", "Change the rules")


def new(source="rules"):
    report = kbstore.check_report(source, since="HEAD")
    return [(Path(one.source).name, one.line, one.reason.kind) for one in report.findings]


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    (tmp_path / "work/rules").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    git("init")
    write("post.rules", OLD)
    commit()


@pytest.mark.parametrize("source", ["rules", "rules/post.rules"])
def test_an_unchanged_file_is_skipped(source):
    assert not kbstore.check_report(source).passed
    report = kbstore.check_report(source, since="HEAD")
    assert report.passed and report.unchanged == ("rules/post.rules",)


def test_moved_and_renumbered_rules_in_a_renamed_file_are_old():
    Path("rules/post.rules").unlink()
    write("mail.rules", ["IF zone = north THEN days = 2", *reversed(OLD)])
    assert new() == new("rules/mail.rules") == []
    assert kbstore.check_report("rules", since="HEAD").old == 2


def test_before_the_first_commit_everything_is_new():
    git("init", "rules")
    assert new() == [("post.rules", 1, "conflict"), ("post.rules", 2, "conflict")]


def test_a_copy_counts_whole():
    write("copy.rules", OLD)
    assert new() == [("copy.rules", 1, "conflict"), ("copy.rules", 2, "conflict")]


def test_a_new_clash_with_an_old_rule_counts_and_its_removal_brings_nothing_new():
    write("post.rules", [*OLD, "IF kg = 3 THEN by = bike"])
    assert ("post.rules", 4, "conflict") in new() and ("post.rules", 2, "conflict") not in new()
    commit()
    write("post.rules", OLD)
    assert new() == []


def test_a_new_clash_counts_where_clashes_are_common():
    crowd = [f"IF a{n} = yes THEN plan = p{n % 3}" for n in range(30)]
    write("crowd.rules", crowd)
    commit()
    write("crowd.rules", crowd[:0:-1])
    assert new() == []
    write("crowd.rules", [*crowd, "IF a1 = yes AND b = yes THEN plan = p0"])
    assert ("crowd.rules", 31, "conflict") in new()


def test_only_a_new_hole_is_reported():
    write("post.rules", ["IF kg < 5 THEN by = post", "IF kg IN (5..20] THEN by = van", OLD[2]])
    commit()
    write("post.rules", ["IF kg < 5 THEN by = post", "IF kg IN (5..20) THEN by = van", OLD[2]])
    (gaps,) = kbstore.check_report("rules", since="HEAD").gaps
    assert [hole.premise for hole in gaps.holes] == ["kg = 20"]


def test_an_import_is_read_as_it_was():
    def library(test):
        rows = "".join(
            f"<rule><inputEntry><text>{cell}</text></inputEntry><outputEntry><text>{n}</text></outputEntry></rule>"
            for n, cell in enumerate(["&gt;= 5", test])
        )
        column = '<input><inputExpression typeRef="number"><text>kg</text></inputExpression></input><output/>'
        table = f'<decision id="fee" name="fee"><decisionTable>{column}{rows}</decisionTable></decision>'
        write("fees.dmn", [MODEL.format("fees", table)])

    main = """<import name="fees" namespace="urn:fees" locationURI="fees.dmn"
        importType="https://www.omg.org/spec/DMN/20191111/MODEL/"/><decision id="total" name="total">
        <informationRequirement><requiredDecision href="urn:fees#fee"/></informationRequirement>
        <literalExpression><text>fees.fee + 1</text></literalExpression></decision>"""
    write("main.dmn", [MODEL.format("main", main)])
    library("&lt; 5")
    commit()
    library("&lt;= 5")
    assert {kind for _, _, kind in new("rules/main.dmn")} == {"conflict"}
    commit()
    write("main.dmn", [MODEL.format("main", main), "<!-- A remark. -->"])
    assert new("rules/main.dmn") == []


@pytest.mark.parametrize(
    ("ref", "words"), [("nope", "no branch, tag or commit"), ("--all", "is none"), ("", "is none")]
)
def test_a_bad_ref(ref, words):
    with pytest.raises(InputError, match=words):
        kbstore.check_report("rules", since=ref)


def test_a_shallow_clone_and_no_repository(tmp_path):
    write("post.rules", OLD[1:])
    commit()
    git("clone", "--depth=1", Path.cwd().as_uri(), "../shallow")
    with pytest.raises(InputError, match="shallow clone"):
        kbstore.check_report("../shallow/rules", since="HEAD~1")
    (tmp_path / "loose.rules").write_text(OLD[0])
    with pytest.raises(InputError, match="in a git repository"):
        kbstore.check_report(tmp_path / "loose.rules", since="HEAD")


def test_a_spelling_across_files_is_found_accepted_and_dated():
    write(
        "teams.rules",
        [f"IF task = {t} THEN team = editors" for t in ("review", "approve", "archive", "publish")],
    )
    commit()
    days = [f"IF job = {job} THEN days = 2" for job in ("review", "approve", "archive", "pubish")]
    write("days.rules", days)
    assert new() == [("days.rules", 4, "spelt-otherwise")]
    files = ["rules/days.rules", "rules/teams.rules"]
    assert [report.passed for report in kbstore.check_files(files)] == [False, True]
    commit()
    write("days.rules", days[::-1])
    assert new() == []
    write("days.rules", [*days[:3], f'{days[3]} WITH note = "kbstore accept spelt-otherwise: their word"'])
    report = kbstore.check_files(files)[0]
    assert report.passed and len(report.suppressed) == 1 and kbstore.check_report(files[0]).passed


@pytest.mark.parametrize("day", [0, 2])
def test_an_old_tie_hides_no_new_one(day):
    def tie(day):
        return [f"IF day = {day} AND {sign} = yes THEN plan = {plan}" for sign, plan in ("xa", "yb")]

    write("care.rules", ["ATTRIBUTE plan POLICY vote", *tie(1)])
    commit()
    write("care.rules", ["ATTRIBUTE plan POLICY vote", *tie(1), "IF day = 5 THEN plan = a"])
    assert new() == []
    write("care.rules", ["ATTRIBUTE plan POLICY vote", *tie(1), *tie(day)])
    ((_, line, kind),) = new()
    assert line > 3 and kind == "conflict"
