"""This module writes PMML models, makes random ones, and scores them directly, with no code of kbstore's."""

import operator
import shlex
from xml.etree import ElementTree

FIELDS = """
<DataField name="x" optype="continuous" dataType="double">
  <Interval closure="closedOpen" leftMargin="0" rightMargin="5"/><Value value="-9" property="missing"/>
</DataField>
<DataField name="n" optype="continuous" dataType="integer"/>
<DataField name="size" optype="ordinal" dataType="string">
  <Value value="small"/><Value value="quite big"/><Value value="huge"/><Value value="none" property="missing"/>
</DataField>
<DataField name="flag" optype="categorical" dataType="boolean"/>
<DataField name="y" optype="categorical" dataType="string">
  <Value value="c"/><Value value="a"/><Value value="b"/>
</DataField>"""
SIZES = ["small", "quite big", "huge"]
VALID = {"x": [0, 1, 1.5, 2, 3, 4.5], "n": [0, 1, 2, 3, 4], "size": SIZES, "flag": [True, False]}
INVALID = {"x": [-1, 5], "size": ["odd"]}
MARKS = {"x": [-9], "size": ["none"]}
COMPARISONS = {
    "equal": operator.eq,
    "notEqual": operator.ne,
    "lessThan": operator.lt,
    "lessOrEqual": operator.le,
    "greaterThan": operator.gt,
    "greaterOrEqual": operator.ge,
}


def pmml(tag, body, settings="", treatments=None, fields=FIELDS):
    names = [field.get("name") for field in ElementTree.fromstring(f"<a>{fields}</a>")]
    treatments = {"y": 'usageType="target"', **(treatments or {})}
    mining = "".join(f'<MiningField name="{name}" {treatments.get(name, "")}/>' for name in names)
    function = "" if "functionName" in settings else 'functionName="classification"'
    return f"""<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4"><Header/>
<DataDictionary>{fields}</DataDictionary>
<{tag} {function} {settings}><MiningSchema>{mining}</MiningSchema>
{body}</{tag}></PMML>"""


def rule_set(rules, method="firstHit", settings="", **more):
    body = f'<RuleSet {settings}><RuleSelectionMethod criterion="{method}"/>{rules}</RuleSet>'
    return pmml("RuleSetModel", body, **more)


def simple(field, sign, value=None):
    written = "" if value is None else f'value="{str(value).lower()}"'
    return f'<SimplePredicate field="{field}" operator="{sign}" {written}/>'


def compound(word, *parts):
    return f'<CompoundPredicate booleanOperator="{word}">{"".join(parts)}</CompoundPredicate>'


def random_predicate(random, depth=2):
    name, roll = random.choice(list(VALID)), random.random()
    if depth and roll < 0.45:
        parts = [random_predicate(random, depth - 1) for _ in range(random.randint(2, 3))]
        return compound(random.choice(["and", "or", "xor", "surrogate"]), *parts)
    if roll > 0.96:
        return random.choice(["<True/>", "<False/>"])
    if roll > 0.9:
        return simple(name, random.choice(["isMissing", "isNotMissing"]))
    if roll > 0.8 and name in ("n", "size"):
        items = " ".join(f'"{v}"' if name == "size" else str(v) for v in random.sample(VALID[name], 2))
        head = f'field="{name}" booleanOperator="{random.choice(["isIn", "isNotIn"])}"'
        array = f'<Array n="2" type="{"int" if name == "n" else "string"}">{items}</Array>'
        return f"<SimpleSetPredicate {head}>{array}</SimpleSetPredicate>"
    sign = random.choice(list(COMPARISONS)[: 2 if name == "flag" else 6])
    return simple(name, sign, random.choice(VALID[name]))


def random_treatments(random):
    as_value = 'invalidValueTreatment="asValue" invalidValueReplacement="{}"'
    as_missing = 'invalidValueTreatment="asMissing"'
    choices = {
        "x": [
            ["", 'missingValueReplacement="2"'],
            ["", 'invalidValueTreatment="asIs"', as_missing, as_value.format(3)],
            ["", *(f'outliers="as{how}Values" lowValue="1" highValue="3"' for how in ("Missing", "Extreme"))],
        ],
        "size": [["", 'missingValueReplacement="huge"'], ["", as_missing, as_value.format("small")]],
    }
    return {name: " ".join(map(random.choice, each)) for name, each in choices.items()}


