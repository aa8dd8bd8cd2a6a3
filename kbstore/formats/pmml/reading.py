"""This module finds the model in a PMML file, and makes a base of it."""

import re

from kbstore.errors import InputError
from kbstore.formats import xml
from kbstore.formats.format import ReadOptions
from kbstore.formats.pmml.elements import refusal
from kbstore.formats.pmml.expansion import Expansion
from kbstore.formats.pmml.rule_sets import read_rule_set
from kbstore.formats.pmml.schema import Schema
from kbstore.formats.pmml.trees import read_tree
from kbstore.rules import RuleBase

_NAMESPACE = re.compile(r"https?://www\.dmg\.org/PMML")
_NO_MODELS = ("Header", "MiningBuildTask", "DataDictionary", "TransformationDictionary")


def read(data: bytes, options: ReadOptions) -> RuleBase:
    root = xml.parse(data, options.encoding, _NAMESPACE, skipped="Extension")
    model = _model(root)
    schema = Schema(root, model)
    expansion = Expansion(schema, model)
    if model.tag == "TreeModel":
        output, notes = read_tree(model, expansion)
    else:
        output, notes = read_rule_set(model, expansion, options.policy)
    fields = schema.inputs.values()
    if strict := [field.name for field in fields if field.refuses_some]:
        notes.append(
            f"PMML gives no answer for an undeclared value of {', '.join(strict)}; "
            "here the rules still apply, and the answer points out the value."
        )
    if outputs := [one.get("name") for one in model.child("Output").all("OutputField")]:
        notes.append(f"Only the prediction is concluded, and not the output fields {', '.join(outputs)}.")
    attributes = [*(field.attribute for field in fields), output]
    return RuleBase.of(expansion.rules, attributes, notes=notes + expansion.notes)


def _model(root: xml.Element) -> xml.Element:
    if root.tag != "PMML":
        raise InputError("it is XML, but its root is not <PMML>")
    models = [child for child in root if child.tag not in _NO_MODELS]
    scorable = [model for model in models if model.get("isScorable") not in ("false", "0")]
    if not scorable:
        raise InputError("its model is marked isScorable=false" if models else "it holds no model")
    model, *others = scorable
    if model.tag not in ("RuleSetModel", "TreeModel"):
        raise refusal(model, f"the PMML model <{model.tag[:60]}>, only <RuleSetModel> and <TreeModel>")
    if others:
        raise refusal(others[0], "several models from one file; give each a file of its own")
    return model
