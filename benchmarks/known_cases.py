"""How many planted faults reach the top tenth with noisy records: python -m benchmarks.known_cases [SEEDS [FIRST]]"""

import random
import sys
from collections import defaultdict
from itertools import pairwise
from math import ceil, isfinite
from statistics import mean

from benchmarks import small_bases
from benchmarks.planted_faults import PUBLISHED, SEEDS
from benchmarks.timing import print_table
from kbstore.cases.case import RECORD, Case
from kbstore.cases.judging import decided
from kbstore.formats import read
from kbstore.inference import Engine
from kbstore.maintenance.evidence import Evidence
from kbstore.rules.values import in_order
from tests.findings.faults import plant
from tests.findings.support import assess, ranked
from tests.support import data_file

RECORDS = 2000
MISLABELLED = 0.05
DRAWS = 10 * RECORDS


def domains(base):
    """Each input has the values that rules name, and one on either side of each threshold."""
    values, ends = defaultdict(set), defaultdict(set)
    for condition in (c for rule in base for c in rule.conditions if c.attribute in base.inputs):
        values[condition.attribute] |= condition.values
        ends[condition.attribute] |= {
            end for span in condition.intervals for end in span[:2] if isfinite(end)
        }
    for name, cuts in ends.items():
        cuts = sorted(cuts)
        between = [(low + high) / 2 for low, high in pairwise(cuts)]
        places = cuts and [cuts[0] - 1, *between, cuts[-1] + 1]
        values[name] |= set(map(base.attributes[name].kind.value_at, places))
    return {name: in_order(each) for name, each in values.items() if each}


def draw(base, choices, rng, by_rule):
    """Draw each input evenly or, `by_rule`, from the values that a random rule accepts."""
    facts = {name: rng.choice(values) for name, values in choices.items()}
    for test in rng.choice(base.rules).conditions if by_rule else ():
        if accepted := [value for value in choices.get(test.attribute, ()) if test.holds((value,))]:
            facts[test.attribute] = rng.choice(accepted)
    return facts


def records(base, seed, by_rule):
    """Keep the draws that the base decides, and give some of them one wrong answer."""
    rng, engine, choices = random.Random(seed), Engine(base), domains(base)
    answers = {
        name: in_order(set(engine.network.index.offered(name, engine.network.index.live)))
        for name in base.outputs
    }
    found = []
    for _ in range(DRAWS):
        facts = draw(base, choices, rng, by_rule)
        result = engine.infer(facts)
        settled = (name for name in result.values if name not in result.outcome[1])
        if not (expected := {name: values for name in settled if (values := decided(result, name))}):
            continue
        if rng.random() < MISLABELLED:
            name = rng.choice(list(expected))
            expected[name] = (rng.choice([v for v in answers[name] if (v,) != expected[name]] or ["other"]),)
        found.append(Case(facts, expected, kind=RECORD, number=len(found) + 1))
        if len(found) == RECORDS:
            break
    return found


def evidence_of(base, known):
    evidence = Evidence()
    evidence.update(base, known)
    return evidence


def trial(base, samples, seed):
    """The share of the damaged rules in the top tenth: with no records, and with each sample of them."""
    damaged, planted = plant(base, seed)
    alone, shares = assess(damaged), []
    for known in (), *samples:
        evidence = evidence_of(damaged, known)
        top = ranked({key: evidence.joined(each) for key, each in alone.items()})[: ceil(len(base) / 10)]
        shares.append(sum(each.key in planted for each in top) / len(planted))
    return shares


def measure(base, seeds):
    """The mean shares, and how many rules the samples accuse while the base is undamaged."""
    samples = [records(base, seeds[0], by_rule) for by_rule in (False, True)]
    reasons = [reason for known in samples for reason in evidence_of(base, known).reasons.values()]
    shares = columns(trial(base, samples, seed) for seed in seeds)
    return [len(base), len(samples[0]), *shares, sum(reason.severity != "info" for reason in reasons)]


def columns(rows):
    return [mean(column) for column in zip(*rows, strict=True)]


def main(count=3, first=SEEDS[0]):
    groups = {name: [read(data_file(f"papers/{name}.rul"))] for name in PUBLISHED} | small_bases.families(
        first
    )
    seeds = range(first, first + count)
    measured = {name: [measure(base, seeds) for base in bases] for name, bases in groups.items()}
    rows = {name: columns(each) for name, each in measured.items()}
    rows["mean"] = columns(rows.values())
    header = ["Base", "Rules", "Even records", "No records", "Even", "By rule", "Accused when undamaged"]
    cells = [
        [name, *(f"{n:.0f}" for n in row[:2]), *(f"{n:.3f}" for n in row[2:])] for name, row in rows.items()
    ]
    print_table(f"Planted faults in the top tenth, over {count} seeds", header, cells)
    every = [(name, row) for name, each in measured.items() for row in each]
    worse = [
        f"{name} ({row[2]:.2f} to {min(row[3:5]):.2f})"
        for name, row in every
        if min(row[3:5]) < row[2] - 1e-9
    ]
    print(f"Records make {len(worse)} of {len(every)} bases worse", *worse, sep="; ")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
