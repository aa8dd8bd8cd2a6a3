"""This module turns what follows from a session's answers, and why, into rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from textual.content import Content

from kbstore import Consultation, InputError, Result, RuleBase, Session, SessionRecord, Status
from kbstore.inference import Explanation, Question, Step, StepKind
from kbstore.inference.explanations.statuses import cause
from kbstore.inference.expressions.plan import formula_of
from kbstore.rules import Value, quote
from kbstore.rules.formulas import NULL
from kbstore_tui.sessions.answer import deciding_rules, rule_row, wanted
from kbstore_tui.sessions.facts import stated
from kbstore_tui.widgets.lists import Row
from kbstore_tui.widgets.paragraphs import BULLET, GUIDE
from kbstore_tui.wording import BAD, GOOD, MUTED, WARNING, key_of, plain, rule_text

MOST_ROWS = 300
_DEEPEST_INDENT = 30
_NAMES_IN_BRIEF = 8
_MOST_TRIED = 100
_STATUSES = {
    Status.CONFLICT: ("✖", "conflict", f"bold {BAD}"),
    Status.CONTESTED: ("▲", "contested", WARNING),
    Status.DECIDED: ("✓", "", GOOD),
    Status.NO_RULE: ("−", "no rule applies", MUTED),
    Status.FACTS_MISSING: ("?", "needs more facts", MUTED),
    Status.STOPPED: ("−", "not reached", MUTED),
    Status.UNSUPPORTED: ("−", "unsupported", MUTED),
}
_STEPS = {
    StepKind.CONCLUSION: ("● ", "bold"),
    StepKind.GIVEN: ("✓ ", GOOD),
    StepKind.HOLDS: ("✓ ", GOOD),
    StepKind.DEFAULT: ("○ ", ""),
    StepKind.COMPUTED: ("= ", ""),
    StepKind.FAILED: ("✖ ", BAD),
    StepKind.UNKNOWN: ("? ", WARNING),
}


@dataclass(frozen=True)
class Outcome:
    """An outcome is all that a session's screen shows. It is worked out in a thread."""

    record: SessionRecord
    consultation: Consultation
    question: Question | None
    result: Result
    """This result covers the whole base, so that a conflict away from the goal shows too."""
    conclusions: dict[str, Content]
    """Each concluded attribute has a line. The goal is first, conflicts next, and the undecided last."""
    answer: list[Row[str]]
    dead_ends: frozenset[Value]
    """These are the question's choices after which no rule could decide what was asked for."""

    @classmethod
    def of(cls, session: Session) -> "Outcome":
        record, consultation = session.record, session.consultation
        result, order = consultation.engine.infer(consultation.facts, now=consultation.now), list(_STATUSES)
        rules = consultation.engine.base.by_key
        by_rules = {conclusion.attribute for key in result.fired for conclusion in rules[key].conclusions}
        names = sorted(
            result.status, key=lambda name: (name != record.goal, order.index(result.status[name]))
        )
        conclusions = {name: _conclusion(result, name, name in by_rules) for name in names[:MOST_ROWS]}
        outcome = cls(
            record, consultation, consultation.question, result, conclusions, [], _dead_ends(consultation)
        )
        return replace(outcome, answer=outcome._answer_rows())

    def _answer_rows(self) -> list[Row[str]]:
        """Returns the rows that decide what was asked for, and a line for what no row decides."""
        base, result = self.consultation.engine.base, self.result
        rows: dict[str, Row[str]] = {}
        others: list[Row[str]] = []
        for name in (name for name in wanted(base, self.record.goal) if name in self.conclusions):
            symbol, _, style = _STATUSES[result.status[name]]
            sign, keys = plain(f"{symbol} ", style), list(deciding_rules(result, name))
            # A row alone would not tell of a conflict or a total.
            is_plain = result.status[name] is Status.DECIDED and not base.attributes[name].policy.aggregates
            if keys and result.status[name] is Status.CONFLICT:
                others.append(([(sign, plain(f"These rows conflict over {quote(name)}.", style))], None))
            elif not (keys and is_plain) and (result.known(name) or not self.question):
                others.append(([(sign, self.conclusions[name])], None))
            for key in keys:
                rows.setdefault(key, rule_row(base.rule(key), result, sign))
        return [*others, *rows.values()] if self.record.goal else [*rows.values(), *others]

    def conclusion_rows(self) -> Iterator[Row[str]]:
        for name, text in self.conclusions.items():
            symbol, _, style = _STATUSES[self.result.status[name]]
            yield (
                [(plain(f"{symbol} ", style), text.stylize("bold") if name == self.record.goal else text)],
                name,
            )

    def fact_rows(self) -> Iterator[Row[str]]:
        for name, value in self.consultation.answers:
            text = plain(stated(name, value), MUTED if value is None else "")
            if name in self.result.unknown_values:
                text += plain(" ▲ unexpected", WARNING)
            yield [(BULLET, text)], name


