"""This module makes rules from scikit-learn's fitted trees and forests."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from kbstore import limits
from kbstore.errors import InputError
from kbstore.rules import Attribute, Conclusion, Condition, Interval, Kind, Policy, Rule, RuleBase, in_range
from kbstore.rules.intervals import Intervals, complement, intersection, union

_LEAF = -1
_FALLBACK_NOTE = "Where the tree sends a case with missing values"


class _Allowed(NamedTuple):
    """This is what a feature may be, in a case that reaches some node."""

    numbers: Intervals = (Interval(),)
    missing: bool = True


def from_tree(
    model: Any,
    feature_names: Sequence[str] | None = None,
    target: str | Sequence[str] = "target",
    *,
    missing: bool = True,
    exact: bool = True,
) -> RuleBase:
    """Make rules that predict as a fitted decision tree does, with one for each leaf.

    It takes a classifier or a regressor, with one output or several. Features keep the names that the model
    was fitted with, unless you give `feature_names`.

    Further rules, under the policy `first`, send missing values where the tree does. With `missing=False`, a
    case that lacks a value on its path is undecided instead. Thresholds have many digits, as scikit-learn
    compares in single precision. With `exact=False` they are short decimals, and a value that equals one to
    about seven digits may fall on its other side.
    """
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    _require_fitted(model, (DecisionTreeClassifier, DecisionTreeRegressor), "tree_", "decision tree")
    source = _Model(model, feature_names, target)
    rules, fallbacks = [], []
    for node, path in _leaves(model.tree_, exact):
        rule = source.rule(f"leaf-{node}", model.tree_, node, path)
        rules.append(rule)
        # "In this range or missing" is no single test. So the test is left out, and order does its work.
        required = {feature: a for feature, a in path.items() if not (a.missing and a.numbers)}
        if missing and len(required) < len(path):
            conditions = source.rule("", model.tree_, node, required).conditions
            fallbacks.append(Rule(f"{rule.key}-missing", conditions, rule.conclusions, note=_FALLBACK_NOTE))
    return source.base(rules + fallbacks, Policy.FIRST if fallbacks else Policy.CONFLICT)


def from_forest(
    model: Any,
    feature_names: Sequence[str] | None = None,
    target: str | Sequence[str] = "target",
    *,
    exact: bool = True,
) -> RuleBase:
    """Make a rule for each leaf of each tree of a random forest or an extra-trees model, for review.

    A classifier's leaves vote by their shares of each class, so it predicts as the forest does, and a tie is
    a conflict. A regressor's values are collected.
    """
    from sklearn import ensemble

    forests = (
        *(ensemble.RandomForestClassifier, ensemble.RandomForestRegressor),
        *(ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor),
    )
    _require_fitted(model, forests, "estimators_", "random forest or extra-trees model")
    source = _Model(model, feature_names, target)
    trees = [estimator.tree_ for estimator in model.estimators_]
    limits.require(sum(tree.n_leaves for tree in trees), limits.RULES, "rules in one base")
    rules = []
    for number, tree in enumerate(trees):
        for node, path in _leaves(tree, exact):
            rule = source.rule(f"tree-{number}-leaf-{node}", tree, node, path)
            rules.append(replace(rule, conclusions=source.votes(tree, node)) if source.classes else rule)
    return source.base(rules, Policy.VOTE if source.classes else Policy.COLLECT)


def _require_fitted(model: object, kinds: tuple[type, ...], fitted: str, what: str) -> None:
    if not isinstance(model, kinds):
        raise InputError(f"a {type(model).__name__} is not a scikit-learn {what}")
    if not hasattr(model, fitted):
        raise InputError(f"the {type(model).__name__} has not been fitted; call its `fit` first")


class _Model:
    """These are the names and classes that the trees of one model share."""

    def __init__(self, model: Any, features: Sequence[str] | None, target: str | Sequence[str]) -> None:
        count, outputs = model.n_features_in_, model.n_outputs_
        if features is None:
            features = getattr(model, "feature_names_in_", [f"x{number}" for number in range(count)])
        self.features = [str(name) for name in features]
        self.targets = [target] if isinstance(target, str) else [str(name) for name in target]
        if len(self.features) != count:
            raise InputError(f"the model has {count} features, and {len(self.features)} names were given")
        if len(self.targets) != outputs:
            raise InputError(f"the model has {outputs} outputs, so it needs that many names as its target")
        if len({*self.features, *self.targets}) < count + outputs:
            raise InputError("the names of the features and the target must all differ")
        self.classes: list[list[Any]] = []
        if hasattr(model, "classes_"):
            self.classes = [each.tolist() for each in (model.classes_ if outputs > 1 else [model.classes_])]

    def rule(self, key: str, tree: Any, node: int, path: dict[int, _Allowed]) -> Rule:
        tests = ((self.features[feature], allowed.numbers) for feature, allowed in path.items())
        conditions = tuple(
            in_range(name, numbers) if numbers else Condition(name, missing=True) for name, numbers in tests
        )
        shares, weight = tree.value[node], float(tree.weighted_n_node_samples[node])
        values, confidence = shares[:, 0].tolist(), None
        if self.classes:
            values = [classes[row.argmax()] for classes, row in zip(self.classes, shares, strict=True)]
            confidence = float(shares.max(axis=1).min())
            weight *= confidence
        return Rule(
            key, conditions, tuple(map(Conclusion, self.targets, values)), round(weight, 6), confidence
        )

    def votes(self, tree: Any, node: int) -> tuple[Conclusion, ...]:
        """Return each class in a leaf, with its share as support, since scikit-learn averages those shares."""
        return tuple(
            Conclusion(name, value, share)
            for name, classes, shares in zip(
                self.targets, self.classes, tree.value[node].tolist(), strict=True
            )
            for value, share in zip(classes, shares, strict=False)  # Shares are padded to the longest output.
            if share
        )

    def base(self, rules: list[Rule], policy: Policy) -> RuleBase:
        attributes = [Attribute(name, Kind.NUMERIC) for name in self.features]
        for number, name in enumerate(self.targets):
            classes = self.classes[number] if self.classes else []
            kind = Kind.of(classes[0]) if classes else Kind.NUMERIC
            attributes.append(Attribute(name, kind, values=tuple(classes), policy=policy))
        return RuleBase.of(rules, attributes)


def _leaves(tree: Any, exact: bool) -> Iterator[tuple[int, dict[int, _Allowed]]]:
    """Yield each leaf that a case can reach. At every split, the side that takes missing values comes last."""
    left, right, features = tree.children_left, tree.children_right, tree.feature
    thresholds, missing_left = tree.threshold, tree.missing_go_to_left
    stack: list[tuple[int, dict[int, _Allowed]]] = [(0, {})]
    while stack:
        node, path = stack.pop()
        if left[node] == _LEAF:
            yield node, path
            continue
        feature, below = int(features[node]), union([_at_most(float(thresholds[node]), exact)])
        before = path.get(feature, _Allowed())
        sides = [(left[node], below), (right[node], complement(below))]
        for number, (child, numbers) in enumerate(sides if missing_left[node] else reversed(sides)):
            allowed = _Allowed(intersection(before.numbers, numbers), before.missing and number == 0)
            if any(allowed):
                stack.append((int(child), {**path, feature: allowed}))


def _at_most(threshold: float, exact: bool) -> Interval:
    """Return the numbers that go left. scikit-learn rounds a value to single precision before it compares."""
    if math.isinf(threshold):
        return Interval()
    last = np.float32(threshold)
    if not exact:
        return Interval.compared("<=", float(f"{threshold:.7g}"))
    if float(last) > threshold:
        last = np.nextafter(last, np.float32(-np.inf))
    halfway = (float(last) + float(np.nextafter(last, np.float32(np.inf)))) / 2
    return Interval(high=halfway, high_closed=bool(np.float32(halfway) == last))
