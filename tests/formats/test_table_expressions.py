"""Patterns, comparisons with other facts and arithmetic, as people write them in tables."""

import subprocess
import sys
from fnmatch import fnmatchcase
from itertools import product

import pytest

import kbstore
from kbstore.formats import FORMATS
from kbstore.inference import Engine
from kbstore.rules import parse_base
from tests.formats.reading import parsed, refusal, table, texts, with_part


def inputs(*cells):
    return table(*([cell, "", "z"] for cell in cells))


def outputs(*cells, name="rate"):
    return table(*(["x", ">0", cell] for cell in cells), header=["in:region", "in:base", f"out:{name}"])


TESTS = {
    'starts with(region, "SW")': ["SW*", "SW%", "starts with SW", "like 'SW%'", 'starts with(?, "SW")'],
    'ends with(region, "son")': ["*son", 'Ends with "son"'],
    'contains(region, "x")': ["*x*", 'contains "x"', 'contains(?, "x")', '{contains(?, "x")}'],
    'starts with(region, "E11.")': ["E11.x", "E11.*"],
    'starts with(region, "SW") or starts with(region, "SE")': [
        "SW*, SE*",
        "SW* or SE*",
        "starts with SW or SE",
    ],
    'region = "N1" or starts with(region, "SW")': ["N1, SW*"],
    'region != null and not(starts with(region, "SW"))': ["not SW*", "not(SW*)"],
    'region = null or starts with(region, "SW")': ["SW*, missing"],
    'not(matches(region, "calm"))': ["!~ calm"],
    'matches(region, "^(?:bad.*)$")': ["bad.*"],
    "region < limit": ["< limit", "<limit", "{region < limit}", "? < limit"],
    "region <= base * 0.4": ["<= base * 0.4", "≤ Base x 40%", "at most base*0.4"],
    "region >= 5 and region < base": [">= 5 and < base", "[5..base)"],
    "region = base + 5": ["base+5", "= base + 5", "{base + 5}"],
    "region != null and region != base": ["!= base"],
    "region < today()": ["< today", "<today()"],
}
SUMS = {
    "base * 1.2": [
        "base * 1.2",
        "base*1.2",
        "Base x 1.2",
        "=base * 1.2",
        "base × 120%",
        "{base*1.2}",
        "base * 1,2",
    ],
    "0.02 * base": ["2% of base"],
    "base - 5": ["base - 5", "base-5", "base minus $5"],
    "(base + 1) * -2": ["(base + 1) * -2"],
    "max(base / 12, 1000)": ["MAX(base / 12, $1,000.00)", "max(base/12; 1000)"],
    "prime - 0.005": ["prime - 0.5%", "prime - 50 bps"],
    "1.2 * salary": ["1.2x salary"],
    "salary * 2": ["salary*2"],
    "list price * 4.5": ["list price × 4.5"],
    "base + margin": ["base + margin"],
    "premium / 12": ["premium / 12"],
    "base": ["base"],
}


@pytest.mark.parametrize("meaning", TESTS)
def test_each_wording_of_a_computed_test(meaning):
    read = {cell: parsed("csv", inputs(cell)).rules[0].premise_text for cell in TESTS[meaning]}
    assert read == dict.fromkeys(TESTS[meaning], f"{{{meaning}}}")


@pytest.mark.parametrize("meaning", SUMS)
def test_each_wording_of_a_computed_output(meaning):
    read = {cell: parsed("csv", outputs(cell, "3")).rules[0].conclusion_text for cell in SUMS[meaning]}
    assert read == dict.fromkeys(SUMS[meaning], f"rate = {{{meaning}}}")


@pytest.mark.parametrize("pattern", ["SW*", "*1", "S*1", "SW?", "?W1", "*W*", "S+*1*"])
def test_a_pattern_matches_what_fnmatch_does(pattern):
    engine = Engine(parsed("csv", inputs(pattern)))
    for text in map("".join, product(["S", "SW", "S+", "X"], ["", "W", "1"], ["", "1", "1A"])):
        assert (engine.infer({"region": text}).get("d") == "z") == fnmatchcase(text, pattern), text


def test_beside_a_pattern_figures_are_codes():
    engine = Engine(parsed("csv", "zip,o\n90*,west\n10001,east"))
    assert [engine.infer({"zip": code}).get("o") for code in ("90210", 10001, "19000")] == [
        "west",
        "east",
        None,
    ]


@pytest.mark.parametrize(
    ("header", "cell", "premise"),
    [
        ("debt / income", ">0.4", "{debt / income} > 0.4"),
        ("in:Loan amount / Value", "<=80%", "{Loan amount / Value} <= 0.8"),
        ("base/region", "<1", "{base / region} < 1"),
        ("debt / income", "< base", "{debt / income < base}"),
        ("{upper case(name)}", "AL", "{upper case(name)} = AL"),
        ("Speed (km/h)", ">50", '"Speed (km/h)" > 50'),
        ("Price / kg", ">5", '"Price / kg" > 5'),
        ("Loan - amount", ">5", '"Loan - amount" > 5'),
        ("Yes/No", "Yes", "Yes/No = Yes"),
        ("Country / Area", "Peru", '"Country / Area" = Peru'),
        ('"debt / income"', ">0.4", '"debt / income" > 0.4'),
    ],
)
def test_a_header_computes_only_where_it_plainly_does(header, cell, premise):
    content = table([cell, "", "", "z"], header=[header, "base", "region", "o"])
    assert parsed("csv", content).rules[0].premise_text == premise


