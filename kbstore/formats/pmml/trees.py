"""This module turns a decision tree into a rule for each way in which a walk down it can end.

The missing-value strategies `none`, `lastPrediction`, `nullPrediction` and `defaultChild`, and both no-true-child
strategies, become tests such as `OR MISSING`, and rules for inner nodes. An inner node that surrogates give many ways
to reach becomes a concluded attribute, such as `node-7`. The strategies `weightedConfidence` and `aggregateNodes` are
refused.
"""

from kbstore.errors import InputError
from kbstore.formats.pmml.elements import choice, number, refusal, required, text
from kbstore.formats.pmml.expansion import Expansion
from kbstore.formats.pmml.logic import Premise
from kbstore.formats.pmml.predicates import predicate_of
from kbstore.formats.xml import Element
from kbstore.rules import Attribute, Condition, Rule

MOST_WAYS = 16
"""Surrogates multiply the ways to reach a node at each level. Past this many, the rules are chained."""
_ON_MISSING = ("none", "lastPrediction", "nullPrediction", "defaultChild")
_ON_NO_CHILD = ("returnNullPrediction", "returnLastPrediction")


def read_tree(model: Element, expansion: Expansion) -> tuple[Attribute, list[str]]:
    """Add the tree's rules, of which at most one gives a case its answer, and return its output and notes."""
    walk = _Walk(model, expansion)
    for root in model.all("Node")[:1]:
        predicate = predicate_of(root, expansion.schema)
        walk.visit(root, expansion.split([{}], predicate.true)[0], predicate.tests, None)
    note = f"The tree's missingValueStrategy is {walk.on_missing}, and its noTrueChildStrategy {walk.on_no_child}."
    return expansion.schema.output(), [note]


class _Walk:
    def __init__(self, model: Element, expansion: Expansion) -> None:
        self.on_missing = choice(model, "missingValueStrategy", _ON_MISSING)
        self.on_no_child = choice(model, "noTrueChildStrategy", _ON_NO_CHILD)
        self._expansion = expansion

    def visit(
        self, node: Element, cases: list[Premise], tests: tuple[Condition, ...], last: Rule | None
    ) -> None:
        """Follow the cases that reach a node. The `last` prediction is the nearest one above it."""
        expansion, own, children = self._expansion, self._prediction(node), node.all("Node")
        if not children:
            if own:
                expansion.add_stated(own, cases, tests)
            return
        if len(cases) > MOST_WAYS:
            cases = expansion.named(node, cases)
        predicates = [predicate_of(child, expansion.schema) for child in children]
        shares: list[list[Premise]] = []
        unknown: list[Premise] = []
        for predicate in predicates:
            taken, cases = expansion.split(cases, predicate.true)
            shares.append(taken)
            if self.on_missing != "none":
                cases, stopped = expansion.split(cases, predicate.false)
                unknown += stopped
            cases = expansion.joined(cases)
        if unknown and self.on_missing == "defaultChild":
            shares[_default_child(node, children)] += unknown
        for child, predicate, share in zip(children, predicates, shares, strict=True):
            self.visit(child, expansion.joined(share), tests + predicate.tests, own or last)
        ends = cases if own and self.on_no_child == "returnLastPrediction" else []
        ends += unknown if self.on_missing == "lastPrediction" else []
        if answer := own or last:
            rule = Rule(node.get("id"), (), answer.conclusions, confidence=answer.confidence, line=node.line)
            expansion.add(rule, expansion.possible(ends, valid=True))

    def _prediction(self, node: Element) -> Rule | None:
        """A node without a score predicts its commonest class."""
        for embedded in (*node.all("Regression"), *node.all("DecisionTree")):
            raise refusal(embedded, f"a <{embedded.tag}> model inside a node")
        classes = node.all("ScoreDistribution")
        score = text(node, "score")
        if score is None and classes:
            score = required(max(classes, key=_records), "value")
        if score is None:
            return None
        conclusion = self._expansion.schema.conclusion(score, node)
        support, total = number(node, "recordCount"), sum(map(_records, classes))
        confidence = None
        for one in classes:
            if text(one, "value") == score:
                confidence = number(one, "confidence") or (round(_records(one) / total, 6) if total else None)
        return Rule(node.get("id"), (), (conclusion,), support, confidence, line=node.line)


def _records(distribution: Element) -> float:
    return number(distribution, "recordCount") or 0


def _default_child(node: Element, children: list[Element]) -> int:
    name, names = required(node, "defaultChild").strip(), [child.get("id") for child in children]
    if name not in names:
        raise InputError(f"the defaultChild {name[:60]!r} is no child of its node", line=node.line)
    return names.index(name)
