"""Follows the data through a model's nodes, and drafts the rules of each.

An expression becomes a rule with a computed conclusion, and a statement of a switch a rule that chooses a branch. A
function, custom or decision node is opaque, and so is every field that it may have changed. So are `d(...)` and its
methods, `rand` and other rare functions, a column such as `tags[]` under `first`, and the text of a computed
fraction.
"""

import json
from collections.abc import Iterator
from functools import partial, reduce
from typing import NamedTuple

from kbstore import limits
from kbstore.feel import tree
from kbstore.formats.gorules.reading.conditions import Test, spelt
from kbstore.formats.gorules.reading.draft import Draft, Row, Slot, Tests, nodes_of, tests_in
from kbstore.formats.gorules.reading.model import Step, walk
from kbstore.formats.gorules.reading.nodes import Transform, path_of
from kbstore.formats.gorules.zen.data import (
    ABSENT,
    Data,
    Given,
    Layer,
    merged,
    received,
    written,
)
from kbstore.formats.gorules.zen.terms import Term, all_of, constant, fill
from kbstore.formats.gorules.zen.translation import Scope
from kbstore.rules import Condition, Opaque
from kbstore.rules.conditions import either, equals


class _Outcome(NamedTuple):
    data: Data
    active: Tests
    """The node runs only if these hold."""


class Flow:
    def __init__(self, steps: list[Step]) -> None:
        self.draft = Draft()
        self._case = Given(self.draft.fact)
        self._outcomes: dict[Step, _Outcome] = {}
        self._named: dict[str, _Outcome] = {}
        self._branches: dict[tuple[Step, str], Test] = {}
        done: set[Step] = set()
        for step in walk([step for step in steps if step.type == "inputNode"], done):
            self._run(step, self._case if step.type == "inputNode" else ABSENT)
        self.result = self._result(steps)
        # Nodes that are not connected give no result, but their rules are still worth a review.
        for step in walk(steps[::-1], done):
            self._run(step, self._case)

    def _result(self, steps: list[Step]) -> Data:
        """Merge the ends of the graph. Zen stops at the first output node that it reaches."""
        layers, ended = {}, list[tree.Node]()
        for step, (data, active) in self._outcomes.items():
            if not step.following:
                layers[step] = Layer(data, [*nodes_of(active), *ended])
            if step.type == "outputNode":
                if not active:
                    break
                ended.append(fill("not(a)", all_of(nodes_of(active))))
        # If no branch runs, zen gives nothing at all; what the branches agree on is then kept.
        return merged([layers[step] for step in steps if step in layers], one_applies=bool(layers))

    def _arrivals(self, step: Step) -> Iterator[_Outcome]:
        for source, handle in reversed(step.incoming):  # The earliest edge wins.
            data, active = self._outcomes[source]
            if source.type != "switchNode":
                yield _Outcome(data, active)
            elif branch := self._branches.get((source, handle)):
                yield _Outcome(data, (*active, branch))

    def _run(self, step: Step, start: Data) -> None:
        name = step.name[:100] or "Node"
        arrivals = list(self._arrivals(step))
        data = start
        active: Tests = (Test(tree.Literal(False)),) if step.incoming else ()
        if arrivals:
            active = self._any([each.active for each in arrivals], name)
            layers = [
                Layer(each.data, nodes_of([t for t in each.active if t not in active])) for each in arrivals
            ]
            data = received(merged(layers, one_applies=True))
        scope = Scope(data, partial(self._node, active))
        match step.type:
            case "inputNode" | "outputNode":
                pass
            case "switchNode":
                self._switch(step, name, scope, active)
            case "decisionTableNode" | "expressionNode":
                data = Transform(self.draft, name, step.content, active).run(step.type, scope)
            case _:
                data = self._opaque(step, name, data, active)
        self._outcomes[step] = self._named[step.name] = _Outcome(data, active)

    def _node(self, active: Tests, name: str) -> Data:
        data, own = self._named.get(name, (ABSENT, ()))
        return merged([Layer(data, nodes_of([test for test in own if test not in active]))])

    def _any(self, options: list[Tests], name: str) -> Tests:
        """Return tests that hold if all those of any option do."""
        shortest = min(options, key=len)
        if all(test in option for option in options for test in shortest):
            return shortest
        subject = shortest[-1].subject
        if subject and all(
            option[:-1] == shortest[:-1] and option[-1].subject == subject for option in options
        ):
            return (
                *shortest[:-1],
                _test(subject, reduce(either, (option[-1].condition for option in options))),
            )
        slot = Slot((f"{name} runs",), name, is_field=False)
        for option in options:
            self.draft.add(Row("", option, {slot: constant(True)}))
        return (_test(self.draft.data(slot, [constant(True)]).term(), equals("", True)),)

    def _switch(self, step: Step, name: str, scope: Scope, active: Tests) -> None:
        """Each statement is a rule. Under `first` they choose a branch, and otherwise each opens its own."""
        picks = step.content.choice("hitPolicy", "first", "collect") == "first"
        shared = Slot((f"{name} branch",), name, is_field=False)
        for number, statement in enumerate(step.content.items("statements"), start=1):
            slot = shared if picks else Slot((f"{name} branch {number}",), name, is_field=False)
            value: str | bool = f"branch {number}" if picks else True
            tests = tests_in(statement.text("condition"), scope)
            self.draft.add(Row(statement.text("id"), active + tests, {slot: constant(value)}))
            subject = self.draft.data(slot, [constant(value)]).term()
            self._branches[step, statement.text("id")] = _test(subject, equals("", value))

    def _opaque(self, step: Step, name: str, data: Data, active: Tests) -> Data:
        content = step.item.members.get("content")
        code = content.get("source", content) if isinstance(content, dict) else content
        text = (code if isinstance(code, str) else json.dumps(code))[: limits.VALUE_CHARACTERS]
        opaque = Opaque(text, "javascript" if step.type == "functionNode" else step.type[:100])
        result = self.draft.store(
            Slot((f"{name} result",), name, is_field=False), opaque, active, step.item.text("id")
        )
        if step.type == "decisionNode" and (path := path_of(step.content.text("outputPath"))):
            return written(data if step.content.flag("passThrough") else ABSENT, path, result)
        return result


def _test(subject: Term, condition: Condition) -> Test:
    return Test(spelt(subject.node, condition), subject, condition)
