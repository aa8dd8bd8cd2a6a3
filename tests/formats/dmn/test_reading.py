import pytest

from kbstore import Engine, InputError, Kind, LimitError
from tests.formats.dmn.models import cell, decision, load, model, output, read


@pytest.mark.parametrize(
    ("text", "premises"),
    [
        ("-", ["TRUE"]),
        ("", ["TRUE"]),
        ('"a, b","c"', ['x IN ("a, b", c)']),
        (r'"q\"\\\u00e9\uD83D\uDE42\U01F642"', [r'x = "q\"\\é🙂🙂"']),
        ('not("a", "b")', ["x NOT IN (a, b) OR MISSING"]),
        ('!= "a"', ["x != a OR MISSING"]),
        ("= - 1.5e2", ["x = -150"]),
        ("<.5, >= 3, 2", ["x IN ((-inf..0.5), 2, [3..inf))"]),
        ("]1..2[", ["x > 1 AND x < 2"]),
        ("(-2 .. -1]", ["x > -2 AND x <= -1"]),
        ("not([1..2])", ["x IN ((-inf..1), (2..inf))"]),
        ("not(true)", ["x = false OR MISSING"]),
        ("null", ["x IS MISSING"]),
        ("not(null)", ["x IS KNOWN"]),
        ('"a", null', ["x = a OR MISSING"]),
        ('not("a", null)', ["x != a"]),
        ('["a", "b"]', ["x IN (a, b)"]),
        ('[date("2027-01-01")..@"2027-03-31"]', ["x >= 2027-01-01 AND x <= 2027-03-31"]),
        ("< limit", ["{x < limit}"]),
        ('< "m"', ['{x < "m"}']),
        ('contains(?, "a")', ['{contains(x, "a")}']),
        ("1,", ['{invalid "1," for "x"}']),
        ("? > 1 AND ? < 5", ['{invalid "? > 1 AND ? < 5" for "x"}']),
        ("lookup(?)", ['{opaque "lookup(?)" for "x"}']),
        ("${x > 1}", ['{opaque "${x > 1}" in "juel" for "x"}']),
    ],
)
def test_unary_tests(text, premises):
    assert [rule.premise_text for rule in load(decision("d", ["x"], [f"{text} | 1"]))] == premises


def test_a_row_must_fit_its_columns():
    with pytest.raises(InputError, match="line 3: decision 'd': a row has 1 input and 2 output cells"):
        load(decision("d", ["x"], ["0 | 0", "1 | 2 | 3"]))


@pytest.mark.parametrize(
    ("head", "test", "premise"),
    [
        ("a/b", "> 1", "{a / b} > 1"),
        ("a.b.c", '"x"', "a.b.c = x"),
        ("true", "a > b", "{a > b}"),
        ("", "1", '"input 1" = 1'),
    ],
)
def test_the_head_of_a_column_is_an_attribute(head, test, premise):
    assert load(decision("d", [head], [f"{test} | 1"])).rules[0].premise_text == premise


@pytest.mark.parametrize("name", ["Monthly Income", "Applicant.Age", "wiek_żony", "आयु", "a-b"])
def test_names_may_hold_spaces_paths_and_whatever_is_declared(name):
    assert load('<inputData name="a-b"/>', decision("d", [name], ["1 | 1"])).inputs == (name,)


@pytest.mark.parametrize(
    "namespace",
    [
        "http://www.omg.org/spec/DMN/20151101/dmn.xsd",
        "http://www.omg.org/spec/DMN/20180521/MODEL/",
        "https://www.omg.org/spec/DMN/20191111/MODEL/",
        "https://www.omg.org/spec/DMN/20211108/MODEL/",
        "https://www.omg.org/spec/DMN/20230324/MODEL/",
        "urn:the-models-own",
    ],
)
def test_every_version(namespace):
    assert len(read(model(decision("d", ["x"], ["1 | 2"]), namespace=namespace))) == 1


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('hitPolicy="FIRST"', [5]),
        ('hitPolicy="PRIORITY"', [7]),
        ('hitPolicy="RULE ORDER"', [5, 2, 7, 5]),
        ('hitPolicy="OUTPUT ORDER"', [7, 2, 5, 5]),
        ('hitPolicy="COLLECT"', [5, 2, 7, 5]),
        ('hitPolicy="COLLECT" aggregation="SUM"', [19]),
        ('hitPolicy="COLLECT" aggregation="MIN"', [2]),
        ('hitPolicy="COLLECT" aggregation="MAX"', [7]),
        ('hitPolicy="COLLECT" aggregation="COUNT"', [4]),
    ],
)
def test_hit_policies(table, expected):
    rows = ["> 0 | 5", "> 1 | 2", "> 9 | 1", "> 2 | 7", "> 3 | 5"]
    base = load(decision("d", ["x"], rows, [output(values="1, 7, 2, 5")], table))
    assert Engine(base).infer({"x": 4}).rows == [{"d": value} for value in expected]