def random_tree(random):
    def node(name, predicate, depth):
        names = (
            [f"{name}{n}" for n in range(random.randint(2, 3))] if depth and random.random() < 0.85 else []
        )
        children = "".join(node(one, random_predicate(random), depth - 1) for one in names)
        default = f'defaultChild="{random.choice(names)}"' if names else ""
        return f'<Node id="{name}" score="{random.choice("abc")}" {default}>{predicate}{children}</Node>'

    missing = random.choice(["none", "lastPrediction", "nullPrediction", "defaultChild"])
    no_child = random.choice(["returnNullPrediction", "returnLastPrediction"])
    settings = f'missingValueStrategy="{missing}" noTrueChildStrategy="{no_child}"'
    return pmml("TreeModel", node("n", "<True/>", 2), settings, random_treatments(random))


def random_rule_set(random):
    def rule():
        if random.random() < 0.2:
            return f"<CompoundRule>{random_predicate(random, 1)}{rule()}{rule()}</CompoundRule>"
        head = f'score="{random.choice("abc")}" weight="{random.choice([0.5, 1, 1, 2])}"'
        return f"<SimpleRule {head}>{random_predicate(random)}</SimpleRule>"

    method = random.choice(["firstHit", "weightedMax", "weightedSum"])
    default = random.choice(["", 'defaultScore="b"'])
    return rule_set("".join(rule() for _ in range(4)), method, default, treatments=random_treatments(random))


def random_case(random, model):
    """An invalid value comes only where the model says what to do with it."""
    case = {}
    for name, valid in VALID.items():
        treated = "invalidValueTreatment" in model.split(f'<MiningField name="{name}"')[1].split(">")[0]
        if random.random() > 0.25:
            case[name] = random.choice(valid + MARKS.get(name, []) + INVALID.get(name, []) * treated)
    return case


class Scorer:
    """It walks a model over the fields above for one case at a time. None stands for unknown."""

    def __init__(self, text):
        self.model = ElementTree.fromstring(text.replace('xmlns="', 'id="'))[-1]

    def __call__(self, case):
        self.facts = {f.get("name"): self.prepared(f, case) for f in self.model.find("MiningSchema")}
        if self.model.tag == "TreeModel":
            return self.walk(self.model.find("Node"))
        rules = self.model.find("RuleSet")
        fired = [(rule.get("score"), float(rule.get("weight"))) for rule in self.fired(rules)]
        if not fired:
            return rules.get("defaultScore")
        match rules[0].get("criterion"):
            case "firstHit":
                return fired[0][0]
            case "weightedMax":
                return max(fired, key=lambda pair: pair[1])[0]
        return max("cab", key=lambda name: sum(weight for score, weight in fired if score == name))

    def prepared(self, field, case):
        name = field.get("name")
        value = None if case.get(name) in MARKS.get(name, []) else case.get(name)
        if value in INVALID.get(name, []):
            replacement = typed(name, field.get("invalidValueReplacement"))
            value = value if field.get("invalidValueTreatment") == "asIs" else replacement
        elif value is not None and field.get("outliers") and not 1 <= value <= 3:
            value = min(max(value, 1), 3) if field.get("outliers") == "asExtremeValues" else None
        return typed(name, field.get("missingValueReplacement")) if value is None else value

    def fired(self, owner):
        for rule in owner:
            if rule.tag.endswith("Rule") and self.truth(rule[0]):
                yield from [rule] if rule.tag == "SimpleRule" else self.fired(rule)

    def walk(self, node):
        strategy, children = self.model.get("missingValueStrategy"), node.findall("Node")
        for child in children:
            truth = self.truth(child[0])
            if truth:
                return self.walk(child)
            if truth is None and strategy == "defaultChild":
                return self.walk(node.find(f"Node[@id='{node.get('defaultChild')}']"))
            if truth is None and strategy != "none":
                return node.get("score") if strategy == "lastPrediction" else None
        stays = not children or self.model.get("noTrueChildStrategy") == "returnLastPrediction"
        return node.get("score") if stays else None

    def truth(self, test):
        if test.tag in ("True", "False"):
            return test.tag == "True"
        word = test.get("booleanOperator") or test.get("operator")
        if test.tag == "CompoundPredicate":
            parts = [self.truth(part) for part in test]
            if word == "surrogate":
                return next((part for part in parts if part is not None), None)
            if word != "xor" and (word == "or") in parts:
                return word == "or"
            return None if None in parts else sum(parts) % 2 == 1 if word == "xor" else word == "and"
        name = test.get("field")
        fact = self.facts[name]
        if word.endswith("Missing"):
            return (fact is None) == (word == "isMissing")
        if fact is None:
            return None
        if test.tag == "SimpleSetPredicate":
            return (fact in [typed(name, item) for item in shlex.split(test[0].text)]) == (word == "isIn")
        place = SIZES.index if name == "size" else float
        return COMPARISONS[word](place(fact), place(typed(name, test.get("value"))))


def typed(name, text):
    if text is None or name == "size":
        return text
    return text == "true" if name == "flag" else float(text)
