"""In a consultation the engine asks for the facts that a goal needs, one at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from kbstore.caching import cached_property
from kbstore.errors import AN_ENGINE, InputError, require_type
from kbstore.inference.bounds import Bounds, Relevance, first_that_matters
from kbstore.inference.engine import Engine
from kbstore.inference.facts import Facts, Values
from kbstore.inference.requirements import chain_to
from kbstore.inference.result import Result
from kbstore.rules import Interval, Kind, Rule, Value, quote
from kbstore.rules.boxes import Typed
from kbstore.rules.values import jsonable

Answer = tuple[str, Value | Values | None]
"""An answer pairs an attribute with its value, its values if it takes many, or None for "don't know"."""


@dataclass(frozen=True)
class Question:
    """A question asks for one fact."""

    attribute: str
    """Give this name back with the answer."""
    text: str
    """This is the wording to show."""
    kind: Kind
    """This is the kind of value that is wanted."""
    choices: Values
    """These are the values that the base knows; a quantity has none. Any other value is a legal answer too."""
    many: bool
    """If this is true, the answer may be a list."""
    range: Interval | None
    """This is the declared range of the values."""
    rules: tuple[Rule, ...]
    """The reason for asking is a chain from a rule that tests the attribute to one that concludes the goal."""
    required: bool = False
    """Without an answer, nothing that could depend on it is decided."""

    @property
    def why(self) -> str:
        """This says in words why it is asked."""
        first, *rest = self.rules
        lines = [f"{quote(self.attribute)} is {'required, and ' * self.required}tested by {first}"]
        return "\n".join(lines + [f"which bears on {rule}" for rule in rest])

    def to_json(self) -> dict[str, Any]:
        return {
            "attribute": self.attribute,
            "text": self.text,
            "kind": str(self.kind),
            "choices": jsonable(list(self.choices)),
            "many": self.many,
            "required": self.required,
            "range": self.range and self.range.text(self.kind.spell_place),
            "rules": [rule.key for rule in self.rules],
            "why": self.why,
        }

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, init=False)
class Consultation:
    """A consultation is a session with no store. It is immutable, so `answer` and `retract` return a new one.

    It asks first for the input on which most of the goal's open rules depend. It asks for a concluded attribute
    only where cases must give it too: the items of association rules, and an attribute that follows from itself and
    is `MANY` or has no input to start from. Rules may cover for each other, as `a = x`, `a != x` and `a IS MISSING`
    do with one conclusion. It leaves out such a pointless question once at most 1,024 combinations of answers
    remain.
    """

    engine: Engine = field(repr=False)
    """This engine answers."""
    goal: str | None
    """The goal is an attribute to decide, `attribute = value` to prove, or None for every conclusion."""
    answers: tuple[Answer, ...]
    """Each pairs an attribute with its value, or with None for "don't know"."""
    now: datetime | None
    """This is the clock of the whole consultation, or None if no expression reads one."""

    def __init__(
        self,
        engine: Engine,
        goal: str | None = None,
        answers: Iterable[Sequence[Any]] = (),
        *,
        now: date | None = None,
    ) -> None:
        require_type(engine, Engine, AN_ENGINE)
        network = engine.network
        if goal is not None:
            network.goal(goal)
        latest: dict[str, Value | Values | None] = {}
        if plan := network.plan:
            answers = [part for name, given in answers for part in plan.spread({name: given}).items()]
        for name, given in answers:
            values, attribute = network.read(name, given), engine.base.attributes[name]
            latest.pop(name, None)
            several = attribute.many or attribute.policy.collects
            latest[name] = None if not values else values if several else values[0]
        vars(self).update(engine=engine, goal=goal, answers=tuple(latest.items()), now=network.at(now).now)

    def answer(self, attribute: str, value: Any) -> "Consultation":
        """Any attribute may be answered, asked or not. A second answer replaces the first."""
        known = self.engine.base.attributes.get(attribute)
        if known and known.path and not known.kind.is_text and type(value) is str:
            value = Typed(value)  # A nested base converts no types, but an answer comes from a keyboard.
        return Consultation(self.engine, self.goal, (*self.answers, (attribute, value)), now=self.now)

    def retract(self, attribute: str) -> "Consultation":
        """Take back an answer. It raises `InputError` if none was given."""
        kept = [answer for answer in self.answers if answer[0] != attribute]
        if len(kept) == len(self.answers):
            raise InputError(f"{quote(self.engine.base.attribute(attribute).name)} has not been answered")
        return Consultation(self.engine, self.goal, kept, now=self.now)

    @property
    def facts(self) -> dict[str, Value | Values]:
        """The facts are the answers other than "don't know"."""
        return {name: value for name, value in self.answers if value is not None}

    @cached_property
    def result(self) -> Result:
        """The result is what follows from the answers so far."""
        return self.engine.infer(self.facts, self.goal, now=self.now)

    @cached_property
    def question(self) -> Question | None:
        """This is the next question, or None once no unknown fact can change the answer."""
        name, value = self.result.goal or (None, None)
        if question := self._requirement(name):
            return question
        if name in self.result.withheld:
            return None
        proved = value is not None and self.result.goal_reached
        if not proved and (question := self._observation()):
            return question
        question = self._next(name, value)
        if question or name is None or not proved:
            return question
        # The value is proved, but another may yet conflict with it.
        return None if self.engine.base.attributes[name].policy.collects else self._next(name, None)

    def _requirement(self, goal: str | None) -> Question | None:
        """Ask for a required fact, unless all that waits for it also waits for one that is not known."""
        network, waiting, answered = self.engine.network, self.result.withheld, dict(self.answers)
        for name in waiting if goal is None else waiting.keys() & {goal}:
            if name not in self.facts and answered.keys().isdisjoint(waiting[name]):
                first = min(waiting[name], key=network.base.required.index)
                return self._about(first, list(chain_to(network, waiting, name, first)))
        return None

    def _observation(self) -> Question | None:
        """Ask for what most of the possible rules on observed attributes test."""
        network, result = self.result.network, self.result
        if not network.observed:
            return None
        rules = network.concluding(network.observed)
        for name in network.observed:
            rules |= network.index.testing(name)
        unanswered = set(network.askable).difference(dict(self.answers))
        for name, testing in (
            Bounds.of(network, result.scope, result.facts, unanswered).awaited(rules).items()
        ):
            return self._about(name, [rule for _, rule in network.index.rules(testing & -testing)])
        return None

    def _next(self, goal: str | None, hypothesis: Value | None) -> Question | None:
        network, facts = self.result.network, self.result.facts
        relevance = Relevance(network, goal, facts, dict(self.answers), hypothesis)

        def answer(further: Facts) -> object:
            run = Result.of(network, {**facts, **further}, relevance.scope)
            if goal is not None and (value := hypothesis) is not None:
                return value in run.known(goal) and (True, value in run.uncontested[0].get(goal, (value,)))
            return [
                (run.known(n), n in run.outcome[1], run.contested.get(n), n in run.unsupported)
                for n in relevance.goals
            ]

        name = first_that_matters(relevance, answer)
        return None if name is None else self._about(name, relevance.reasons(name))

    def _about(self, name: str, reasons: Sequence[Rule]) -> Question:
        vocabulary = self.engine.network.vocabulary[name]
        attribute = vocabulary.attribute
        choices = () if vocabulary.is_continuous else tuple(vocabulary.known)
        text = attribute.question or f"What is {quote(name)}?"
        shape = attribute.kind, choices, attribute.many, attribute.range
        return Question(name, text, *shape, tuple(reasons), attribute.required)

    def to_json(self) -> dict[str, Any]:
        return {
            "goal": self.goal,
            "answers": [[name, jsonable(list(v) if isinstance(v, tuple) else v)] for name, v in self.answers],
            "question": self.question and self.question.to_json(),
            "result": self.result.to_json(),
        }
