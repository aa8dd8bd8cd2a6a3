"""`why_not` follows what keeps a rule from firing, or a conclusion from being drawn, down the chain."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from heapq import nsmallest

from kbstore.errors import not_found
from kbstore.inference.explanations.expressions import evaluated, went_in
from kbstore.inference.explanations.steps import Branch, Explanation, Step, StepKind, more, note, outline
from kbstore.inference.expressions.plan import formula_of
from kbstore.inference.network import Goal
from kbstore.inference.run import Run
from kbstore.inference.wording import stated
from kbstore.rules import Computed, Condition, Rule, equals, quote
from kbstore.wording import listed

_FURTHER_DOWN = 2
"""So many rules are shown for each unmet condition on a concluded attribute."""


def why_not(run: Run, target: str | Goal, most: int) -> Explanation:
    base, finder = run.network.base, _Finder(run)
    if isinstance(target, str):
        if target in base.by_key:
            return outline([finder.rule(base.by_key[target])])
        if "=" not in target and target not in base.attributes:
            raise not_found("rule or attribute", target, [*base.outputs, *base.by_key])
    return outline([finder.conclusion(run.network.goal(target), most)])


class _Finder:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._index = run.network.index
        self._shown: set[str] = set()
        self._doubted: set[str] = set()
        self._verdicts: dict[Condition, StepKind] = {}

    def conclusion(self, goal: Goal, most: int) -> Branch:
        name, value = goal
        wanted = Condition(name, negated=True) if value is None else equals(name, value)
        known = self._run.known(name)
        if wanted.holds(known):
            text = f"{stated(name, known if value is None else [value])} does hold"
            if name in self._run.conflicts:
                text += f", but the rules conflict: {self._run.conflicts[name]}"
            elif name in self._run.contested:
                text += f", but {stated(name, self._run.contested[name])} is contested"
            return Branch(Step(StepKind.HOLDS, text, name, known))
        label = quote(name) if value is None else stated(name, [value])
        text = f"{label} was not concluded" + (f": {stated(name, known)}" if known else "")
        step = Step(self._verdict(wanted), text, name, known, condition=wanted.text)
        return Branch(step, partial(self._sources, wanted, most))

    def _sources(self, wanted: Condition, most: int) -> Iterator[Branch]:
        """Yield the rules that come nearest to giving a concluded attribute a value that passes the test."""
        name, index = wanted.attribute, self._index
        if self._is_withheld(name):
            for required in self._run.withheld[name]:
                yield Branch(
                    Step(StepKind.UNKNOWN, f"{quote(required)} is required, and was not given", required)
                )
            return
        attribute = self._run.network.base.attributes[name]
        totals = attribute.policy.aggregates and not self._run.network.decision[name].is_ranked
        rules = [
            rule
            for _, rule in index.rules(index.concluding.get(name, 0))
            if totals
            or any(
                c.attribute == name and (formula_of(c) or wanted.holds((c.value,))) for c in rule.conclusions
            )
        ]
        if causes := self._run.unsupported.get(name):
            yield note(f"it depends on {listed(list(causes))}, which kbstore cannot evaluate")
        if totals:
            yield note(f"{quote(name)} is the {attribute.policy} over the rules that fire")
        if attribute.default is not None and wanted.holds((attribute.default,)):
            yield note(
                f"{quote(attribute.default)} is the default, which holds only if no rule gives a value"
            )
        elif name in self._run.network.assumed:
            yield note(f"{quote(name)} was {'given' if name in self._run.facts else 'left to its default'}")
        elif not rules:
            yield note("no rule concludes this")
        for rule in nsmallest(most, rules, key=self._distance):
            yield self.rule(rule, name)
        if len(rules) > most:
            yield more(len(rules) - most)

    def _distance(self, rule: Rule) -> tuple[int, int, int]:
        counts = Counter(map(self._verdict, rule.conditions))
        return counts[StepKind.FAILED], counts[StepKind.UNKNOWN], -counts[StepKind.HOLDS]

    def _verdict(self, test: Condition) -> StepKind:
        if test not in self._verdicts:
            if self._is_withheld(test.attribute) or self._is_unsupported(test.attribute):
                self._verdicts[test] = StepKind.UNKNOWN
            elif test.holds(self._run.known(test.attribute)):
                self._verdicts[test] = StepKind.HOLDS
            else:
                self._verdicts[test] = StepKind.UNKNOWN if self._may_yet_hold(test) else StepKind.FAILED
        return self._verdicts[test]

    def _is_withheld(self, name: str) -> bool:
        return name in self._run.withheld and name not in self._run.facts

    def _is_unsupported(self, name: str) -> bool:
        if isinstance(name, Computed):
            return bool(self._run.network.computed.causes(name.formula))
        return name in self._run.unsupported

    def _may_yet_hold(self, test: Condition) -> bool:
        """Further facts can displace a default, or add to a collection, as well as fill a blank."""
        name = test.attribute
        if isinstance(name, Computed) and (settled := self._run.bounds.settled):
            return settled.is_unknown(name.formula)
        if name not in self._run.network.decision:
            return not self._run.known(name)
        bounds = self._run.bounds[name]
        if test.missing and not (bounds.certain or name in self._run.network.decision[name].fallback):
            return True
        further = ((*bounds.certain, value) for value in bounds.possible)
        return (bounds.unbounded and not test.only_missing) or any(map(test.holds, further))

    def rule(self, rule: Rule, wanted: str | None = None) -> Branch:
        key, slot = quote(rule.key), self._index.slots[rule.key]
        if self._run.outcome[2] >> slot & 1:
            names = [wanted] if wanted else dict.fromkeys(c.attribute for c in rule.conclusions)
            losses = [loss for name in names if (loss := self._loss(rule, name))]
            text = f"{key} fired" + (f", but {' and '.join(losses)}" if losses else "")
        elif rule.key in self._run.skipped:
            text = f"{key} would have fired, but the run ended before its turn"
        elif lacking := {n: None for c in rule.conclusions for n in self._run.withheld.get(c.attribute, ())}:
            text = f"{key} did not fire, for want of the required {listed(list(map(quote, lacking)))}"
        else:
            text = f"{key} did not fire"
        if rule.key in self._shown:
            return Branch(Step(StepKind.RULE, f"{text} (shown above)", rule=rule.key))
        self._shown.add(rule.key)
        step = Step(StepKind.RULE, f"{text}: {rule.text}", rule=rule.key)
        return Branch(step, partial(self._parts, rule, wanted, bool(self._run.outcome[2] >> slot & 1)))

    def _parts(self, rule: Rule, wanted: str | None, fired: bool) -> Iterator[Branch]:
        yield from (self._condition(rule, test) for test in rule.conditions)
        for conclusion in rule.conclusions if fired else ():
            if wanted in (None, conclusion.attribute) and (formula := formula_of(conclusion)):
                yield evaluated(self._run, formula, conclusion.attribute, self._read)

    def _read(self, name: str) -> Iterator[Branch]:
        """Show what an expression read of an attribute or, if rules should have given it, why they did not."""
        if known := self._run.known(name):
            kind = StepKind.GIVEN if name in self._run.facts else StepKind.CONCLUSION
            yield Branch(Step(kind, stated(name, known), name, known))
        elif name in self._run.network.decision:
            yield self.conclusion((name, None), _FURTHER_DOWN)
        else:
            yield Branch(Step(StepKind.UNKNOWN, f"{quote(name)} was not given", name))

    def _loss(self, rule: Rule, name: str) -> str:
        decision = self._run.network.decision[name]
        if lacking := self._run.withheld.get(name):
            return f"{quote(name)} waits for the required {listed(list(map(quote, lacking)))}"
        if decision.overridable and name in self._run.facts:
            return f"{stated(name, self._run.facts[name])} was given"
        winners = dict.fromkeys(h.rule.key for h in decision.winners(decision.hits(self._run.outcome[2])))
        if rule.key in winners:
            return ""
        return f"the policy {decision.policy} of {quote(name)} prefers {listed(list(map(quote, winners)))}"

    def _condition(self, rule: Rule, test: Condition) -> Branch:
        name, verdict = test.attribute, self._verdict(test)
        known = self._run.known(name)
        concluded = name in self._run.network.decision
        text = f"{verdict}: {test}"
        if known and test.text not in (stated(name, known), name):
            text += f" ({stated(name, known)})"
        elif not known and (concluded or isinstance(name, Computed)) and verdict is StepKind.FAILED:
            text += f" ({quote(name)} has no value)"
        step = Step(verdict, text, name, known, rule.key, test.text)
        if isinstance(name, Computed):
            return Branch(step, partial(went_in, self._run, name.formula, self._read))
        if verdict is StepKind.HOLDS:
            return Branch(step)
        if not concluded:
            return Branch(step, partial(self._doubts, name))
        if known and (test.negated or test.only_missing):
            return Branch(step, partial(self._offenders, test))
        return Branch(step, partial(self._sources, test, _FURTHER_DOWN))

    def _doubts(self, name: str) -> Iterator[Branch]:
        """A mistyped value is the likeliest cause of a failed test. It is pointed out once."""
        if name not in self._doubted:
            self._doubted.add(name)
            for value in self._run.unknown_values.get(name, ()):
                yield note(self._run.network.vocabulary[name].doubt(value))

    def _offenders(self, test: Condition) -> Iterator[Branch]:
        """Say where the values that fail a negative test came from."""
        name = test.attribute
        offered = self._index.offered(name, self._run.outcome[2])
        for value in self._run.known(name):
            if value in offered and not test.holds((value,)):
                keys = [quote(key) for key in self._index.keys_of(offered[value])]
                text = f"{stated(name, [value])} was concluded by {listed(keys)}"
                yield Branch(Step(StepKind.CONCLUSION, text, name, (value,)))
