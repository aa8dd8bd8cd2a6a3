from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from kbstore.findings import BaseContext, Finding, Fix, Reason, Severity
from kbstore.findings.text.expressions import contents, rules_with
from kbstore.findings.text.words import squeezed, stems
from kbstore.findings.wording import said_once, shown
from kbstore.rules import Formula, Rule, RuleBase, Value, equals
from kbstore.rules.values import Quoted


class Undefined(Finding):
    """The rule has a name that nothing defines: a bare word where other cells have text in quotes, or a variable
    outside its loop.

    The fix writes the word as the value that it seems to be.

    Bad:
        IF size = small THEN box = bag
        IF size = large THEN box = crate
        IF size = huge THEN box = {crate}

    Good:
        IF size = small THEN box = bag
        IF size = large THEN box = crate
        IF size = huge THEN box = crate
    """

    name = "undefined"
    title = "Unknown name"
    severity = Severity.WARNING

    def check_base(self, context: BaseContext) -> Iterator[tuple[Rule, Reason]]:
        base, readers, looping = context.base, defaultdict(set), Counter[str]()
        for formula, names in base.reads.items():
            looping.update(contents(formula).variables)
            for name in names:
                if not (
                    base.attributes[name].is_declared
                    or name in context.columns
                    or name in base.usage.concluded
                ):
                    readers[name.partition(".")[0]].add(formula)
        for name, formulas in readers.items():
            if looping[name] > 2 * len(formulas):
                message = f"Nothing defines {shown(name)} here. In other rules it is the variable of a loop."
                rules = rules_with(context.comparison, formulas)
                yield from said_once(
                    rules, self.reason(message, strength=0.75), context.comparison.index.order
                )
            elif name not in base.usage.tested:
                yield from self._bare(context, name, formulas)

    def _bare(self, context: BaseContext, name: str, formulas: set[Formula]) -> Iterator[tuple[Rule, Reason]]:
        base, columns = context.base, {}
        for holder, formula in base.usage.formulas:
            if formula in formulas:
                columns[holder, formula] = _column_of(base, holder, formula, name)
        # A name that some expression computes with is a fact.
        for (holder, formula), (column, beside) in (
            columns.items() if all(c for c, _ in columns.values()) else ()
        ):
            known = context.columns[column].uses if column in context.columns else {}
            meant = _meant(name, [value for value in known if isinstance(value, str)])
            is_text = any(isinstance(value, str) for value in (*known, *beside))
            if meant is None and not (base.is_exact and is_text):
                continue
            meant = Quoted(name) if meant is None else meant
            hint = f"Did you mean {shown(meant)}?" if isinstance(meant, bool) else "Text needs its quotes."
            message = f"{shown(name)} is read as a name, and nothing defines it. {hint}"
            reason = self.reason(message, strength=0.9, attributes=[holder])
            rules = rules_with(context.comparison, {formula})
            for rule, said in said_once(rules, reason, context.comparison.index.order):
                yield rule, replace(said, fix=_as_value(rule, holder, formula, column, [meant, *beside]))


def _column_of(base: RuleBase, holder: str, formula: Formula, name: str) -> tuple[str, list[Value]]:
    """If the name is a whole cell or a member of its list, give the column and the list's other values."""
    from kbstore.feel import to_text, tree

    root, word = formula.expression.tree, tree.Name(name)
    if holder in base.usage.concluded:
        return holder if root == word else "", []
    column, beside = "", list[Value]()
    for test in root.operands if isinstance(root, tree.Logic) and root.operator == "or" else (root,):
        match test.otherwise if isinstance(test, tree.If) and test.then == word else test:
            case tree.In(subject, (member,)) if member == word:
                text = to_text(subject)
                column = text if text in base.attributes else f"{{{text}}}"
            case tree.Binary("=", _, tree.Literal(str() as text)):
                beside.append(Quoted(text))
            case other if tree.mentions(other, word):
                return "", []
    return base.attributes[column].name if column in base.attributes else column, beside


def _meant(name: str, known: list[str]) -> Value | None:
    if same := [word for word in known if squeezed(word) == squeezed(name)]:
        return Quoted(name if name in same else min(same))
    truths = (truth for truth in (True, False) if stems(name.lower()) & stems(str(truth).lower()))
    return next(truths, None) if len(name) > 3 else None


def _as_value(rule: Rule, holder: str, formula: Formula, column: str, values: list[Value]) -> Fix:
    test = replace(equals(column, values[0]), values=frozenset(values))
    conditions = tuple(test if c.attribute == holder != column else c for c in rule.conditions)
    conclusions = tuple(
        replace(c, value=values[0]) if (c.attribute, c.value) == (holder, formula) else c
        for c in rule.conclusions
    )
    return Fix(
        f"Write the value {shown(values[0])}",
        replace(rule, conditions=conditions, conclusions=conclusions).text,
    )
