"""What is known to be true of rule bases that other people wrote."""

from statistics import mean

import pytest

from kbstore.findings.reasons import Severity
from kbstore.formats import read
from tests.findings.faults import plant
from tests.findings.support import assess, queue, ranked, reasons
from tests.support import data_file


def assessed(name):
    return assess(read(data_file(name)))


def test_nursery_has_24_subsumed_rules_and_nothing_worse():
    found = assessed("papers/nursery.rul")
    assert [len(reasons(found, kind)) for kind in ("subsumed", "duplicate", "conflict")] == [24, 0, 0]
    assert len(queue(found)) < 40


def test_animals_has_no_conflict():
    found = assessed("chained/animals.rules")
    assert not reasons(found, "conflict")
    assert len(queue(found)) <= 2


def test_the_slips_of_a_hand_typed_base_come_first():
    found = assessed("chained/games-fr.txt")
    spelt = " ".join(r.message for each in queue(found)[:15] for r in each.reasons if r.kind == "spelling")
    slips = "peg pegi Horreur horreur The_Legend_of_zelda The_Legend_Of_Zelda Dragon_quest Final_fantasy"
    assert set(slips.split()) <= set(spelt.replace(",", "").split())
    (said,) = reasons(found, "many-values").values()
    assert said.attributes == ("pegi",)
    assert "collect" in said.message
    assert all(reason.attributes != ("pegi",) for reason in reasons(found, "conflict").values())


@pytest.mark.parametrize("name", ["heart_disease", "krukenberg", "libra"])
def test_the_overlap_of_an_induced_base_is_one_item_of_the_queue(name):
    found = assessed(f"papers/{name}.rul")
    (crowd,) = [r for r in reasons(found, "conflict").values() if r.severity is not Severity.INFO]
    assert crowd.severity is Severity.ERROR and crowd.example and crowd.fix
    assert len(queue(found)) <= len(found) / 10


@pytest.mark.parametrize("name", ["heart_disease", "krukenberg"])
def test_most_planted_faults_reach_the_top_tenth(name):
    base, hits = read(data_file(f"papers/{name}.rul")), []
    for seed in range(4):
        damaged, planted = plant(base, seed)
        top = {each.key for each in ranked(assess(damaged))[: len(base) // 10]}
        hits += [key in top for key in planted]
    assert mean(hits) >= 0.6