@pytest.mark.parametrize(("table", "conflict"), [("", True), ('hitPolicy="ANY"', False)])
def test_only_any_allows_rows_that_agree_to_overlap(table, conflict):
    result = Engine(load(decision("d", ["x"], ["> 0 | 5", "> 1 | 5"], table=table))).infer({"x": 2})
    assert bool(result.conflicts) is conflict


def test_priority_goes_from_left_to_right_and_keeps_a_row_together():
    outputs = [output("z", '"hi", "lo"'), output("free"), output("a", "2, 1")]
    rows = ['- | "lo" | 1 | 2', '- | "hi" | 2 | 1', '> 5 | "hi" | 3 | 2']
    engine = Engine(load(decision("d", ["x"], rows, outputs, 'hitPolicy="PRIORITY"')))
    assert engine.infer({"x": 0}).rows == [{"z": "hi", "free": 2, "a": 1}]
    assert engine.infer({"x": 9}).rows == [{"z": "hi", "free": 3, "a": 2}]


def test_a_type_can_give_the_order_of_the_outputs():
    ranked = decision("d", ["x"], ['- | "a"', '- | "b"'], table='hitPolicy="PRIORITY"', type_ref="t")
    allowed = cell("allowedValues", '"b", "a"')
    item = f'<itemDefinition name="t"><typeRef>string</typeRef>{allowed}</itemDefinition>'
    assert Engine(load(item, ranked)).infer({})["d"] == "b"
    assert Engine(load(ranked)).infer({})["d"] == "a"
    assert "rank in order" in load(ranked).notes[0]


def test_defaults_hold_when_no_row_matches():
    outputs = [output("a", default='"no"'), output("b", default="0")]
    engine = Engine(load(decision("d", ["x"], ['1 | "yes" | 5'], outputs)))
    assert engine.infer({"x": 2}).rows == [{"a": "no", "b": 0}]
    blank = Engine(load(decision("d", ["x"], ['1 | "yes" | '], outputs)))
    assert blank.infer({"x": 1}).decision("d") == {"a": "yes", "b": None}


@pytest.mark.parametrize("reference", ["Risk", "level", "Risk.level"])
def test_a_table_feeds_another_by_either_name(reference):
    base = load(
        decision("Offer", [reference], ['"low" | true'], requires=["Risk"]),
        decision("Risk", ["age"], ['> 25 | "low"'], [output("level")]),
    )
    assert Engine(base).infer({"age": 30}).values == {"Risk": ("low",), "Offer": (True,)}


def test_a_null_from_another_table_passes_a_negation():
    base = load(
        decision("Risk", ["age"], ['< 25 | "high"']),
        decision("Offer", ["Risk"], ['not("high") | true'], requires=["Risk"]),
    )
    assert [Engine(base).infer({"age": age}).get("Offer") for age in (20, 30)] == [None, True]


def test_outputs_of_the_same_name_stay_apart():
    pair = [output("status"), output("rate")]
    base = load(
        decision("A", ["status"], ["1 | 2 | 3"], pair),
        decision("B", ["A.rate"], ["3 | 4 | 5"], [output("rate"), output("fee")], requires=["A"]),
    )
    assert Engine(base).infer({"status": 1}).values == {
        "A.status": (2,),
        "A.rate": (3,),
        "B.rate": (4,),
        "fee": (5,),
    }


def test_an_ambiguous_reference_is_refused_unless_a_requirement_settles_it():
    sources = [decision(name, ["x"], ["1 | 1"], [output("result")]) for name in "AB"]
    with pytest.raises(InputError, match="output of 2 tables"):
        load(*sources, decision("C", ["result"], ["1 | 1"], requires=["A", "B"]))
    assert (
        load(*sources, decision("C", ["result"], ["1 | 1"], requires=["B"])).rules[2].premise_text == "B = 1"
    )


def test_the_hits_of_another_table_are_a_list():
    base = load(
        decision("A", ["x"], ["> 0 | 1", "> 1 | 1"], table='hitPolicy="COLLECT"'),
        decision("B", ["A"], ["1 | 1", "count(?) = 2 | 2"], requires=["A"]),
    )
    assert Engine(base).infer({"x": 5}).decision("B") == 2


