"""Findings that another package adds through an entry point are kept up like the others."""

import random
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

import kbstore
from kbstore.findings import FINDINGS
from tests.findings.test_upkeep import chained, dense, play, sparse

NAMES = ["longest", "around", "seldom", "tallest", "last", "brittle"]


def forget_plugins():
    """As a new process would."""
    FINDINGS._loaded.clear()
    for cached in ("_plugins", "versions"):
        vars(FINDINGS).pop(cached, None)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a package out as pip does. With no names, it is removed."""
    about = tmp_path / "trial_checks-1.0.dist-info"
    shutil.copy(Path(__file__).with_name("plugin.py"), tmp_path / "trial_checks.py")

    def install(*names):
        shutil.rmtree(about, ignore_errors=True)
        if names:
            about.mkdir()
            (about / "METADATA").write_text("Metadata-Version: 2.1\nName: trial-checks\nVersion: 1.0\n")
            entries = "".join(f"{name} = trial_checks:{name.title()}\n" for name in names)
            (about / "entry_points.txt").write_text(f"[kbstore.checks]\n{entries}")
        monkeypatch.syspath_prepend(tmp_path)
        forget_plugins()

    yield install
    monkeypatch.undo()
    forget_plugins()


def is_current(kb):
    return kb.status().analysed == kb.status().revision


def base_of(count):
    rng = random.Random(0)
    return kbstore.parse_base("\n".join(sparse(rng) for _ in range(count)))


@pytest.mark.parametrize(("make", "seed"), [(dense, 2), (sparse, 0), (chained, 4)])
def test_a_maintained_queue_equals_a_fresh_one(install, make, seed):
    install(*NAMES)
    play(make, seed, steps=15)


def test_each_edit_from_a_cold_start_leaves_what_a_rebuild_would(install, tmp_path):
    install(*NAMES)
    with kbstore.open(tmp_path / "s.db") as store:
        rule = store.create("b", base_of(40)).rule("r5")
    edits = [
        lambda kb: kb.remove("r40"),
        lambda kb: kb.add("IF a = v1 AND b = v1 AND c = v1 AND d = v1 AND e = v1 AND f = v1 THEN new = p"),
        lambda kb: kb.replace("r5", replace(rule, note="Checked")),
        lambda kb: kb.declare('ATTRIBUTE a ASK "Which?"'),
    ]
    for edit in edits:
        with kbstore.open(tmp_path / "s.db") as store:
            edit(kb := store.kb("b"))
            assert is_current(kb)
            assert store.doctor() == []


def test_installing_and_removing_rebuild_the_stored_analysis(install, tmp_path):
    with kbstore.open(tmp_path / "s.db") as store:
        before = store.create("b", base_of(8)).reason_kinds()
    install("last")
    with kbstore.open(tmp_path / "s.db") as store:
        (item,) = store.kb("b").queue(kind="last")
        (reason,) = (reason for reason in item.reasons if reason.kind == "last")
        assert (item.rule.key, reason.attributes, reason.others) == ("r8", ("out",), ("r1",))
    install()
    with kbstore.open(tmp_path / "s.db") as store:
        assert store.kb("b").reason_kinds() == before


@pytest.mark.parametrize(
    ("note", "cause"), [("raise", "brittle; mend trial_checks, line"), ("text", "self.reason")]
)
def test_a_failing_finding_is_named_and_loses_no_edit(install, tmp_path, caplog, note, cause):
    install("brittle")
    with kbstore.open(tmp_path / "s.db") as store:
        kb = store.create("b", base_of(8))
        kb.add(f"new: IF a = v9 THEN out = p WITH note = {note}")
        assert not is_current(kb)
        assert re.search(f"'brittle' failed.*{cause}", caplog.text) and kb.rule("new").note == note
        with pytest.raises(kbstore.KBStoreError, match="'brittle' failed"):
            kb.check()
        kb.remove("new")
        assert is_current(kb) and store.doctor() == []


def test_a_finding_that_cannot_be_loaded_is_named_and_loses_no_import(install, tmp_path, caplog):
    install("gone")
    with kbstore.open(tmp_path / "s.db") as store:
        assert len(store.create("b", base_of(8)).base()) == 8
    assert "the finding 'gone' cannot be loaded" in caplog.text


def test_the_manuals_finding_works_as_one_new_file(tmp_path):
    package = Path(kbstore.__file__).parent
    page = (package.parent / "docs" / "architecture.md").read_text(encoding="utf-8")
    code = re.search(r"## Adding a finding.*?```python\n(.*?)```", page, re.DOTALL)[1]
    copy = shutil.copytree(package, tmp_path / "kbstore")
    (copy / "findings" / "checks" / "edge_space.py").write_text(code)
    (tmp_path / "a.rules").write_text('IF size = "large " THEN box = crate\nIF size = small THEN box = bag')

    def run(*words):
        command = [sys.executable, "-m", "kbstore", *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout

    assert "has a space at its edge" in run("check", "a.rules")
    assert "edge-space" in run("findings")
