"""Every logic check against the engine's answers to every case of a small domain."""

import random
from itertools import combinations, product

import pytest

from kbstore.inference import Engine
from kbstore.rules import parse_base, parse_rule
from tests.findings.support import WORDS, assess, premise, reasons

SYMBOLS = [None, *WORDS, "unnamed"]
NUMBERS = [None, 0, 1, 1.5, 2, 2.5, 3, 4]
SETS = [None, *(list(some) for size in (1, 2, 3, 4) for some in combinations(SYMBOLS[1:], size))]
DOMAINS = {"a": SYMBOLS, "b": SYMBOLS, "n": NUMBERS, "tags": SETS}
DECLARED = "ATTRIBUTE a SYMBOLIC\nATTRIBUTE b SYMBOLIC\nATTRIBUTE n NUMERIC\nATTRIBUTE tags SYMBOLIC MANY\n"


class Truth:
    """What happens in every case, including those that leave facts out."""

    def __init__(self, text, names):
        self.base = parse_base(DECLARED + text)
        self.engine = Engine(self.base)
        cases = [dict(zip(names, values, strict=True)) for values in product(*map(DOMAINS.get, names))]
        self.results = [self.engine.infer({n: v for n, v in case.items() if v is not None}) for case in cases]
        self.fires = {rule.key: set() for rule in self.base}
        for number, result in enumerate(self.results):
            for key in result.fired:
                self.fires[key].add(number)
        self.found = assess(self.base)

    def pairs(self, related):
        """For each rule that can fire, the others that relate to it."""
        live = [rule for rule in self.base if self.fires[rule.key]]
        found = {r.key: {s.key for s in live if s is not r and related(r, s)} for r in live}
        return {key: others for key, others in found.items() if others}

    def agrees(self, kind, expected):
        found = reasons(self.found, kind)
        assert found.keys() == expected.keys()
        assert all(reason.others and set(reason.others) <= expected[key] for key, reason in found.items())
        return len(found)

    def replays_examples(self):
        found = reasons(self.found, "conflict")
        for key, reason in found.items():
            assert set(reason.example) <= set(self.base.inputs)
            sides = self.engine.infer(reason.example).conflicts[reason.attributes[0]].sides
            assert {key, *reason.others} <= {each for keys in sides.values() for each in keys}
        return found


def flat(rng, names, policy, count=7):
    rules = [
        f"IF {premise(rng, names)} THEN out = {rng.choice('pq')} WITH priority = {rng.randrange(3)}"
        for _ in range(count)
    ]
    return Truth(f"ATTRIBUTE out VALUES (p, q) POLICY {policy}\n" + "\n".join(rules), names)


@pytest.mark.parametrize("names", [["a", "b", "n"], ["a", "n"], ["a", "tags"]], ids="-".join)
def test_flat_bases(names):
    seen = [0] * 4
    for seed in range(150):
        truth = flat(random.Random(seed), names, "conflict")
        seen = [total + count for total, count in zip(seen, compare_flat(truth), strict=True)]
    assert all(seen)


def compare_flat(truth):
    fires = truth.fires
    never = {key for key, cases in fires.items() if not cases}
    assert reasons(truth.found, "unsatisfiable").keys() == never
    same = truth.pairs(lambda r, s: r.conclusions == s.conclusions and fires[r.key] == fires[s.key])
    inside = truth.pairs(lambda r, s: r.conclusions == s.conclusions and fires[r.key] < fires[s.key])
    clash = truth.pairs(lambda r, s: r.conclusions != s.conclusions and fires[r.key] & fires[s.key])
    truth.replays_examples()
    if reasons(truth.found, "many-values"):
        clash = {}
    return (
        len(never),
        truth.agrees("duplicate", same),
        truth.agrees("subsumed", inside),
        truth.agrees("conflict", clash),
    )


def test_unique_forbids_any_overlap_and_collect_none():
    for seed in range(40):
        truth = flat(random.Random(seed), ["a", "b", "n"], "unique", count=5)
        truth.agrees("conflict", truth.pairs(lambda r, s, fires=truth.fires: fires[r.key] & fires[s.key]))
        truth.replays_examples()
        assert not reasons(flat(random.Random(seed), ["a", "n"], "collect").found, "conflict")