@pytest.mark.parametrize(
    "label", ["Grain Filling/Maturation", "A-C", "Price + VAT applies", "Tier - 1", "5 mg/kg"]
)
def test_a_label_stays_text_in_any_column(label):
    [rule, _] = parsed("csv", table([label, ">0", label], ["x", "", "3"], header=["a", "Price", "o"]))
    assert (rule.conditions[0].values, rule.conclusions[0].value) == ({label}, label)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (outputs("3", "=B2*2"), "cell C3: '=B2*2' may be arithmetic; write it in braces"),
        (outputs("3", "base x 10 mg"), "cell C3: 'base x 10 mg' may be arithmetic"),
        (outputs("3", "base * 1.2 (capped)"), "cell C3: 'base * 1.2 (capped)' may be arithmetic"),
        (outputs("Silver", "Gold + 1"), "cell C3: 'Gold + 1' may be arithmetic"),
        (outputs("base + 10%", name="price"), "cell C2: 'base + 10%' may add a share or points"),
        (outputs("{base *}"), "cell C2: in '{base *}', at character 7"),
        (inputs("Silver", ">= Gold"), "cell A3: '>= Gold' is not a test"),
        (inputs("SW* except SW1*"), "cell A2: 'SW* except SW1*' may be a label or a pattern"),
        (inputs("not {a > b}"), "cell A2: it has an expression among other tests"),
        (outputs("3", "1% of base, min $5"), "cell C3: '1% of base, min $5' may be arithmetic"),
        (inputs("4*", "5*"), "cell A2: '4*' may be a label or a pattern"),
        (inputs("Gold", "Gold*"), "cell A3: 'Gold*' may be a label or a pattern"),
        (
            "age,offer\n<18,youth\n>=18,adult\nzone,fee\nnorth,5",
            "cell A4: a second table seems to begin here",
        ),
    ],
)
def test_a_cell_in_doubt_stops_the_import(content, message):
    assert message in refusal("csv", content)


def test_the_summary_says_what_was_read_as_an_expression_and_text_undoes_it():
    content = "debt / income,postcode,rate\n>0.4,SW*,base * 1.2\n<=0.4,N*,3"
    notes = " ".join(parsed("csv", content).notes)
    for said in (
        "In cell A1, 'debt / income' was read as the expression {debt / income}",
        "In cell B2, 'SW*' was read as the expression {starts with(postcode, \"SW\")}, like 1 more",
        "In cell C2, 'base * 1.2' was read as the expression {base * 1.2}",
        "facts that no column tests: 'base', 'debt', 'income'",
    ):
        assert said in notes
    literal = parsed("csv", content, text=["debt / income", "postcode", "rate"])
    assert texts(literal)[0] == 'IF "debt / income" = ">0.4" AND postcode = "SW*" THEN rate = "base * 1.2"'


def test_a_table_without_expressions_does_not_load_their_language(tmp_path):
    (tmp_path / "t.csv").write_text("a/b,day,fee\nA-C,from 1.3.2027,$5\nx + y,before 1.3.2027,$6")
    script = "import sys, kbstore; kbstore.write(kbstore.read('t.csv'), 'u.csv')"
    script += "; sys.exit('kbstore.feel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False).returncode == 0


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx"])
def test_an_update_from_an_export_merges_the_whole_language(extension, tmp_path):
    text = (
        "ATTRIBUTE children INTEGER REQUIRED\n"
        "a: IF signed >= 2027-01-01 AND {debt / income} > 0.4 THEN rate = {base * 1.2} WITH owner = Risk\n"
        'b: IF children > 2 OR MISSING AND {starts with(zip, "9")} THEN rate = {null} WITH tags = (uk, "a, b")\n'
    )
    (tmp_path / "base.rules").write_text(text)
    path = tmp_path / f"edited.{extension}"
    with kbstore.open(tmp_path / "store.db") as store:
        kb = store.import_file(tmp_path / "base.rules")
        kb.export(path)
        with kb.edit() as edit:
            edit.replace("b", 'IF children > 3 THEN rate = 1 WITH source = "Policy 2"')
        expected = texts(kb.base())

        def edited(data):
            return data.replace(b"base * 1.2", b"base * 1.3").replace(b"=2027-01-01", b"= 15 Feb 2027")

        data = path.read_bytes()
        path.write_bytes(
            with_part(data, "xl/worksheets/sheet1.xml", edited) if extension == "xlsx" else edited(data)
        )
        kb.update(path)
        assert texts(kb.base()) == [expected[0].replace("1.2", "1.3").replace("01-01", "02-15"), expected[1]]


def test_a_decision_without_rows_comes_back_from_an_export():
    base = parse_base("ATTRIBUTE fee NUMERIC EXACT POLICY first")
    assert parsed("csv", FORMATS["csv"].write(base)).outputs == ("fee",)
