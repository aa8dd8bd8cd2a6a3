"""Other rule engines, each given a base by its quickest route. They take equalities and closed intervals."""

import json

import clips
import zen


def zen_table(base):
    """One `collect` decision table. Rows of a table do not chain."""
    (output,) = base.outputs
    blank = dict.fromkeys(base.inputs, "")
    rows = [
        {
            "_id": rule.key,
            **blank,
            **{test.attribute: _zen_cell(test) for test in rule.conditions},
            output: json.dumps(rule.conclusions[0].value),
        }
        for rule in base
    ]
    table = {
        "hitPolicy": "collect",
        "inputs": [{"id": name, "name": name, "field": name} for name in base.inputs],
        "outputs": [{"id": output, "name": output, "field": output}],
        "rules": rows,
    }
    nodes = [
        {"id": "in", "name": "in", "type": "inputNode"},
        {"id": "table", "name": "table", "type": "decisionTableNode", "content": table},
        {"id": "out", "name": "out", "type": "outputNode"},
    ]
    edges = [{"id": a + b, "sourceId": a, "targetId": b} for a, b in [("in", "table"), ("table", "out")]]
    return {"nodes": nodes, "edges": edges}


def _zen_cell(test):
    if test.intervals:
        return f"[{test.intervals[0].low}..{test.intervals[0].high}]"
    (value,) = test.values
    return json.dumps(value)


def zen_engine(table):
    """A function from a case to the rows that fire."""
    engine = zen.ZenEngine({"loader": {"type": "static", "content": {"rules": table}}})
    return lambda case: engine.evaluate("rules", case)["result"]


def clips_engine(base):
    """A function from a case to its conclusions, as attribute and value in turn, in one call into CLIPS."""
    environment = clips.Environment()
    environment.build(f"(deftemplate case {' '.join(f'(slot {name})' for name in base.inputs)})")
    environment.build("(deftemplate drawn (slot name) (slot value))")
    for rule in base:
        tests = [(test.attribute, *test.values) for test in rule.conditions]
        slots = " ".join(f"({name} {value})" for name, value in tests if name in base.inputs)
        drawn = " ".join(f"(drawn (name {n}) (value {v}))" for n, v in tests if n not in base.inputs)
        (then,) = rule.conclusions
        action = f"(assert (drawn (name {then.attribute}) (value {then.value})))"
        environment.build(f"(defrule {rule.key} (case {slots}) {drawn} => {action})")
    environment.build(
        f"""(deffunction consult ({" ".join(f"?{name}" for name in base.inputs)})
            (assert (case {" ".join(f"({name} ?{name})" for name in base.inputs)}))
            (run)
            (bind ?found (create$))
            (do-for-all-facts ((?f case)) TRUE (retract ?f))
            (do-for-all-facts ((?f drawn)) TRUE (bind ?found (create$ ?found ?f:name ?f:value)) (retract ?f))
            ?found)"""
    )
    return lambda case: environment.call("consult", *[clips.Symbol(case[name]) for name in base.inputs])
