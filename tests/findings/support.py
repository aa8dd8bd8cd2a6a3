"""Short ways to assess a base, and random bases over domains small enough to enumerate."""

from kbstore.findings.ranking import Assessor
from kbstore.findings.reasons import Severity
from kbstore.rules import RuleBase, parse_base
from kbstore.similarity.neighbourhood import Neighbourhood

WORDS = ["x", "y", "z"]
BOUNDS = [1, 2, 3]


def assess(base):
    base = base if isinstance(base, RuleBase) else parse_base(base)
    return Assessor.build(base, Neighbourhood.build(base)).assessments


def ranked(assessments):
    return sorted(assessments.values(), key=lambda each: (-each.score, each.tiebreak))


def queue(assessments):
    return [
        each for each in ranked(assessments) if any(r.severity is not Severity.INFO for r in each.reasons)
    ]


def reasons(assessments, kind):
    """The reason of one kind for each rule that has it."""
    return {key: r for key, each in assessments.items() for r in each.reasons if r.kind == kind}


def symbolic_test(rng, name, words=WORDS):
    one, other = rng.sample(words, 2)
    forms = [f"= {one}"] * 5 + [f"!= {one}", f"IN ({one}, {other})", f"NOT IN ({one}, {other})"]
    return f"{name} {rng.choice([*forms, *forms, 'IS MISSING', 'IS KNOWN'])}"


def numeric_test(rng, name, bounds=BOUNDS):
    if rng.random() < 0.1:
        return f"{name} IN ([{bounds[0]}..{bounds[1]}), {bounds[-1]})"
    return f"{name} {rng.choice(['<', '<=', '>', '>=', '=', '!='])} {rng.choice(bounds)}"


def premise(rng, names, most=3):
    """`n` is numeric. An attribute is now and then tested twice."""
    chosen = rng.sample(names, rng.randint(1, min(most, len(names))))
    chosen += chosen[: rng.random() < 0.2]
    return " AND ".join(
        numeric_test(rng, name) if name == "n" else symbolic_test(rng, name) for name in chosen
    )
