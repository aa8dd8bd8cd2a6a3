"""Builds GoRules models, by hand and at random."""

import random
import re
from itertools import pairwise

_VALUES = {
    "n": [0, 1, 2, 5, 2.5, -3],
    "m": [0, 1, 4, 0.1],
    "s": ["a", "A", "ab,é", "", "5", "true"],
    "t": [True, False],
    "l": [[], [1, 2], [5, 0, 2], ["a", "b"], [1, None], [[1, 2], 3]],
    "o": [{"k": 1}, {"k": "a", "j": 2}, {}],
    "day": ["2027-03-01", "2027-03-01 10:30:00", "2027-12-31T23:30:00-02:00", "10:30", 86400],
}
_rng = random.Random(0)
CASES = [
    {
        name: _rng.choice(values if _rng.random() < 0.85 else [1, "a", True, [1, 2], {"k": 1}])
        for name, values in _VALUES.items()
        if _rng.random() < 0.85
    }
    for _ in range(25)
]
# N, S, T and L stand for a number, a text, a truth and a list. The first three of each have no parts.
_FORMS = {
    "N": """n; m; 2; o.k; -1.5; N + N; N - N; N * N; N / 4; round(N / N, 2); N % N; N ^ 2; -N; (N); N ?? N; (T ? N : N);
        len(L); len(S); sum(L); min(L); max([N, N]); avg(L); abs(N); floor(N); ceil(N); round(N); number(S); l[0]; l[n];
        count(L, # > N); date(day); time(day); year(day); dayOfWeek(day); sum(values(o)); median(L); mode(L);
        trunc(N)""",
    "S": """s; 'a'; "5"; S + S; upper(S); trim(S); s ?? S; `${n}-${s}`; string(t); type(o.k); (T ? S : S);
        o[s]; s[0]""",
    "T": """t; true; n > 1; N > N; N <= N; N == N; S == S; S != S; n == null; o.k != 1; T and T; T or T; not (T); (T);
        N in [1..5); N not in (0..2]; S in ['a', null]; N in L; S in o; contains(S, S); contains(L, N); l == l;
        startsWith(S, 'a'); some(L, # > 1); all(L, # != N); none(L as x, x == N); one(L, # == 2); bool(S); bool(N);
        isNumeric(S); matches(S, '^a.*'); t == true; n > 1 and n < 5; s == 'a' or s == '5'""",
    "L": """l; [1, 2]; []; [N, N]; map(L, # * N); filter(L, # > N); flatten(L); l ?? []; split(S, ','); l[0:1];
        flatMap(L, [#, 1]); map(L, {n: #, m: n})""",
}
_CELLS = """1; 1, 2; > N; <= 2; [1..5]; (0..2), > 4; > 1 and < 5; != 1; null; != null; null, > 1; > 1, null;
        'a', '5'; < 2, > 2;
    not in [1, 2]; not in [0..2]; true; 1, 'a'; N; S; [N, N]; $ == N; contains($, 'a'); len($) > 1;
        1, 2 and 2; != 'a' and != null;
    some($, # > 1 and # < 5); > 4 or < 1 and > -1; not contains($, 1); m ?? 1; != true"""


def _expanded(rng, form, depth):
    def part(match):
        forms = re.split(r";\s+", _FORMS[match[0]])
        return _expanded(rng, rng.choice(forms if depth else forms[:3]), depth - 1)

    return re.sub(r"\b[NSTL]\b", part, form)


def expression(rng, wanted=None):
    return _expanded(rng, "T" if wanted else rng.choice("NNSTL"), rng.randint(1, 3))


def unary(rng):
    return _expanded(rng, rng.choice(re.split(r";\s+", _CELLS)), 1)


def table(inputs, outputs, rows, **settings):
    columns = [{"id": f"c{n}", "name": field, "field": field} for n, field in enumerate(inputs + outputs)]
    rules = [
        {"_id": f"row{n}", **{f"c{at}": cell for at, cell in enumerate(row)}} for n, row in enumerate(rows)
    ]
    content = {"inputs": columns[: len(inputs)], "outputs": columns[len(inputs) :], "rules": rules}
    return {
        "type": "decisionTableNode",
        "content": {"hitPolicy": "first", "passThrough": True, **content, **settings},
    }


def expressions(fields, **settings):
    listed = [{"id": key, "key": key, "value": value} for key, value in fields.items()]
    return {"type": "expressionNode", "content": {"passThrough": True, "expressions": listed, **settings}}


def model_of(*nodes, edges=None):
    nodes = [
        {"id": str(n), "name": f"node{n}", **node} for n, node in enumerate([{"type": "inputNode"}, *nodes])
    ]
    edges = edges or [(*pair, None) for pair in pairwise(range(len(nodes)))]
    return {
        "nodes": nodes,
        "edges": [
            {"id": f"e{n}", "sourceId": str(a), "targetId": str(b), "sourceHandle": handle}
            for n, (a, b, handle) in enumerate(edges)
        ],
    }


def random_model(rng):
    """Return a graph whose nodes overwrite the facts and each other, and cases for it."""
    fields = ["a", "b", "c", "o.x", "o.y"]

    def value():
        return rng.choice(
            ["1", "2", "3", rng.choice(fields), f"({rng.choice(fields)} ?? 0) + 1", "$nodes.node0.a"]
        )

    def node():
        settings = {"passThrough": rng.random() < 0.75}
        settings |= rng.choice(
            [{}] * 6
            + [{"outputPath": "p"}, {"inputField": "o", "outputPath": "o"}]
            + [
                {
                    "inputField": "items ?? []",
                    "executionMode": "loop",
                    "outputPath": rng.choice(["items", "q"]),
                }
            ]
        )
        if rng.random() < 0.35:
            return expressions({key: value() for key in rng.sample(fields, 2)}, **settings)
        if rng.random() < 0.2:
            settings = {"outputPath": "hits"} | settings | {"hitPolicy": "collect"}
        rows = [
            [rng.choice(["", "1", "> 1", "null", "!= 2"]), value(), rng.choice(["", value()])]
            for _ in range(2)
        ]
        return table([rng.choice(fields)], rng.sample(fields, 2), rows, **settings)

    def switch():
        tests = [f"{rng.choice(fields)} > 1", rng.choice(["", "a == 1"])]
        statements = [{"id": f"s{n}", "condition": test} for n, test in enumerate(tests)]
        return {
            "type": "switchNode",
            "content": {"hitPolicy": rng.choice(["first", "collect"]), "statements": statements},
        }

    nodes, edges = [{"type": "inputNode"}], []
    for number in range(1, rng.randint(3, 7)):
        sources = range(number)[-3:]
        for source in rng.sample(sources, min(len(sources), rng.choice([1, 1, 2]))):
            edges.append(
                (source, number, rng.choice(["s0", "s1"]) if nodes[source]["type"] == "switchNode" else None)
            )
        nodes.append(rng.choice([node] * 6 + [switch] * 2)() if number > 1 else node())

    # With three ends or more, zen's last merge changes objects that they share.
    ends = [n for n in range(len(nodes)) if all(edge[0] != n for edge in edges)]
    if len(ends) > 2 or rng.random() < 0.3:
        edges += [(end, len(nodes), "s0") for end in ends]
        nodes.append({"type": "outputNode"})

    def some(names):
        return {name: rng.randint(1, 3) for name in names if rng.random() < 0.6}

    cases = [some("abc") | {"o": some("xyz"), "items": [some("ab"), some("ac")]} for _ in range(8)]
    return model_of(*nodes[1:], edges=edges), cases
