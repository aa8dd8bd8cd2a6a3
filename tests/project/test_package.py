import ast
import subprocess
import sys
from importlib import import_module
from importlib.resources import files

import pytest

import kbstore


@pytest.mark.parametrize("package", ["kbstore", "kbstore.formats", "kbstore.inference"])
def test_the_lazy_names_and_their_stub_agree(package):
    stub, module = ast.parse((files(package) / "__init__.pyi").read_text()), import_module(package)
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    homes = {name.name: node.module for node in imports for name in node.names}
    assert sorted(homes) == module.__all__
    assert all(getattr(module, name) is getattr(import_module(home), name) for name, home in homes.items())


def loaded_by(code, *arguments):
    script = f"import sys, kbstore\n{code}\nprint(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_an_edit_and_the_queue_load_no_library_that_they_do_not_need(tmp_path):
    path = str(tmp_path / "store.db")
    with kbstore.open(path) as store:
        store.create(
            "b", kbstore.parse_base("".join(f"IF a = v{n} AND b = w THEN c = x\n" for n in range(40)))
        )
    loaded = loaded_by('kb = kbstore.open(sys.argv[1]).kb("b"); kb.remove("r1"); kb.queue()', path)
    assert "sqlalchemy" in loaded
    assert not loaded & {"alembic", "pandas", "scipy", "sklearn", "textual", "openpyxl"}
    reading = loaded_by('kb = kbstore.open(sys.argv[1]).kb("b"); kb.engine(); kb.queue()', path)
    assert "kbstore.findings.ranking" in loaded - reading


THROUGH_THE_API = """
base = kbstore.read(sys.argv[2])
kb = kbstore.open(sys.argv[1]).create("b", base)
kb.remove("r1")
assert kb.queue() and kb.queue(kind="lof") == [] and kbstore.check(base) and kb.tree.clusters()
"""
THROUGH_COMMANDS = """
from kbstore.cli import running

def run(*words):
    return running.run(["--db", sys.argv[1], *words])

assert run("import", sys.argv[2]) == run("remove", "b", "r1") == run("queue", "b") == 0
assert run("check", sys.argv[2]) == 1
"""


@pytest.mark.parametrize("code", [THROUGH_THE_API, THROUGH_COMMANDS], ids=["api", "commands"])
def test_the_default_path_loads_no_published_method(code, tmp_path):
    file = tmp_path / "b.rules"
    file.write_text("".join(f"IF a = v{n % 38} AND b = w THEN c = x{n % 3}\n" for n in range(40)))
    loaded = loaded_by(code, str(tmp_path / "store.db"), str(file))
    assert "kbstore.clusters.growing" in loaded
    assert not [name for name in loaded if name.startswith("kbstore.analysis")]


NEVER = {
    "alembic",
    "pandas",
    "scipy",
    "pydantic",
    "rich.console",
    "sqlalchemy.dialects.postgresql",
    "kbstore.feel",
}
NEVER |= {"chardet", "kbstore.formats.streams", "kbstore.formats.dmn", "kbstore.cli.commands.study"}


@pytest.mark.parametrize(
    ("words", "unneeded"),
    [
        (["check", "b.rules"], {"sqlalchemy", "kbstore.clusters"}),
        (["edit", "b", "r1", "IF a = v1 THEN c = x2"], {"kbstore.regions.gaps"}),
        (["queue", "b", "--limit", "3"], {"kbstore.maintenance.maintainer"}),
    ],
    ids=["check", "edit", "queue"],
)
def test_an_everyday_command_loads_only_what_it_needs(words, unneeded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b.rules").write_text("".join(f"IF a = v{n} THEN c = x{n % 3}\n" for n in range(9)))
    with kbstore.open("b.db") as store:
        store.import_file("b.rules")
    code = "from kbstore.cli.running import run\nassert run(['--db', 'b.db', *sys.argv[1:]]) == 0"
    assert not sorted(loaded_by(code, *words) & (NEVER | unneeded))