def _dead_ends(consultation: Consultation) -> frozenset[Value]:
    question = consultation.question
    if question is None or question.many or len(question.choices) > _MOST_TRIED:
        return frozenset()
    goal, _ = consultation.result.goal or (None, None)
    names = wanted(consultation.engine.base, goal)

    def is_dead_end(choice: Value) -> bool:
        try:
            status = consultation.answer(question.attribute, choice).result.status
        except InputError:  # A rule may test a value that the attribute's declaration refuses.
            return False
        return all(status.get(name) is Status.NO_RULE for name in names)

    return frozenset(filter(is_dead_end, question.choices))


def in_brief(session: Session) -> str:
    """Returns a session's outcome as one line, with all the outputs that go with its goal."""
    result, base = session.result, session.consultation.engine.base
    names = wanted(base, session.record.goal)[:_NAMES_IN_BRIEF]
    names = [name for name in names if name in result.status]
    if not (decided := [name for name in names if result.known(name)]) and session.question:
        return "? not finished"
    worst = min((result.status[name] for name in names), key=list(_STATUSES).index, default=Status.NO_RULE)
    parts = [_conclusion(result, name, True).plain for name in decided or names]
    if len(keys := [key for name in decided for key in deciding_rules(result, name)]) == 1:
        parts += [str(each) for each in base.rule(keys[0]).conclusions if each.attribute not in names]
    return f"{_STATUSES[worst][0]} {', '.join(parts)}"


def _conclusion(result: Result, name: str, by_rules: bool) -> Content:
    status = result.status[name]
    _, remark, style = _STATUSES[status]
    values = [quote(value) for value in result.known(name)]
    if reason := cause(result, name):
        return plain(f"{quote(name)}: {reason}", WARNING)
    if not values:
        return plain(f"{quote(name)}: {remark}", style)
    if not (by_rules or remark):
        remark, style = "given" if name in result.facts else "by default", MUTED
    conflict = status is Status.CONFLICT
    text = plain(f"{quote(name)} = {(' or ' if conflict else ', ').join(values)}", style * conflict)
    return text + plain(f" ({remark})", style) if remark else text


def why_asked(question: Question, base: RuleBase) -> list[Row[str]]:
    name = question.attribute
    rows: list[Row[str]] = []
    for rule in question.rules[:MOST_ROWS]:
        marked = [part for part in rule.parts if name in base.reads.get(formula_of(part) or NULL, ())]
        verb = "read" if marked else "tested"
        marked += [test for test in rule.conditions if test.attribute == name]
        lead = (
            "which bears on "
            if rows
            else f"{quote(name)} is {'required, and ' * question.required}{verb} by "
        )
        heading = plain(lead, MUTED) + plain(key_of(rule), "bold")
        rows.append(([(Content(), heading), (Content("  "), rule_text(rule, marked))], rule.key))
    return rows


def proof(explanation: Explanation, outcome: Outcome) -> list[Row[str]]:
    """Each row stands for the key of the rule that it belongs to."""
    steps, base = explanation.steps[:MOST_ROWS], outcome.consultation.engine.base
    last_child = {step.parent: index for index, step in enumerate(steps)}
    rows: list[Row[str]] = []
    guides: dict[int | None, str] = {None: ""}
    for index, step in enumerate(steps):
        above, is_last = guides[step.parent], last_child[step.parent] == index
        symbol, style = _STEPS.get(step.kind, ("", MUTED))
        if step.kind is StepKind.CONCLUSION and step.attribute in outcome.result.conflicts:
            symbol, style = "✖ ", f"bold {BAD}"
        parent = None if step.parent is None else steps[step.parent]
        subject = parent.attribute if parent and parent.kind is StepKind.CONCLUSION else None
        text = _step_text(step, style, base, subject)
        is_only = is_last and step.parent == index - 1
        if is_only and step.kind is StepKind.RULE and steps[index - 1].kind is StepKind.CONCLUSION:
            # A value and its one rule share a row, which halves the depth of a long chain.
            [(lead, value)], _ = rows.pop()
            rows.append(([(lead, Content.assemble(value, " ", text))], step.rule))
            guides[index] = above
            continue
        branch, below = ("", "") if step.parent is None else ("└ ", "  ") if is_last else ("├ ", "│ ")
        guides[index] = (above + below)[:_DEEPEST_INDENT]
        rows.append(([(plain(above + branch, GUIDE) + plain(symbol, style), text)], step.rule))
    if hidden := len(explanation.steps) - len(steps):
        rows.append(([(Content(), plain(f"and {hidden:,} more steps", MUTED))], None))
    return rows


def _step_text(step: Step, style: str, base: RuleBase, subject: str | None) -> Content:
    """The subject is the attribute whose value this step proves, if it proves one."""
    fact = stated(step.attribute, step.values) if step.attribute and step.values else None
    if fact and step.text.startswith(f"{fact} ("):
        return plain(fact, "" if style == GOOD else style) + plain(step.text.removeprefix(fact), MUTED)
    if step.kind is not StepKind.RULE or not step.rule:
        return plain(step.text, "" if style == GOOD else style)
    # The rule's own text is left out, since its conditions follow, each on a row.
    rule = base.rule(step.rule)
    text = plain(step.text.removesuffix(f": {rule.text}"), "$text-primary")
    # A table's outputs belong together, as a drug does with its route.
    others = [str(each) for each in rule.conclusions if each.attribute != subject]
    return text + plain(f", with {' AND '.join(others)}") if others and subject else text