def test_types_and_quotes_give_kinds():
    data = '<inputData name="{}"><variable name="{}" typeRef="{}"/></inputData>'.format
    base = load(data("unused", "unused", "feel:boolean"), decision("d", ["code"], ['"7" | 1']))
    assert (base.attributes["unused"].kind, base.attributes["code"].kind) == (Kind.BOOLEAN, Kind.SYMBOLIC)
    assert (
        load(data("day", "day", "date"), decision("d", ["day"], ["- | 1"])).attributes["day"].kind
        is Kind.DATE
    )


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not well-formed"),
        (b"<a>\r\n<<<<<<< HEAD\r\n<b/>\r\n=======\r\n>>>>>>> main\r\n</a>", "a merge conflict starts here"),
        (b"<html/>", "not the <definitions> of a DMN model"),
        (model("<process/>", namespace="http://www.omg.org/spec/BPMN/20100524/MODEL"), "no DMN decision"),
        (b'<!DOCTYPE a [<!ATTLIST a b CDATA "in every element">]><a/>', "DOCTYPE"),
        (b'<?xml version="1.0" encoding="nope"?><a/>', "declared encoding"),
        (b'<!DOCTYPE a [<!ENTITY e "x"><!ENTITY f "&e;&e;">]><a>&f;</a>', "entities"),
        (b'<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><a>&e;</a>', "entities"),
        (model(decision("d", ["x"], ["1 | 1"], table='hitPolicy="BEST"')), "no hit policy 'BEST'"),
        (model(decision("d", ["x"], ["1 | 1"]) * 2), "have the name"),
        (
            model(
                '<itemDefinition name="a"><typeRef>b</typeRef></itemDefinition>',
                '<itemDefinition name="b"><typeRef>a</typeRef></itemDefinition>',
                decision("d", ["x"], ["1 | 1"], type_ref="a"),
            ),
            "by way of itself",
        ),
    ],
)
def test_bad_files(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@pytest.mark.parametrize(
    ("make", "what"),
    [
        (lambda: "<a>" * 100_000, "levels of XML"),
        (lambda: f'<a xmlns="{"n" * 1000}"/>', "namespace"),
        (lambda: "".join(f"<a{n}/>" for n in range(11_000)), "different names"),
        (lambda: f'<a b="{"n" * 2_000_000}"/>', "one XML element"),
    ],
)
def test_xml_past_a_limit_is_refused(make, what):
    with pytest.raises(LimitError, match=what):
        load(make())


def test_a_count_of_words_is_a_number_that_another_table_can_test():
    rows = ['> 0 | "late"', '> 1 | "late"', "> 2 | true"]
    base = load(
        decision("Faults", ["x"], rows, table='hitPolicy="COLLECT" aggregation="COUNT"'),
        decision("Stop", ["Faults"], ["> 1 | true", "<= 1 | false"], requires=["Faults"]),
    )
    answers = [Engine(base).infer({"x": x}) for x in (0, 2, 3)]
    assert [(a["Faults"], a["Stop"]) for a in answers] == [(0, False), (2, True), (3, True)]
    assert base.rules[0].note == 'Counts "late"'


def test_only_numbers_have_a_least():
    with pytest.raises(InputError, match="d is symbolic, so it cannot have the policy min"):
        load(decision("d", ["x"], ['1 | "a"'], table='hitPolicy="COLLECT" aggregation="MIN"'))


def test_a_default_stands_in_for_an_aggregate_of_nothing():
    table = 'hitPolicy="COLLECT" aggregation="MAX"'
    rows = ["< 10, >= 70 | 4", "> 80 | 6"]
    with_default = Engine(load(decision("d", ["x"], rows, [output(default="0")], table)))
    assert [with_default.infer({"x": x})["d"] for x in (5, 40, 90)] == [4, 0, 6]
    assert Engine(load(decision("d", ["x"], rows, table=table))).infer({"x": 40}).rows == []


def test_output_order_sorts_whole_rows_by_the_ranked_outputs():
    outputs = [output("Go/Stop", '"go", "stop"'), output("lane")]
    rows = ['- | "stop" | "a"', '- | "go" | "z"', '- | "go" | "b"']
    result = Engine(load(decision("d", ["x"], rows, outputs, 'hitPolicy="OUTPUT ORDER"'))).infer({})
    assert [tuple(row.items()) for row in result.rows] == [
        (("Go/Stop", light), ("lane", lane)) for light, lane in [("go", "z"), ("go", "b"), ("stop", "a")]
    ]


def test_accents_saved_apart_are_joined():
    (rule,) = load(decision("e\u0301", ["a\u0300"], ['"e\u0301" | 1']))
    assert rule.text == "IF à = é THEN é = 1"


def test_a_script_is_not_mistaken_for_feel():
    table = decision("d", ["x"], ["- | 1", "true | 2"])
    scripted = load(table.replace("<inputEntry ", '<inputEntry expressionLanguage="juel"'))
    assert scripted.rules[1].premise_text == '{opaque "true" in "juel" for "x"}'
    assert len(load(table.replace("<outputEntry ", '<outputEntry expressionLanguage="juel"'))) == 2


def test_what_another_file_decides_is_an_input_and_the_import_says_so():
    base = load('<import name="Other"/>', decision("d", ["Other.Risk"], ["1 | 1"]))
    assert base.inputs == ("Other.Risk",)
    assert "'Other' is no DMN model in this model's folder" in base.notes[0]


@pytest.mark.parametrize(
    ("declared", "saved", "option"),
    [
        ("UTF-8", "utf-8-sig", None),
        ("UTF-16", "utf-16", None),
        ("windows-1252", "cp1252", None),
        ("UTF-8", "cp1252", "cp1252"),
    ],
)
def test_encodings(declared, saved, option):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + model(decision("d", ["x"], ['1 | "é€"'])).decode()
    assert read(text.encode(saved), encoding=option).rules[0].conclusions[0].value == "é€"
