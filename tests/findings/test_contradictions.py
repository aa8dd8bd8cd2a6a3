"""`check` passes a base only if no facts about its inputs lead to a conflict."""

import random
from itertools import combinations, product

import pytest

import kbstore
from kbstore.errors import InputError
from kbstore.findings import contradictions as contradiction
from kbstore.inference import Engine
from kbstore.regions.cases import ConflictSearch
from kbstore.rules import parse_attribute, parse_base
from tests import workloads
from tests.findings.support import assess, numeric_test, queue, symbolic_test

SYMBOLS = ["x", "y", "z", "unnamed"]
DOMAINS = {
    "a": [None, *SYMBOLS],
    "b": [None, *SYMBOLS],
    "n": [None, 0, 1, 1.5, 2, 2.5, 3, 4],
    "tags": [list(some) for size in range(5) for some in combinations(SYMBOLS, size)],
}
KINDS = {"a": "SYMBOLIC", "b": "SYMBOLIC", "n": "NUMERIC", "tags": "SYMBOLIC MANY"}
SINGLE = ["conflict", "unique", "first", "priority", "preference", "vote"]
TOTALS = ["sum", "min", "max", "count"]


def random_base(rng):
    """Up to three layers, each with a policy, and now and then a default, a second output or a cycle."""
    inputs = rng.choice([["a", "n"], ["a", "b"], ["a", "tags"], ["n", "tags"]])
    lines = [f"ATTRIBUTE {n} {KINDS[n]}{' DEFAULT y' * (n == 'a' and rng.random() < 0.2)}" for n in inputs]
    known, numeric = list(inputs), {"n"}
    for name in ["low", "mid", "out"][rng.randrange(3) :]:
        policy = rng.choice(SINGLE if name == "out" else [*SINGLE, *TOTALS, *["first", "collect"] * 3])
        values, kind = ([1, 2, -1], "NUMERIC") if policy in TOTALS else ("xyz", "SYMBOLIC")
        outputs = [name, f"{name}2"][: 1 + (policy not in TOTALS and rng.random() < 0.25)]
        is_cycle = policy in ("collect", "conflict") and rng.random() < 0.4
        for output in outputs:
            clauses = " VALUES (x, y, z)" * (policy == "preference") + f" GROUP {name}" * (len(outputs) > 1)
            default = f" DEFAULT {rng.choice(values)}" * (not is_cycle and rng.random() < 0.25)
            lines.append(f"ATTRIBUTE {output} {kind} POLICY {policy}{clauses}{default}")
        for row in range(rng.randint(2, 5)):
            tested = rng.choices(known + known[2:], k=rng.randint(1, 3))
            tests = [(numeric_test if each in numeric else symbolic_test)(rng, each) for each in tested]
            if is_cycle and rng.random() < 0.5:
                tests[0] = f"{rng.choice(outputs)} = {rng.choice(values)}"
            given = rng.sample(outputs, rng.randint(1, len(outputs)) if row else len(outputs)) + [name] * (
                rng.random() < 0.04
            )
            then = " AND ".join(f"{output} = {rng.choice(values)}" for output in given)
            figures = f"priority = {rng.randrange(2)}, support = {rng.randint(1, 3)}"
            lines.append(f"IF {' AND '.join(tests)} THEN {then} WITH {figures}")
        known += outputs
        numeric |= set(outputs) if policy in TOTALS else set()
    return parse_base("\n".join(lines)), inputs


def first_conflicts(base, inputs):
    """By brute force, the attributes that are in conflict in some case where no other stratum is."""
    engine, found, any_at_all = Engine(base), set(), False
    inputs = [name for name in inputs if name in base.usage.tested]
    for values in product(*map(DOMAINS.get, inputs)):
        conflicts = engine.infer(dict(zip(inputs, values, strict=True))).conflicts.keys()
        any_at_all |= bool(conflicts)
        if any(conflicts <= set(stratum) for stratum in base.strata):
            found |= conflicts
    return found, any_at_all


def errors(base, **options):
    """The failing findings about conflicts, each confirmed by the engine."""
    items = [item for item in kbstore.check(base, **options) if item.status == "open"]
    found = [r for item in items for r in item.reasons if r.severity == "error" and r.example is not None]
    engine = Engine(base)
    for reason in found:
        assert base.usage.concluded.keys().isdisjoint(reason.example)
        assert reason.attributes[0] in engine.infer(reason.example).conflicts
    return found


def test_the_search_finds_what_brute_force_does(seeds=range(400)):
    verdicts = []
    for seed in seeds:
        base, inputs = random_base(random.Random(seed))
        expected, any_at_all = first_conflicts(base, inputs)
        search = ConflictSearch(base)
        found = {name: w for name in base.usage.concluded if (w := search.find(name, 20_000))}
        assert expected <= found.keys() and bool(found) == any_at_all, seed
        assert all(name in Engine(base).infer(witness.case).conflicts for name, witness in found.items())
        verdicts.append(any_at_all)
    assert 0.25 < sum(verdicts) / len(verdicts) < 0.75


def test_check_fails_exactly_the_bases_that_can_conflict(seeds=range(1000, 1100)):
    for seed in seeds:
        base, inputs = random_base(random.Random(seed))
        assert bool(errors(base)) == first_conflicts(base, inputs)[1], seed


