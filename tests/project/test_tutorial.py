"""The tutorial runs as it is written, in an empty folder, and prints what it shows."""

import re

from tests.project.pages import BLOCK, TUTORIAL, shell


def pattern(shown):
    """A line of three dots stands for any lines."""
    return "".join(r"(?:.*\n)+" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())


def test_each_step_prints_what_the_page_shows(tmp_path):
    blocks = BLOCK.findall(TUTORIAL.read_text(encoding="utf-8"))
    assert blocks and [language for language, _ in blocks] == ["sh", "text"] * (len(blocks) // 2)
    for (_, script), (_, shown) in zip(blocks[::2], blocks[1::2], strict=True):
        printed = shell(script, tmp_path).rstrip("\n") + "\n"
        assert re.fullmatch(pattern(shown), printed), f"{script}\nprinted\n{printed}"
