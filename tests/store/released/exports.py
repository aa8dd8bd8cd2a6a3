"""Saves the exports of the installed release, with the answers that it gives: python PATH/exports.py VERSION

Run it once when a version is released. Never change what it has written for an earlier one.
"""

import json
import sys
import tempfile
from itertools import product
from pathlib import Path

import kbstore

FOLDER = Path(__file__).parent
SUFFIXES = ".rules", ".json", ".csv", ".tsv", ".xlsx", ".dmn"
RULES = """
ATTRIBUTE offer POLICY first
young: IF age < 18 THEN offer = junior AND rate = 0.5 WITH note = "It's \\"safe\\"; 100%"
IF age >= 18 AND age < 65 AND risk IN (low, medium) AND member = true THEN offer = premium AND rate = 1.25
IF age >= 18 AND région != "Île de France" AND risk = high THEN offer = "=on request" AND rate = -2
IF age IN ([18..30), 70) AND risk NOT IN (high, low) THEN offer = 許可 AND rate = 1000000
"""
FACTS = {
    "age": [17.5, 18, 30, 65, 70],
    "risk": ["low", "medium", "high"],
    "member": [True, False],
    "région": ["Île de France", "Bretagne"],
}
LATER_RULES = """
ATTRIBUTE signed DATE REQUIRED
ATTRIBUTE children INTEGER RANGE [0..20]
IF signed >= 2027-01-01 AND {age / 2} > 10 THEN fee = {children * 1.1} WITH owner = Risk, tags = (pricing, uk)
IF signed < 2027-01-01 AND children > 1 OR MISSING THEN fee = 0 WITH source = "Policy 4.2"
"""
LATER_FACTS = {"signed": ["2026-12-31", "2027-01-01"], "children": [1, 3]}
"""What 0.1.0 could not say."""


def contents(base, facts):
    """The rules, and a line of answers for each combination of the facts."""
    engine = kbstore.Engine(base)
    results = (engine.infer(dict(zip(facts, case, strict=True))) for case in product(*facts.values()))
    return {
        "rules": [[rule.key, rule.note] for rule in base],
        "answers": "\n".join(
            " ".join(repr(one.get(name)) for name in sorted(base.outputs)) for one in results
        ),
    }


def main(version):
    rules, facts = (RULES, FACTS) if version == "0.1.0" else (RULES + LATER_RULES, FACTS | LATER_FACTS)
    (folder := FOLDER / version).mkdir()
    expected = {}
    with (
        tempfile.TemporaryDirectory() as scratch,
        kbstore.open(f"{scratch}/store.db", author="fixture") as store,
    ):
        kb = store.create("offers", kbstore.parse_base(rules))
        for path in (folder / f"offers{suffix}" for suffix in SUFFIXES):
            kb.export(path)
            expected[path.name] = contents(kbstore.read(path), facts)
    text = json.dumps({"facts": facts, "files": expected}, ensure_ascii=False, indent=1)
    (folder / "expected.json").write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