@pytest.mark.parametrize("policy", ["first", "priority", "preference"])
def test_shadowed_rules_are_those_that_never_win(policy):
    by_several = 0
    for seed in range(120):
        truth = flat(random.Random(seed), [["a", "n"], ["a", "b", "n"]][seed % 2], policy, count=9)
        rank = {
            rule.key: {"first": place, "priority": -rule.priority, "preference": rule.conclusions[0].value}[
                policy
            ]
            for place, rule in enumerate(truth.base)
        }
        winners = {k for r in truth.results for k in r.fired if rank[k] == min(map(rank.get, r.fired))}
        found = reasons(truth.found, "shadowed")
        assert found.keys() == {key for key, cases in truth.fires.items() if cases} - winners
        assert all(rank[other] < rank[key] for key, reason in found.items() for other in reason.others)
        by_several += sum(len(reason.others) > 1 for reason in found.values())
        truth.replays_examples()
    assert by_several


@pytest.mark.parametrize(
    "policy", ["conflict", "first", "priority", "preference", "vote", "collect", "count"]
)
def test_removing_a_redundant_rule_changes_no_answer(policy):
    for seed in range(30):
        truth = flat(random.Random(seed), ["a", "n"], policy)
        for key in {key for key, each in truth.found.items() for r in each.reasons if r.fix and r.fix.remove}:
            engine = Engine(truth.base.edited(remove=[key]))
            for result in truth.results:
                assert engine.infer({n: v[0] for n, v in result.facts.items()}).values == result.values


def chained(rng, declaration, negation):
    def test_on_mid():
        return f"mid {rng.choice(['=', '!='] if negation else ['='])} {rng.choice(WORDS)}"

    lower = [f"IF {premise(rng, ['a', 'n'])} THEN mid = {rng.choice(WORDS[:2])}" for _ in range(3)]
    upper = [
        f"IF {test_on_mid()} AND {premise(rng, ['a', 'b'], 1)} THEN out = {rng.choice('pq')}"
        for _ in range(5)
    ]
    return Truth("\n".join([declaration, *lower, *upper]), ["a", "b", "n"])


def test_chained_conflicts_are_those_that_inputs_can_cause():
    seen = 0
    for seed in range(120):
        truth = chained(random.Random(seed), "", negation=False)
        found = truth.replays_examples()
        # A clash that only follows from one further up is that one's fault.
        firm = [r.conflicts["out"] for r in truth.results if r.conflicts.keys() == {"out"}]
        clashes = firm + [r.conflicts["mid"] for r in truth.results if "mid" in r.conflicts]
        expected = {key for clash in clashes for keys in clash.sides.values() for key in keys}
        assert expected <= found.keys()
        seen += len(firm)
        offered = {rule.conclusions[0].value for rule in truth.base.rules[:3]}
        unmet = {r.key for r in truth.base.rules[3:] if r.conditions[0].values.isdisjoint(offered)}
        assert reasons(truth.found, "unreachable").keys() == unmet
        assert not any(truth.fires[key] for key in unmet)
    assert seen


@pytest.mark.parametrize("clause", ["", "POLICY first", "DEFAULT z", "POLICY collect", "POLICY vote"])
def test_examples_hold_through_negation_defaults_and_policies(clause):
    examples = [
        chained(random.Random(seed), f"ATTRIBUTE mid {clause}", negation=True).replays_examples()
        for seed in range(40)
    ]
    assert any(reason.attributes == ("out",) for found in examples for reason in found.values())


def test_cycles_are_those_of_the_transitive_closure():
    for seed in range(60):
        rng = random.Random(seed)
        links = [(rng.choice("abcde"), rng.choice("abcde")) for _ in range(5)]
        reach = set(links)
        for via, start, end in product("abcde", repeat=3):
            if (start, via) in reach and (via, end) in reach:
                reach.add((start, end))
        expected = {
            tuple(b for b in "abcde" if {(a, b), (b, a)} <= reach) for a in "abcde" if (a, a) in reach
        }
        base = parse_base("").edited(
            [parse_rule(f"k{n}: IF {a} = x THEN {b} = x") for n, (a, b) in enumerate(links)]
        )
        assert sorted(reason.attributes for reason in reasons(assess(base), "cycle").values()) == sorted(
            expected
        )
