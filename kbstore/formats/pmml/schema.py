"""The schema of a model gives its inputs and its target.

A target's default value or likeliest prior is its `DEFAULT`. A rescaled target is refused, and so is a tested derived
field, unless it only changes the type of a number. Output fields, such as probabilities, are not computed.
"""

from dataclasses import replace

from kbstore.errors import InputError, not_found
from kbstore.formats.pmml.elements import choice, number, refusal, required, text
from kbstore.formats.pmml.fields import Field
from kbstore.formats.xml import Element
from kbstore.rules import Attribute, Conclusion, Kind, Value

_TARGETS = ("predicted", "target")
_UNCHANGED = {"rescaleFactor": 1, "rescaleConstant": 0}


class Schema:
    """It finds the fields that predicates name, and reads scores as values of the target."""

    def __init__(self, root: Element, model: Element) -> None:
        data = {required(one, "name"): one for one in root.child("DataDictionary").all("DataField")}
        mining = {required(one, "name"): one for one in model.child("MiningSchema").all("MiningField")}
        holders = root.child("TransformationDictionary"), model.child("LocalTransformations")
        self._derived = {one.get("name"): one for holder in holders for one in holder.all("DerivedField")}
        self.inputs: dict[str, Field] = {}
        targets = []
        for name, entry in mining.items():
            usage = entry.get("usageType") or "active"
            if name in data and usage == "active":
                self.inputs[name] = Field(data[name], entry)
            elif name in data and usage in _TARGETS:
                targets.append(Field(data[name], entry))
            elif usage in ("active", *_TARGETS) and name not in self._derived:
                raise InputError(f"the field {name[:60]!r} is not in the <DataDictionary>", line=entry.line)
        if len(targets) > 1:
            raise refusal(model, "a model with several target fields")
        self._is_regression = choice(model, "functionName", ("classification", "regression")) == "regression"
        unnamed = {"name": "prediction", "dataType": "double" if self._is_regression else "string"}
        self.target = targets[0] if targets else Field(Element("", unnamed, 0), Element("", None, 0))
        self._target_entry = model.child("Targets").child("Target")

    def field(self, element: Element) -> tuple[Field, bool, bool]:
        """Return a predicate's input, and whether the input and the threshold are rounded to 32 bits.

        Exporters often test a derived field that only converts an input to another type of number.
        """
        name, types = text(element, "dataField") or required(element, "field"), []
        while name not in self.inputs and name in self._derived:
            derived = self._derived[name]
            reference = derived.child("FieldRef")
            types.append(derived.get("dataType"))
            if not reference.tag or text(reference, "mapMissingTo") is not None or len(types) > 10:
                raise refusal(derived, f"derived fields, such as {name[:60]!r}, but for a change of type")
            name = required(reference, "field")
        if name not in self.inputs:
            error = not_found("active mining field", name[:60], self.inputs)
            error.line = element.line
            raise error
        field = self.inputs[name]
        field.require_known_type()
        for changed in set(types) - {field.type}:
            if not (field.kind.is_number and changed in ("float", "double")):
                raise refusal(element, f"a derived field that turns {name[:60]!r} into {changed[:60]!r}")
        types.append(field.type)
        return field, "float" in types, types[0] == "float"

    def conclusion(self, score: str, element: Element) -> Conclusion:
        return Conclusion(self.target.name, self.target.value(score, element))

    def output(self) -> Attribute:
        """Declare the target. Its default is the one for cases to which the model gives no answer."""
        entry = self._target_entry
        for name in ("castInteger", "min", "max", *_UNCHANGED):
            if entry.get(name) and (name not in _UNCHANGED or number(entry, name) != _UNCHANGED[name]):
                raise refusal(entry, f"the {name} of a <Target>")
        if self._is_regression:
            default = number(entry.child("TargetValue"), "defaultValue")
            return Attribute(self.target.name, Kind.NUMERIC, default=default)
        return replace(self.target.attribute, required=False, default=self._likeliest())

    def _likeliest(self) -> Value | None:
        priors = [one for one in self._target_entry.all("TargetValue") if one.get("priorProbability")]
        best = max(priors, key=lambda one: number(one, "priorProbability") or 0, default=None)
        return None if best is None else self.target.value(required(best, "value"), best)
