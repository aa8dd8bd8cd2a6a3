"""Seeded random bases and cases, with chains, cycles, intervals, complements, policies and unknown facts."""

from dataclasses import replace

from kbstore.errors import InputError
from kbstore.inference import Hierarchy, Node
from kbstore.rules import Kind, Policy, parse_base

WORDS = ["x", "y", "z"]
NUMBERS = [0, 1, 2, 2.5, 3]
INPUTS = {"a": "SYMBOLIC", "b": "SYMBOLIC", "n": "NUMERIC", "flag": "BOOLEAN", "tags": "SYMBOLIC MANY"}
OUTPUTS = {"p": "SYMBOLIC", "q": "NUMERIC", "r": "SYMBOLIC", "s": "NUMERIC"}
KINDS = INPUTS | OUTPUTS
NUMERIC_ONLY = (Policy.SUM, Policy.MIN, Policy.MAX)


def random_base(rng, rules=10, *, policies=True, negation=True, cycles=True):
    """Up to so many rules. Without `policies`, every output has the default policy and no default."""
    lines = [f"ATTRIBUTE {name} {kind}" for name, kind in INPUTS.items()] + _outputs(rng, policies)
    if policies and rng.random() < 0.3:
        lines[0] += " DEFAULT x"
    base = parse_base("\n".join(lines))
    for _ in range(rules):
        line = random_rule(rng, negation=negation, cycles=cycles)
        try:
            base = parse_base("\n".join([*lines, line]))
        except InputError:  # It would close a cycle that has no single answer.
            continue
        lines.append(line)
    return base


def or_missing(rng, base):
    """The base with some of its conditions widened to accept a missing value."""
    for rule in base.rules:
        tests = [c if c.missing or rng.random() < 0.6 else replace(c, missing=True) for c in rule.conditions]
        try:
            base = base.edited([replace(rule, conditions=tuple(tests))])
        except InputError:  # It would put a negation in a cycle.
            continue
    return base


def _outputs(rng, policies):
    group = rng.choice([(), (), ("p", "q"), ("r", "s"), ("q", "s")]) if policies else ()
    shared = rng.choice([policy for policy in Policy if group == ("q", "s") or policy not in NUMERIC_ONLY])
    lines = []
    for name, kind in OUTPUTS.items():
        line = f"ATTRIBUTE {name} {kind}"
        if name in group:
            line += f" POLICY {shared} GROUP table"
        elif policies and rng.random() < 0.6:
            line += f" POLICY {rng.choice([p for p in Policy if kind == 'NUMERIC' or p not in NUMERIC_ONLY])}"
        if policies and rng.random() < 0.5:
            line += f" VALUES ({', '.join(map(str, rng.sample(_domain(name), 2)))})"
        if policies and rng.random() < 0.2:
            line += f" DEFAULT {rng.choice(_domain(name))}"
        lines.append(line)
    return lines


def _domain(name):
    return {"NUMERIC": NUMBERS, "BOOLEAN": ["true", "false"]}.get(KINDS[name], WORDS)


def random_rule(rng, *, negation=True, cycles=True):
    """As rule text, without a key."""
    outputs = list(OUTPUTS)
    concluded = rng.choices(outputs, k=rng.choice([1, 1, 1, 2, 3]))
    below = outputs if cycles and rng.random() < 0.25 else outputs[: min(map(outputs.index, concluded))]
    tested = rng.choices([*INPUTS, *below, *below], k=rng.choice([0, 1, 1, 1, 1, 2, 2, 2, 3]))
    premise = " AND ".join(_condition(rng, name, negation) for name in tested) or "TRUE"
    conclusions = " AND ".join(f"{name} = {rng.choice(_domain(name))}" for name in concluded)
    extras = f" WITH priority = {rng.randint(-1, 1)}, support = {rng.choice([0.1, 0.2, 0.3, 1, 2])}"
    return f"IF {premise} THEN {conclusions}{extras * (rng.random() < 0.5)}"


def _condition(rng, name, negation):
    one, other = rng.sample(_domain(name), 2)
    forms = [f"= {one}", f"= {one}", f"IN ({one}, {other})", "IS KNOWN"]
    if KINDS[name] == "NUMERIC":
        span = f"{rng.choice('[(')}{min(one, other)}..{max(one, other)}{rng.choice('])')}"
        forms += [f"{rng.choice(['<', '<=', '>', '>='])} {one}", f"IN {span}", f"NOT IN {span}"]
    if negation:
        forms += [f"!= {one}", rng.choice([f"NOT IN ({one}, {other})", "IS MISSING"])]
    return f"{name} {rng.choice(forms)}"


def askable(base):
    """The inputs, with those that have a default."""
    usage = base.usage
    unconcluded = [n for n in usage.tested if n not in usage.concluded and not base.attributes[n].group]
    return sorted({*base.inputs, *unconcluded})


def random_case(rng, base, *, unknown=0.25, concluded=0.0):
    """Typed facts. Each input is left out, and each concluded attribute given, with these chances."""
    case, inputs = {}, askable(base)
    for name, attribute in base.attributes.items():
        if rng.random() < (1 - unknown if name in inputs else concluded):
            values = {Kind.NUMERIC: [*NUMBERS, -1, 0.5, 9], Kind.BOOLEAN: [True, False]}
            choices = values.get(attribute.kind, [*WORDS, "other"])
            case[name] = rng.sample(choices, rng.randint(1, 2)) if attribute.many else rng.choice(choices)
    return case


def random_hierarchy(rng, base):
    """Any tree over the rules, with the conditions that all members share as representatives."""
    nodes = {number: Node((), rule.key, rule.conditions) for number, rule in enumerate(base)}
    roots = list(nodes)
    while len(roots) > 1:
        rng.shuffle(roots)
        first, second = roots.pop(), roots.pop()
        shared = tuple(test for test in nodes[first].representative if test in nodes[second].representative)
        roots.append(len(nodes))
        nodes[len(nodes)] = Node((first, second), None, shared)
    return Hierarchy(roots[0] if roots else None, nodes)
