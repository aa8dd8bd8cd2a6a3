"""Seeded random bases with every kind of test and policy, and cases for them."""

import random

from kbstore.errors import InputError
from kbstore.rules import Policy, parse_base, quote

AWKWARD = ['say "hi"', "it's", '"both\' kinds"', "back\\slash\\", "a, b", "two\nlines\r", "żółć 🙂", "<&>]]>"]
AWKWARD += ['") (assert (owned)) ("', "${1}`", "$x", "nil", "null", "-", " padded ", "?x", "; note", "TRUE"]
NUMBERS = [-2, -0.3, 0, 0.1, 0.2, 1, 2, 2.5, 3, 100.1]


class Maker:
    """`tabular` keeps to what decision tables can hold: no cycle, and no test on a list."""

    def __init__(self, seed, policies=tuple(Policy), *, cycles=False, tabular=False):
        self.rng = rng = random.Random(seed)
        self.cycles, self.tabular = cycles, tabular
        words = rng.sample(AWKWARD, 3) if seed % 2 else ["x", "y", "z"]
        names = rng.sample(AWKWARD, 8) if seed % 3 == 0 else [f"a{n}" for n in range(8)]
        domains = {"SYMBOLIC": words, "NUMERIC": NUMBERS, "BOOLEAN": [True, False]}
        self.inputs, self.outputs = names[:4], names[4:]
        self.kind, self.policy, self.group, self.many, self.declarations = {}, {}, {}, set(), []
        for number, name in enumerate(names):
            clauses = []
            if name in self.outputs:
                grouped = number == 7 and rng.random() < 0.5
                self.policy[name] = self.policy[names[6]] if grouped else rng.choice(policies)
                clauses.append(f"POLICY {self.policy[name]}")
                if grouped:
                    self.group = {names[6]: name, name: names[6]}
                    self.declarations[-1] += " GROUP pair"
                    clauses.append("GROUP pair")
            elif not tabular and rng.random() < 0.2:
                self.many.add(name)
                clauses.append("MANY")
            policy = self.policy.get(name, Policy.CONFLICT)
            kind = self.kind[name] = "NUMERIC" if policy.aggregates else rng.choice(list(domains))
            if policy in (Policy.PREFERENCE, Policy.OUTPUT_ORDER) or rng.random() < 0.3:
                listed = rng.sample(domains[kind], len(domains[kind]))
                clauses.append(f"VALUES ({', '.join(map(quote, listed))})")
            if name in self.outputs and rng.random() < 0.3:
                clauses.append(f"DEFAULT {quote(rng.choice(domains[kind]))}")
            self.declarations.append(f"ATTRIBUTE {quote(name)} {kind} {' '.join(clauses)}")
        self.domain = {name: domains[kind] for name, kind in self.kind.items()}

    def condition(self, name):
        rng, domain = self.rng, self.domain[name]
        listed = ", ".join(map(quote, rng.sample(domain, rng.randint(1, 2))))
        tests = [f"IN ({listed})"] * 4 + [f"NOT IN ({listed})"] * 2 + ["IS MISSING", "IS KNOWN"]
        if self.kind[name] == "NUMERIC":
            low, high = sorted(rng.sample(domain, 2))
            span = f"{rng.choice('[(')}{low}..{high}{rng.choice(')]')}"
            tests += [f"{rng.choice(['<', '<=', '>', '>='])} {low}", f"IN {span}", f"NOT IN {span}"] * 2
        return f"{quote(name)} {rng.choice(tests)}"

    def rule(self, level):
        rng, output = self.rng, self.outputs[level]
        concluded = [output]
        if output in self.group and (self.tabular or rng.random() < 0.7):
            concluded.append(self.group[output])
        elif rng.random() < 0.15:
            other = rng.choice(self.outputs[level:])
            if not (self.tabular and (other in self.group or self.policy[other].picks)):
                concluded.append(other)
        below = self.outputs[: min(level, 2) if self.group else level]
        if self.cycles and rng.random() < 0.15:
            below = self.outputs
        testable = self.inputs + [n for n in below * 2 if not (self.tabular and self.policy[n].collects)]
        premise = " AND ".join(
            self.condition(rng.choice(testable)) for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3]))
        )
        then = " AND ".join(f"{quote(name)} = {quote(rng.choice(self.domain[name]))}" for name in concluded)
        figures = f"support = {rng.choice([0.1, 0.2, 0.3, 1])}, priority = {rng.randint(-1, 2)}"
        note = quote(rng.choice(AWKWARD).strip())
        return f"IF {premise or 'TRUE'} THEN {then} WITH {figures}, note = {note}"

    def base(self, size=16):
        lines = list(self.declarations)
        levels = [0, 1, 2, 3, *(self.rng.randrange(4) for _ in range(size - 4))]
        keys = [*self.rng.sample(AWKWARD, 3), *(f"k{n}" for n in range(size))]
        for key, level in zip(keys, levels, strict=False):
            lines.append(f"{quote(key)}: {self.rule(level)}")
            try:
                if self.cycles:
                    parse_base("\n".join(lines))
            except InputError:  # The rule closes a cycle that has no single answer.
                lines.pop()
        return parse_base("\n".join(lines))

    def case(self):
        rng, case = self.rng, {}
        for name in self.inputs + self.outputs:
            if rng.random() < (0.85 if name in self.inputs else 0.1 * (not self.tabular)):
                domain = self.domain[name]
                case[name] = rng.sample(domain, 2) if name in self.many else rng.choice(domain)
        return case


def comparable(base, values):
    """Concluded values, in order only where a policy says so."""
    ordered = (Policy.RULE_ORDER, Policy.OUTPUT_ORDER)
    return {
        name: list(each) if base.attributes[name].policy in ordered else sorted(each)
        for name, each in values.items()
        if each
    }
