import ast
import subprocess
import sys
from importlib.resources import files

import kbstore


def test_the_lazy_names_and_their_stub_agree():
    stub = ast.parse((files("kbstore") / "__init__.pyi").read_text())
    imports = [node for node in stub.body if isinstance(node, ast.ImportFrom)]
    homes = {name.name: node.module.removeprefix("kbstore.") for node in imports for name in node.names}
    assert homes == kbstore._HOMES
    assert all(getattr(kbstore, name) for name in kbstore.__all__)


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
