import json

import pytest

from kbstore.formats import FORMATS
from kbstore.rules import Kind, base_text, parse_base
from tests.formats.reading import parsed, refusal, texts

FILE = """{"rules": [
{"if": [{"attribute": "age", "ranges": [{">=": 18, "<": 65}]}], "then": [{"attribute": "ok", "value": true}]},
{"key": "k", "if": [{"attribute": "code", "not_in": ["3"]}], "then": [{"attribute": "ok", "value": false}]}
]}"""


def test_a_short_file_takes_its_kinds_from_its_values():
    base = parsed("json", FILE)
    assert texts(base) == ["IF age >= 18 AND age < 65 THEN ok = true", "IF code != 3 THEN ok = false"]
    assert [base.attributes[name].kind for name in ("age", "code", "ok")] == [
        Kind.NUMERIC,
        Kind.SYMBOLIC,
        Kind.BOOLEAN,
    ]
    assert [(rule.key, rule.line) for rule in base] == [("r1", 2), ("k", 3)]


def test_spellings_and_infinite_figures_are_kept_in_strict_json():
    base = parse_base("BASE codes\nIF icd = 250.10 THEN d = 1.0 WITH conviction = inf, lift = 1.0")
    data = FORMATS["json"].write(base)
    json.loads(data, parse_constant=pytest.fail)
    assert base_text(parsed("json", data)) == base_text(base)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("]}]", "]]", "line 2: it is not JSON"),
        ('"key"', '"kee"', "line 3: rule 2: a rule has no member 'kee'"),
        ('"k"', "7", "rule 2: key must be text"),
        ('"k"', '"k", "key": "j"', "the member 'key' is given twice"),
        ("18", "true", "rule 1: >= must be a number"),
        ("18", "NaN", "NaN is not a finite number"),
        ("18", "9" * 5000, "is not a finite number"),
        ("18", "70", "the range [70..65) holds no number"),
        ('["3"]', '["3"], "in": []', "a condition needs exactly one of"),
        ('["3"]', "[[]]", "a value must be text, a number"),
        ('{"rules"', '{"version": 3, "rules"', "it is in version 3 of the format"),
        ('{"rules"', '{"attributes": [{"name": "ok", "policy": "frist"}], "rules"', "did you mean 'first'"),
        (FILE, "[]", "the document must be an object"),
        (FILE, "[" * 100_000, "too many levels of nesting"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_json_is_refused_with_its_cause(old, new, message):
    assert message in refusal("json", FILE.replace(old, new))


def test_a_range_whose_only_end_is_null_is_refused():
    assert "ends are all null" in refusal("json", FILE.replace('{">=": 18, "<": 65}', '{"<": null}'))
