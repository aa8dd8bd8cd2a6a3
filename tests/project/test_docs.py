"""The manual's examples run as they are written, and its links lead somewhere."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import kbstore
from tests.project.pages import BLOCK, ROOT, TUTORIAL, shell
from tests.support import clipspy

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
REFERENCE = sorted((ROOT / "docs" / "reference").glob("*.md"))


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    shell("kbstore demo", folder)
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if page != TUTORIAL], ids=lambda page: page.name)
def test_the_examples_run(page, demo_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(demo_folder, tmp_path / "work"))
    names = {"__name__": "example"}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        match language:
            case "python":
                if "import clips" in code:
                    clipspy()
                exec(compile(code, page.name, "exec"), names)
            case "sh":
                shell(code, Path.cwd())
            case "rules":
                assert kbstore.parse_base(code).attributes
            case "sql":
                with closing(sqlite3.connect("kbstore.db")) as connection:
                    assert connection.execute(code).fetchall()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES + REFERENCE:
        prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            assert not anchor or anchor in anchors(target), (page.name, file, anchor)
    readme = PAGES[0].read_text(encoding="utf-8")
    paths = [page.relative_to(ROOT).as_posix() for page in PAGES[2:] + REFERENCE]
    assert [path for path in paths if f"({path})" not in readme] == []
