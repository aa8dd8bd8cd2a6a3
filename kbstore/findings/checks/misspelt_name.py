import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from kbstore.findings import BaseContext, Finding, Reason, Severity
from kbstore.findings.text.expressions import contents, rewording_fix, rules_with
from kbstore.findings.text.misspellings import misspellings
from kbstore.findings.wording import said_once
from kbstore.rules import Formula, Rule
from kbstore.rules.values import quoted

_SHARED = 5

Uses = dict[str, dict[str, set[Formula]]]


class MisspeltName(Finding):
    """The rule has an expression with a name, or a text that it compares with, that other rules spell otherwise.

    A member such as `order.total` is compared with the other members of `order`. The fix takes the other spelling.

    Bad:
        IF {order.weight > 30} THEN carrier = freight
        IF {order.weight > 20} THEN lift = yes
        IF {order.wieght > 10} THEN surcharge = 5

    Good:
        IF {order.weight > 30} THEN carrier = freight
        IF {order.weight > 20} THEN lift = yes
        IF {order.weight > 10} THEN surcharge = 5
    """

    name = "misspelt-name"
    severity = Severity.WARNING

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        base = context.base
        names: Uses = defaultdict(lambda: defaultdict(set))
        texts: Uses = defaultdict(lambda: defaultdict(set))
        for formula in base.reads:
            for parent, name in contents(formula).members:
                names[parent][name].add(formula)
            for path, literal in contents(formula).compared:
                if literal.startswith('"'):
                    texts[path][literal[1:-1]].add(formula)
        entries = {entry for formula in base.reads for entry in contents(formula).entries}
        # An expression that many rules share counts twice, and no more, as it was probably pasted.
        shared = {formula for (_, formula), count in base.usage.formulas.items() if count > _SHARED}
        for parent, uses in names.items():
            known: Mapping[str, int] = (
                base.usage.tested + base.usage.concluded
                if not parent
                else dict.fromkeys(entries & uses.keys(), 1)
            )
            yield from self._slips(context, shared, uses, known, f"{parent}." * bool(parent.strip("[]")))
        for path, uses in texts.items():
            known = context.columns[path].words if path in context.columns else {}
            yield from self._slips(context, shared, uses, known, f"{path} = ", is_text=True)

    def _slips(
        self,
        context: BaseContext,
        shared: set[Formula],
        uses: Mapping[str, set[Formula]],
        known: Mapping[str, int],
        lead: str,
        is_text: bool = False,
    ) -> Iterator[tuple[Rule, Reason]]:
        """`known` counts the uses outside expressions."""
        if len(uses.keys() | known.keys()) < 2:
            return
        counts = {
            **known,
            **{w: len(each) + len(each & shared) + known.get(w, 0) for w, each in uses.items()},
        }
        for word, slip in misspellings(counts).items():
            if word in known or word not in uses or slip.strength <= 0.5:
                continue
            if re.sub(r"\d", "", word) == re.sub(r"\d", "", slip.right):
                continue
            # One expression that has both spellings means to tell them apart.
            if formulas := uses[word] - uses.get(slip.right, set()):
                wrong, right = (quoted(each) if is_text else each for each in (word, slip.right))
                message = f"It has {lead}{wrong}, where other rules have {lead}{right}."
                reason = self.reason(message, strength=slip.strength)
                rules = rules_with(context.comparison, formulas)
                for rule, said in said_once(rules, reason, context.comparison.index.order):
                    yield rule, replace(said, fix=rewording_fix(rule, wrong, right))
