"""A base as a chain of nodes: for each decision, a table that collects hits and a node that settles them.

The result of an exported model has `values`, with a list for each concluded attribute, `conflicts`, and `hits`, the
keys of the rules that fired. An export refuses cycles, a number of more than 28 digits, and the names `$` and
`$nodes`.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from kbstore.errors import InputError
from kbstore.formats.decisions import Table, exporting, filled, tables
from kbstore.formats.engines.expressions import Dialect, Expressions
from kbstore.formats.engines.rows import offered, require_plain
from kbstore.formats.engines.waits import Wait, waits
from kbstore.formats.gorules.cells import PATTERNS, cell, field, literal
from kbstore.inference.policies import Hit
from kbstore.rules import Attribute, Computed, Condition, Formula, Kind, Policy, RuleBase, Value

Node = dict[str, Any]
_NODE_SPACING = 300
_AGGREGATES = {Policy.SUM: "sum", Policy.MIN: "min", Policy.MAX: "max", Policy.COUNT: "len"}
_BY_RANK = (Policy.FIRST, Policy.PRIORITY, Policy.PREFERENCE)


class Graph:
    def __init__(self, base: RuleBase) -> None:
        for name in ("$", "$nodes"):
            if name in base.attributes:
                raise InputError(f"zen-engine keeps the name {name} for itself, so no attribute can have it")
        self._base = base
        self._tables = filled(base, [table for stratum in tables(base) for table in stratum])
        self._scratch = "kbstore"
        """The field of the context that holds the working."""
        while self._scratch in base.attributes:
            self._scratch += "_"
        self._working = {name: f"{self._scratch}.output{number}" for number, name in enumerate(base.outputs)}
        self._expressions = Expressions(base, Dialect("GoRules", PATTERNS, literal, self._one))
        self._waits = {name: wait for wait in waits(base) for name in wait.outputs}
        self._computed = {name for name, _ in base.usage.formulas}

    def model(self) -> Node:
        nodes: list[Node] = [{"type": "inputNode", "name": "Case"}]
        paths = [f"{self._scratch}.hits{number}" for number in range(len(self._tables))]
        for (table, hits), path in zip(self._tables.items(), paths, strict=True):
            if wait := self._waits.get(table.outputs[0].name):
                flags = {f"{self._working[each.name]}.withheld": self._lacks(wait) for each in table.outputs}
                nodes.append(_expressions(f"Require for {table.name}", flags, keep=True))
            nodes.append(self._table(table, hits, path))
            nodes.append(_expressions(f"Settle {table.name}", dict(self._settling(table, path)), keep=True))
        nodes += [self._answer(paths), {"type": "outputNode", "name": "Result"}]
        for number, node in enumerate(nodes):
            node.update(id=f"node{number}", position={"x": number * _NODE_SPACING, "y": 0})
        edges = [
            {
                "id": f"{source['id']}-{target['id']}",
                "type": "edge",
                "sourceId": source["id"],
                "targetId": target["id"],
            }
            for source, target in pairwise(nodes)
        ]
        return {"contentType": "application/vnd.gorules.decision", "nodes": nodes, "edges": edges}

    def _is_list(self, name: str) -> bool:
        return name in self._working or self._base.attributes[name].many

    def _lacks(self, wait: Wait) -> str:
        tests = [f"len({_as_list(name)}) == 0" for name in wait.required]
        tests += [f"{self._working[name]}.withheld and len({_as_list(name)}) == 0" for name in wait.earlier]
        return " or ".join(tests)

    def _one(self, attribute: Attribute) -> str:
        at = self._working.get(attribute.name)
        return f"({at}.conflict ? null : {at}.known[0])" if at else field(attribute.name)

    def _output(self, name: str, value: Value) -> str:
        if not isinstance(value, Formula):
            return literal(value)
        attribute = self._base.attributes[name]
        return f"{self._expressions.text(value, attribute)} ?? {_nothing(attribute)}"

    def _field(self, name: str) -> str:
        if isinstance(own := self._base.attributes[name].name, Computed):
            return self._expressions.text(own.formula, self._base.attributes[name])
        if name in self._working:
            return f"{self._working[name]}.known"
        return _as_list(name) if self._is_list(name) else field(name)

    def _table(self, table: Table, hits: list[Hit], path: str) -> Node:
        tested = dict.fromkeys(condition.attribute for hit in hits for condition in hit.rule.conditions)
        columns = {name: f"in{number}" for number, name in enumerate(tested)}
        outputs = {f"out{number}": output.name for number, output in enumerate(table.outputs)}
        ranks = {}
        if table.policy in (*_BY_RANK, Policy.OUTPUT_ORDER):
            hits = sorted(hits, key=table.rank)
            ranks = {rank: number for number, rank in enumerate(dict.fromkeys(map(table.rank, hits)))}
        extras = ["rule", *["rank"] * (table.policy in _BY_RANK), *["weight"] * (table.policy is Policy.VOTE)]
        rows, fields = [], dict[str, str]()
        # A withheld table has no hits.
        gate = {"allowed": "false"} if table.outputs[0].name in self._waits else {}
        for number, hit in enumerate(hits):
            with exporting(hit.rule):
                row = {"_id": f"row{number}", "_description": hit.rule.note, **self._cells(hit, columns)}
                fields |= {c.attribute: self._field(c.attribute) for c in hit.rule.conditions}
                given = {name: self._output(name, value) for name, value in offered(table, hit).items()}
                row |= gate | {out: given.get(name, "") for out, name in outputs.items()}
                known: dict[str, Value] = {
                    "rule": hit.rule.key,
                    "rank": ranks.get(table.rank(hit), 0) if ranks else 0,
                    "weight": hit.weight,
                }
                rows.append(row | {extra: literal(known[extra]) for extra in extras})
        inputs = [{"id": id_, "name": name, "field": fields[name]} for name, id_ in columns.items()]
        at = self._working[table.outputs[0].name]
        inputs += [
            {"id": id_, "name": "A required fact is lacking", "field": f"{at}.withheld"} for id_ in gate
        ]
        content = {
            "hitPolicy": "collect",
            "passThrough": True,
            "outputPath": path,
            "inputs": inputs,
            "outputs": [
                {"id": id_, "name": outputs.get(id_, id_), "field": id_} for id_ in (*outputs, *extras)
            ],
            "rules": rows,
        }
        return {"type": "decisionTableNode", "name": table.name, "content": content}

    def _cells(self, hit: Hit, columns: dict[str, str]) -> dict[str, str]:
        tests: dict[str, list[Condition]] = {}
        require_plain(self._base, hit.rule)
        for condition in hit.rule.conditions:
            tests.setdefault(condition.attribute, []).append(condition)
        cells = dict.fromkeys(columns.values(), "")
        return cells | {
            columns[name]: cell(each, is_list=self._is_list(name)) for name, each in tests.items()
        }

    def _settling(self, table: Table, hits: str) -> Iterator[tuple[str, str]]:
        """Expressions by field. `$.field` reads an earlier one."""
        policy, winners = table.policy, hits
        if policy in _BY_RANK:
            winners = f"filter({hits}, #.rank == {hits}[0].rank)"
        elif policy is Policy.VOTE:
            alike = " and ".join(f"other.out{n} == hit.out{n}" for n in range(len(table.outputs)))
            votes = f"sum(map(filter({hits} as other, {alike}), #.weight))"
            yield f"{hits}_most", f"max(flatten([0, map({hits} as hit, {votes})]))"
            winners = f"filter({hits} as hit, {votes} == $.{hits}_most)"
        for number, output in enumerate(table.outputs):
            at, default = self._working[output.name], table.default(output)
            given, offers, values = (f"$.{at}.{step}" for step in ("given", "offered", "values"))
            with exporting(output):
                fallback = "[]" if default is None else f"(len({given}) > 0 ? [] : [{literal(default)}])"
            if output.name in self._waits:
                fallback = f"({at}.withheld ? [] : {fallback})"
            yield f"{at}.given", _as_list(output.name)
            yield f"{at}.offered", f"filter(map({winners}, #.out{number}), # != null)"
            combined = self._combined(output, given, offers)
            yield f"{at}.all", f"len({offers}) > 0 ? {combined} : {fallback}"
            sides = values
            if output.name in self._computed and policy is not Policy.COUNT:
                sides = f"$.{at}.sides"
                yield f"{at}.sides", _distinct(f"$.{at}.all")
                yield f"{at}.values", f"filter({sides}, # != {_nothing(output)})"
            else:
                yield f"{at}.values", _distinct(f"$.{at}.all")
            yield f"{at}.known", f"len({values}) > 0 ? {values} : {given}"
            conflict = "false" if policy.collects else f"len({sides}) > 1"
            if policy is Policy.UNIQUE:
                conflict += f" or (len({offers}) > 0 and some({hits}, #.rule != {hits}[0].rule))"
            yield f"{at}.conflict", conflict

    def _combined(self, output: Attribute, given: str, offers: str) -> str:
        policy, nothing, is_computed = output.policy, _nothing(output), output.name in self._computed
        if not policy.aggregates:
            combined = f"flatten([{given}, {offers}])"
        elif output.kind is Kind.DATE and policy is not Policy.COUNT:
            best = f"{_AGGREGATES[policy]}(map({offers}, date(#)))"
            combined = f"filter({offers}, date(#) == {best})"
        else:
            combined = f"[{_AGGREGATES[policy]}({offers})]"
        if is_computed and policy.aggregates and policy is not Policy.COUNT:
            combined = f"({nothing} in {offers} ? [] : {combined})"
        if policy.picks or policy.aggregates:
            return f"(len({given}) > 0 ? {given} : {combined})"
        if is_computed:
            return f"(len({given}) > 0 ? filter({combined}, # != {nothing}) : {combined})"
        return combined

    def _answer(self, paths: list[str]) -> Node:
        working = [(literal(name), at) for name, at in self._working.items()]
        conflicts = ", ".join(f"{at}.conflict ? [{name}] : []" for name, at in working)
        answer = {
            "values": "{" + ", ".join(f"[{name}]: {at}.values" for name, at in working) + "}",
            "conflicts": f"flatten([{conflicts}])",
            "hits": f"map(flatten([{', '.join(paths)}]), #.rule)",
        }
        return _expressions("Answer", answer, keep=False)


def _nothing(attribute: Attribute) -> str:
    """Null takes part in a policy, unlike a blank cell, so a value of another type stands in for it."""
    return "0" if attribute.kind is Kind.BOOLEAN else "false"


def _as_list(name: str) -> str:
    return f"flatten([{field(name)} ?? []])"


def _distinct(values: str) -> str:
    """The language has no function for it."""
    firsts = f"filter([0..len({values}) - 1] as i, i == 0 or {values}[i] not in {values}[0:i - 1])"
    return f"len({values}) < 2 ? {values} : map({firsts}, {values}[#])"


def _expressions(name: str, fields: dict[str, str], *, keep: bool) -> Node:
    expressions = [{"id": key, "key": key, "value": value} for key, value in fields.items()]
    return {
        "type": "expressionNode",
        "name": name,
        "content": {"passThrough": keep, "expressions": expressions},
    }
