"""How many planted faults reach the top tenth with noisy records: python -m benchmarks.known_cases [SEEDS [FIRST]]"""

import random
import sys
from collections import defaultdict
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
        ends[condition.attribute] |= {end for span in condition.intervals for end in span[:2] if isfinite(end)}
    for name, cuts in ends.items():
        cuts = sorted(cuts)
        between = [(low + high) / 2 for low, high in zip(cuts, cuts[1:], strict=False)]
        places = cuts and [cuts[0] - 1, *between, cuts[-1] + 1]
        values[name] |= set(map(base.attributes[name].kind.value_at, places))
    return {name: in_order(each) for name, each in values.items() if each}


def records(base, seed):
    """Draw each input evenly, keep the draws that the base decides, and give some of them one wrong answer."""
    rng, engine, choices = random.Random(seed), Engine(base), domains(base)
    answers = {name: in_order(set(engine.network.index.offered(name, engine.network.index.live))) for name in base.outputs}
    found = []
    for _ in range(DRAWS):
        facts = {name: rng.choice(values) for name, values in choices.items()}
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


def trial(base, known, seed):
    """The share of the damaged rules in the top tenth, without the records and with them."""
    damaged, planted = plant(base, seed)
    alone, evidence = assess(damaged), Evidence()
    evidence.update(damaged, known)
    joined = {key: evidence.joined(each) for key, each in alone.items()}
    tops = ({each.key for each in ranked(found)[: ceil(len(base) / 10)]} for found in (alone, joined))
    return [mean(key in top for key in planted) for top in tops]


def measure(base, seeds):
    """The records, both shares, and how many rules the records accuse while the base is undamaged."""
    known, evidence = records(base, seeds[0]), Evidence()
    shares = map(mean, zip(*(trial(base, known, seed) for seed in seeds), strict=True))
    return len(known), *shares, len(evidence.update(base, known))


def bases(seed):
    published = {name: read(data_file(f"papers/{name}.rul")) for name in PUBLISHED}
    return published | {family: made[0] for family, made in small_bases.families(seed).items()}


def main(count=3, first=SEEDS[0]):
    rows = [(name, len(base), *measure(base, range(first, first + count))) for name, base in bases(first).items()]
    cells = [[name, str(size), str(known), f"{a:.2f}", f"{b:.2f}", str(n)] for name, size, known, a, b, n in rows]
    means = ["mean", "", "", *(f"{mean(row[column] for row in rows):.2f}" for column in (3, 4)), ""]
    header = ["Base", "Rules", "Records", "Without", "With", "Accused when undamaged"]
    print_table(f"Planted faults in the top tenth, over {count} seeds", header, [*cells, means])


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
