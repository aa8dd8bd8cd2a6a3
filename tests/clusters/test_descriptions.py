import random
from itertools import product

import pytest

import kbstore
from kbstore.clusters.representatives.traits import Describer
from kbstore.rules import parse_base
from kbstore.rules.conditions import implies
from tests.clusters.random_rules import random_base
from tests.support import data_file

NUMBERS = [half / 2 for half in range(-2, 404)]
WORDS = [*"abcdx", "1", "2", "other"]


def condition(text, base):
    kinds = [attribute for attribute in base.attributes.values() if attribute.name in text]
    [found] = kbstore.RuleBase.of([kbstore.parse_rule(f"k: IF {text} THEN o = a")], kinds).rules[0].conditions
    return found


def cases(attribute):
    """Every way in which a case can give one of the random bases' attributes."""
    if attribute.many:
        return [(), *product(WORDS), *product(WORDS, WORDS)]
    values = NUMBERS if attribute.kind.is_ordered else [True, False] if attribute.name == "flag" else WORDS
    return [(), *product(values)]


@pytest.mark.parametrize("seed", range(8))
def test_each_share_counts_the_rules_whose_cases_all_pass(seed):
    rng = random.Random(seed)
    base = random_base(rng, 40)
    describer, seen = Describer(base), 0
    for name in "colour", "tag", "size", "age", "flag":
        testing = [rule for rule in base if any(test.attribute == name for test in rule.conditions)]
        group = rng.sample(testing, min(len(testing), rng.randint(2, 7)))
        description = describer.describe([rule.key for rule in group])
        for trait in description.shared:
            wanted = condition(trait.text, base)
            attribute = base.attributes[wanted.attribute]
            failing = [case for case in cases(attribute) if not wanted.holds(case)]
            having = {
                rule.key
                for rule in base
                for test in rule.conditions
                if test.attribute == attribute.name and not any(map(test.holds, failing))
            }
            here = sum(rule.key in having for rule in group)
            assert 0.5 <= trait.share == trait.rules / len(group)
            assert trait.rules <= here
            if not attribute.many:
                assert (trait.rules, trait.elsewhere) == (here, (len(having) - here) / (40 - len(group)))
            seen += 1
        for trait in description.concludes:
            assert trait.rules == sum(rule.conclusion_text == trait.text for rule in group)
    assert seen


def test_the_default_representative_of_a_real_base_is_true_of_its_members(tmp_path):
    base = kbstore.read(data_file("papers/heart_disease.rul"))
    with kbstore.open(tmp_path / "store.db") as store:
        tree = store.create("heart", base).tree
        groups = [cluster for cluster in tree.clusters() if not cluster.rule]
        assert "age = 56" in tree.clusters(representative="typical")[0].representative
    assert groups
    for cluster in groups:
        assert cluster.representative == " AND ".join(trait.text for trait in cluster.description.shared)
        for trait in cluster.description.shared:
            wanted = condition(trait.text, base)
            tests = [t for key in cluster.members for t in base.rule(key).conditions]
            having = sum(test.attribute == wanted.attribute and implies(test, wanted) for test in tests)
            assert trait.rules == having >= cluster.size / 2


def test_a_description_in_words():
    rows = [
        (20, "red", "go"),
        (31, "red", "go"),
        (45, "red", "go"),
        (52, "blue", "stop"),
        (90, "blue", "stop"),
    ]
    base = parse_base(
        "".join(f"IF age = {a} AND colour = {c} AND on = yes THEN do = {d}\n" for a, c, d in rows)
    )
    found = Describer(base).describe([rule.key for rule in base.rules[:4]])
    assert str(found) == "age from 20 to 52, colour = red (75%), on = yes → do = go (75%)"
    assert found.sections()["Also shares"][0].shares == "100% here, 100% elsewhere"
