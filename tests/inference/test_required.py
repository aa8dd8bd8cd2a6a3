"""Required facts, on every route to an answer."""

import random
from dataclasses import replace

import pandas as pd
import pytest

from kbstore import Engine, UndecidedError, parse_base
from kbstore.inference import Consultation, TreeSearch
from tests.inference import reference
from tests.inference.random_bases import or_missing, random_base, random_case, random_hierarchy

LOANS = Engine(
    parse_base("""
    ATTRIBUTE age INTEGER REQUIRED
    ATTRIBUTE risk POLICY first
    ATTRIBUTE offer DEFAULT none
    IF barred = yes THEN risk = high
    IF age < 18 THEN risk = high
    IF TRUE THEN risk = low AND seen = yes
    IF risk = low THEN offer = loan
    IF region = north THEN desk = a
    """)
)


def test_a_lacking_fact_withholds_what_could_depend_on_it_and_nothing_else():
    result = LOANS.infer({"age": None, "region": "north"})
    assert result.values == {"seen": ("yes",), "desk": ("a",)}
    assert result.status["risk"] == result.status["offer"] == "facts missing"
    with pytest.raises(UndecidedError, match="facts are missing to decide offer: age"):
        result["offer"]
    assert "age is required, and was not given" in str(result.how("offer"))
    assert "for want of the required age" in str(result.why_not("r4"))
    assert "risk waits for the required age" in str(result.why_not("r3"))
    assert LOANS.infer({"age": 30})["offer"] == LOANS.infer({"risk": "low"})["offer"] == "loan"


def test_a_session_asks_for_it_first_and_gives_up_only_what_needs_it():
    session = Consultation(LOANS, "offer", [("barred", "yes")])
    assert (session.question.attribute, session.question.required) == ("age", True)
    assert [rule.key for rule in session.question.rules] == ["r2", "r4"]
    assert session.answer("age", 30).result["offer"] == "none"
    assert Consultation(LOANS, "offer", [("age", None)]).question is None
    assert Consultation(LOANS, None, [("age", None)]).question.attribute == "region"
    assert Consultation(LOANS, "desk").question.attribute == "region"


def waiting(base, facts):
    """The outputs that a lacking input reaches, by a plain loop over the rules."""
    lacking, found = {name for name in base.required if name not in facts}, set()
    for _ in base.attributes:
        for rule in base:
            if any(test.attribute in lacking | (found - facts.keys()) for test in rule.conditions):
                found |= {conclusion.attribute for conclusion in rule.conclusions}
        found |= {name for stratum in base.strata if found & set(stratum) for name in stratum}
    return found


@pytest.mark.parametrize("seed", range(60))
def test_every_route_agrees_with_a_plain_loop(seed):
    rng = random.Random(seed)
    base = or_missing(rng, random_base(rng, 8))
    needed = rng.sample(["b", "n", "flag", "tags"], 2)
    base = base.edited(declare=[replace(base.attributes[name], required=True) for name in needed])
    engine = Engine(base)
    search = TreeSearch(engine, random_hierarchy(rng, base))
    cases = [random_case(rng, base, concluded=0.1 * (seed % 2)) for _ in range(15)]
    table = engine.infer_many(pd.DataFrame(cases, dtype=object), as_facts=True)
    for number, facts in enumerate(cases):
        result, withheld = engine.infer(facts), waiting(base, facts)
        assert all(result.status[name] == "facts missing" for name in withheld - facts.keys())
        if withheld.isdisjoint(facts):
            expected = {n: v for n, v in reference.infer(base, facts).values.items() if n not in withheld}
            assert {name: set(values) for name, values in result.outcome[0].items()} == expected
        assert engine.infer(facts, order="lifo").values == result.values
        assert search.infer(facts, "pruned").result.values == result.values
        for name, status in result.status.items():
            assert table[f"{name}_status"][number] == status
            if status == "decided" and not base.attributes[name].policy.collects:
                assert table[name][number] == result[name]
            assert str(result.how(name))
