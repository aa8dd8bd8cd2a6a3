"""The reference leaves out no function of FEEL, and no limit that the code enforces."""

import re
from pathlib import Path

import kbstore
from docs.generate import functions, limits
from kbstore import feel


def test_every_function_is_listed_once():
    listed = [name.rstrip("*") for names in functions.TOPICS.values() for name in names.split(", ")]
    assert sorted(listed) == list(feel.FUNCTION_NAMES)


def test_every_limit_is_listed():
    listed = {
        name for modules in limits.SECTIONS.values() for names in modules.values() for name in names.split()
    }
    enforced = {name for name in vars(kbstore.limits) if name.isupper()}
    for path in Path(kbstore.__file__).parent.rglob("*.py"):
        enforced |= set(
            re.findall(r"limits\.require\(.*\b(_?[A-Z_]{4,}), f?[\"']", path.read_text(encoding="utf-8"))
        )
    assert "PARTS" in enforced
    assert enforced - listed == set()