def lookup(rows, row):
    lines = [f"IF part = p{n} THEN shelf = high" for n in range(rows)]
    return parse_base(
        "\n".join([*lines, "IF shelf = high THEN ladder = yes", f"IF part = p{row} THEN ladder = no"])
    )


@pytest.mark.parametrize(("rows", "row"), [(40, 0), (40, 13), (40, 27), (40, 39), (700, 456)])
def test_a_conflict_behind_a_lookup(rows, row):
    assert {reason.example["part"] for reason in errors(lookup(rows, row))} == {f"p{row}"}


def test_a_conflict_behind_a_lookup_heads_the_queue():
    for row in range(0, 40, 4):
        assert "ladder" in queue(assess(lookup(40, row)))[0].reasons[0].attributes


@pytest.mark.parametrize("start", ["on", "off"])
def test_a_long_chain_with_two_ways_through_each_link(start):
    links = [f"IF s{n} = on AND way{n} = {way} THEN s{n + 1} = on" for n in range(220) for way in "ab"]
    ends = ["IF s220 = on THEN lamp = lit", f"IF s0 = {start} THEN lamp = dark"]
    search = ConflictSearch(parse_base("\n".join(links + ends)))
    assert bool(search.find("lamp", contradiction.STEPS)) == (start == "on")


@pytest.mark.parametrize("policy", ["conflict", "unique", "priority", "vote"])
def test_bands_that_share_their_ends(policy):
    bands = [f"IF kg >= {5 * n} AND kg <= {5 * n + 5} THEN rate = t{n}" for n in range(12)]
    base = parse_base("\n".join([f"ATTRIBUTE rate POLICY {policy}", *bands]))
    assert errors(base)
    assert queue(assess(base))[0].reasons[0].severity == "error"


def test_exceptions_to_a_regular_table_are_queued():
    cells = list(product(range(6), range(6)))
    rows = [f"IF row = a{r} AND seat = b{s} THEN fare = full" for r, s in cells]
    rows += [f"IF row = a{r} AND seat = b{s} AND child = yes THEN fare = half" for r, s in cells[:25]]
    assert len(errors(parse_base("\n".join(rows)))) == 50


def test_opposite_conclusions_are_not_taken_for_many_values():
    base = parse_base(
        "\n".join(f"IF item = i{n // 2} THEN stocked = {['yes', 'no'][n % 2]}" for n in range(20))
    )
    assert [reason.kind for reason in errors(base)] == ["conflict"] * 20


def test_many_values_is_an_error_with_a_case():
    base = parse_base("\n".join(f"IF dish = d{n // 3} THEN contains = c{n}" for n in range(9)))
    assert [reason.kind for reason in errors(base)] == ["many-values"]


def test_a_crowd_gets_one_finding_whose_fix_settles_it_and_hides_no_other_clash():
    pair = "IF wind = strong THEN sail = reefed\nIF crew = racing THEN sail = full"
    base = parse_base(workloads.base_text("flat", 2000) + pair)
    found = [reason for _, reason in contradiction.folded([(None, reason) for reason in errors(base)])]
    (crowd,) = [reason for reason in found if reason.attributes == ("class",)]
    assert "2,000 of the 2,000 rules" in crowd.message
    assert len(found) == 3
    settled = base.edited(declare=[parse_attribute(crowd.fix.declaration)])
    assert ConflictSearch(settled).find("class", 100) is None


@pytest.mark.parametrize(("edge", "can_be_met"), [(150, True), (225, True), (152, False), (230, False)])
def test_grades_that_share_an_end_conflict_only_if_a_scorecard_can_reach_it(edge, can_be_met):
    points = [f"IF q{n} = a{answer} THEN score = {5 * answer}" for n in range(15) for answer in range(4)]
    grades = [f"IF score <= {edge} THEN grade = low", f"IF score >= {edge} THEN grade = high"]
    search = ConflictSearch(parse_base("\n".join(["ATTRIBUTE score POLICY sum", *points, *grades])))
    assert bool(search.find("grade", contradiction.STEPS)) == can_be_met


def test_a_search_that_reaches_its_bound_gives_no_all_clear(monkeypatch):
    backers = [f"IF q{n} = yes THEN motion = {'ab'[n % 2]} WITH support = {2**n}" for n in range(6)]
    base = parse_base("\n".join(["ATTRIBUTE motion POLICY vote", *backers]))
    monkeypatch.setattr(contradiction, "STEPS", 10)

    def failing(effort):
        items = kbstore.check(base, effort=effort)
        return [reason.kind for item in items for reason in item.reasons if reason.severity == "error"]

    assert (failing(1), failing(1000)) == (["unproved"], [])
    with pytest.raises(InputError):
        failing(0)


def test_no_verdict_excuses_a_contradiction(tmp_path):
    with kbstore.open(tmp_path / "store.db") as store:
        kb = store.create("parts", lookup(20, 7))
        for item in kb.queue():
            kb.review(item, "accept")
        for items in kb.check(), kb.check(kb.base()):
            assert [item.reasons[0].example for item in items if item.status == "open"] == [{"part": "p7"}]
