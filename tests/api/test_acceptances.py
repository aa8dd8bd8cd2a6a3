import json

import pytest

import kbstore

GENERAL = "wide: IF glass = yes THEN box = crate\n"


def narrow(note):
    return f'narrow: IF glass = yes AND size = large THEN box = crate WITH note = "{note}"\n'


def checked(tmp_path, text, extension=".rules"):
    kbstore.write(kbstore.parse_base(text), path := tmp_path / f"boxes{extension}")
    return kbstore.check_report(path)


@pytest.mark.parametrize("extension", [".rules", ".csv", ".xlsx", ".dmn", ".json"])
def test_every_format_keeps_an_acceptance(tmp_path, extension):
    report = checked(tmp_path, GENERAL + narrow("By Ann. kbstore accept subsumed: the law; 2027"), extension)
    assert report.passed
    assert [(one.reason.kind, one.justification) for one in report.suppressed] == [("subsumed", "the law")]
    result = json.loads(kbstore.ci_report([report], "sarif"))["runs"][0]["results"][0]
    assert result["suppressions"] == [{"kind": "inSource", "status": "accepted", "justification": "the law"}]
    assert "subsumed" not in kbstore.ci_report([report], "github")
    assert "<failure" not in kbstore.ci_report([report], "junit")


@pytest.mark.parametrize(
    ("note", "words"),
    [
        ("kbstore accept subsumed", "no reason"),
        ("kbstore accept subsumed: ; another note", "no reason"),
        ("kbstore accept subsummed: the law", "Did you mean subsumed?"),
        ("kbstore accept duplicate: the law", "no such finding"),
    ],
)
def test_a_faulty_acceptance_is_reported_and_excuses_nothing(tmp_path, note, words):
    said = {one.reason.kind: one.reason.message for one in checked(tmp_path, GENERAL + narrow(note)).findings}
    assert said.keys() == {"acceptance", "subsumed"} and words in said["acceptance"]


def test_no_note_excuses_a_contradiction(tmp_path, store):
    note = 'WITH note = "kbstore accept conflict: known"'
    report = checked(tmp_path, f"IF kg <= 5 THEN by = post {note}\nIF kg >= 5 THEN by = van {note}")
    assert [one.reason.kind for one in report.findings] == ["conflict"] * 2 and not report.suppressed
    kb = store.create("post", report.base)
    assert kb.queue() == [] and not kbstore.check_report(kb, "error").passed


def test_a_stored_queue_follows_the_note(store):
    kb = store.create("boxes", kbstore.parse_base(GENERAL + narrow("plain")))
    assert [item.rule.key for item in kb.queue()] == ["narrow"]
    kb.replace("narrow", narrow("kbstore accept subsumed: the law").removeprefix("narrow: "))
    assert kb.queue() == [] and [item.rule.key for item in kb.queue(status="accept")] == ["narrow"]
    assert kb.status().reviewed == {"accept": 1}
    assert len(kbstore.check_report(kb).suppressed) == 1
    kb.add("IF size = large AND glass = yes THEN box = bag")
    assert kb.item("narrow").status == "open"
