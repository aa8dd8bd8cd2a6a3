"""The bundled example is what docs/demo.md says it is."""

import re
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import kbstore
from kbstore import example, parse_rule
from tests.findings.support import assess, reasons

PAGE = Path(__file__).parents[2] / "docs" / "demo.md"
ANSWERS = ["service", "price_eur", "days", "packaging", "cover"]
SLIPS = {  # The kind of reason, and the repair, where the rule stays.
    "price-europe-express-medium": ("spelling", ("expres ", "express ")),
    "days-europe-standard": ("spelling", ("Europe", "europe")),
    "size-20kg-long": ("conflict", ("1200", "120")),
    "hazardous-neighbour-normal": ("failing-cases", ("express", "economy")),
    "pack-glassware-large": ("duplicate", None),
    "price-spring-offer": ("conflict", None),
    "cover-member-dear": ("unsatisfiable", ("> 500 AND value_eur <= 250", "> 250 AND value_eur <= 500")),
}
BASE = kbstore.read(example.RULES)


def repaired(keys=SLIPS):
    mended = [parse_rule(str(BASE.rule(key)).replace(*SLIPS[key][1])) for key in keys if SLIPS[key][1]]
    return BASE.edited(mended, remove=[key for key in keys if not SLIPS[key][1]])


def wrong_parcels(base):
    engine, wrong = kbstore.Engine(base), []
    for case in pd.read_csv(example.CASES).to_dict("records"):
        result = engine.infer({name: case[name] for name in base.inputs})
        expected = {name: (case[name],) for name in ANSWERS if pd.notna(case[name])}
        if {name: result.values[name] for name in ANSWERS if name in result.values} != expected:
            wrong.append(case["parcel"])
    return wrong


@pytest.fixture(scope="module")
def queues(tmp_path_factory):
    with kbstore.open(tmp_path_factory.mktemp("demo") / "store.db") as store:
        bases = {"before": kbstore.load_demo(store), "after": store.create("after", repaired())}
        return {name: {item.rule.key: item for item in kb.queue()} for name, kb in bases.items()}


def test_it_is_chained_and_can_ask_for_every_input():
    assert 140 <= len(BASE) <= 170
    assert BASE.is_chained
    assert all(BASE.attributes[name].question for name in BASE.inputs)


def test_the_page_lists_the_slips():
    listed = re.findall(r"^\| `([\w-]+)` \|", PAGE.read_text(encoding="utf-8"), re.MULTILINE)
    assert set(listed) == set(SLIPS)


@pytest.mark.parametrize("key", SLIPS)
def test_each_slip_is_in_the_queue_until_it_is_repaired(key, queues):
    kinds = {reason.kind for reason in queues["before"][key].reasons}
    assert SLIPS[key][0] in kinds
    assert key not in queues["after"]


def test_the_rules_alone_give_away_the_wrong_conclusion():
    [(key, reason)] = reasons(assess(BASE), "dissent").items()
    assert key == "hazardous-neighbour-normal" and "economy" in reason.message


def test_the_queue_is_short_and_the_repaired_base_has_no_error(queues):
    assert len(queues["before"]) <= len(BASE) // 8
    assert [key for key, item in queues["after"].items() if item.severity == "error"] == []


def test_the_repaired_base_gives_every_expected_answer():
    assert len(pd.read_csv(example.CASES)) == 60
    assert wrong_parcels(repaired()) == []


@pytest.mark.parametrize("key", [key for key in SLIPS if key != "pack-glassware-large"])
def test_each_slip_but_the_duplicate_spoils_a_case(key):
    assert wrong_parcels(repaired([other for other in SLIPS if other != key]))


def test_the_demo_has_a_sound_release_and_a_draft_whose_failing_test_a_fix_mends(tmp_path):
    with kbstore.open(tmp_path / "store.db") as store:
        kb = kbstore.load_demo(store)
        assert kb.base().rules == BASE.rules and not kb.status().deferred
        assert kb.test("live").passed and wrong_parcels(kb.base("live")) == []
        assert [c.attribute for c in kbstore.compare(kb.base("live"), repaired()).changes] == [
            "surcharge_eur"
        ]
        parcel = {"posted": date(2027, 1, 4), "weight_kg": 6}
        assert [kb.engine(at).infer(parcel)["surcharge_eur"] for at in (None, "live")] == [1.5, 0]

        assert len(kb.test().failed) == 1
        [blamed] = kb.queue(kind="failing-cases")
        assert blamed.rule.key == "hazardous-neighbour-normal"
        kb.fix(blamed)
        assert kb.test().passed
        kb.update(repaired())
        assert kb.release("2027-Q1").live


def test_a_load_that_is_stopped_leaves_no_half_of_a_demo(tmp_path):
    with kbstore.open(tmp_path / "store.db") as store:

        def stop(*stage):
            raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            kbstore.load_demo(store, stop)
        assert store.bases() == []
