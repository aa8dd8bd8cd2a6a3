"""A proof traces a conclusion down to the given facts."""

from collections.abc import Iterator
from functools import partial
from heapq import heapify, heappop, heappush

from kbstore.inference.explanations.expressions import evaluated
from kbstore.inference.explanations.obstacles import why_not
from kbstore.inference.explanations.steps import Branch, Explanation, Step, StepKind, more, outline
from kbstore.inference.expressions.plan import formula_of
from kbstore.inference.run import Run
from kbstore.inference.wording import stated
from kbstore.rules import Computed, Condition, Policy, Rule, Value, quote
from kbstore.wording import listed


def how(run: Run, name: str, most: int) -> Explanation:
    """Prove an attribute's values or, if it has none, say why not."""
    if isinstance(name, Computed):
        return outline([evaluated(run, name.formula, name, _Prover(run).values)])
    if name not in run.unsupported and (values := run.known(name)):
        prover = _Prover(run)
        return outline(prover.value(name, value, most) for value in values)
    if name in run.network.decision:
        return why_not(run, (name, None), most)
    return Explanation((Step(StepKind.UNKNOWN, f"{quote(name)} was not given", name),))


class _Prover:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._shown: set[tuple[str, Value]] = set()
        self._support: dict[str, dict[Value, list[Rule]]] = {}
        # Firing in order keeps a proof out of circles; firm rules first keep it clear of conflicts.
        agenda, firm = run.agenda(), run.uncontested[1]
        queue = [(not firm >> slot & 1, 0, slot) for slot in agenda.rules if agenda.is_ready(slot)]
        heapify(queue)
        while queue:
            for slot in agenda.fire(heappop(queue)[2]):
                heappush(queue, (not firm >> slot & 1, len(agenda.order), slot))
        self._turn = {slot: turn for turn, slot in enumerate(agenda.order)}
        self._known = agenda.known

    def _rules(self, name: str, value: Value) -> list[Rule]:
        """Return the rules that the policy heeded for this value, the most direct first."""
        decision = self._run.network.decision.get(name)
        if decision is None or (decision.overridable and name in self._run.facts):
            return []
        if name not in self._support:
            support = self._support[name] = {}
            winners = decision.winners(decision.hits(self._run.outcome[2]))
            for hit in sorted(winners, key=lambda hit: self._turn[hit.slot]):
                if name in hit.row:
                    rules = support.setdefault(value if decision.policy.aggregates else hit.row[name], [])
                    rules += [] if rules and rules[-1] is hit.rule else [hit.rule]
        return self._support[name].get(value, [])

    def values(self, name: str) -> Iterator[Branch]:
        """Prove all that an expression read of an attribute."""
        if not (known := self._run.known(name)):
            yield Branch(Step(StepKind.UNKNOWN, f"{quote(name)} has no value", name))
        for value in known:
            yield self.value(name, value, 1)

    def value(self, name: str, value: Value, most: int, test: Condition | None = None) -> Branch:
        run, rules = self._run, self._rules(name, value)
        policy = run.network.base.attributes[name].policy
        if value in run.facts.get(name, ()):
            kind, remarks = StepKind.GIVEN, ["given"]
            rules = [] if test else rules
        elif rules:
            kind, remarks = StepKind.CONCLUSION, [f"policy {policy}"] * (policy.picks or policy.aggregates)
        else:
            kind, remarks = StepKind.DEFAULT, ["by default, as no rule gives it a value"]
            if test is None and (missing := run.missing(name)):
                remarks.append(f"knowing {listed(list(map(quote, missing)))} could change that")
        if name in run.conflicts:
            remarks.append("in conflict")
        elif name in run.contested and value not in run.uncontested[0][name]:
            remarks.append("contested")
        if rules and (name, value) in self._shown:
            rules = []
            remarks.append("shown above")
        self._shown.add((name, value))

        text = stated(name, [value])
        if test and test.text != text:
            remarks.append(f"meets {test}")
        text += f" ({'; '.join(remarks)})" if remarks else ""
        step = Step(kind, text, name, (value,), condition=test.text if test else None)
        # A total rests on all of its terms.
        most = len(rules) if policy in (Policy.SUM, Policy.COUNT) else most
        return Branch(step, partial(self._by, name, rules, most, test is None))

    def _by(self, name: str, rules: list[Rule], most: int, count_the_rest: bool) -> Iterator[Branch]:
        for rule in rules[:most]:
            yield Branch(
                Step(StepKind.RULE, f"by {rule}", rule=rule.key), partial(self._premises, rule, name)
            )
        if count_the_rest and len(rules) > most:
            yield more(len(rules) - most)

    def _premises(self, rule: Rule, concluded: str) -> Iterator[Branch]:
        for test in rule.conditions:
            name = test.attribute
            if isinstance(name, Computed):
                remark = "" if test.text == name else f"meets {test}"
                yield evaluated(self._run, name.formula, name, self.values, remark)
                continue
            known = self._known[name]
            candidates = known.keys() & test.values if test.is_finite else known
            value = min((v for v in candidates if test.holds((v,))), key=known.__getitem__, default=None)
            if value is None:
                yield Branch(Step(StepKind.HOLDS, f"{quote(name)} has no value", name, condition=test.text))
            else:
                yield self.value(name, value, 1, test)
        for conclusion in rule.conclusions:
            if conclusion.attribute == concluded and (formula := formula_of(conclusion)):
                yield evaluated(self._run, formula, concluded, self.values)
