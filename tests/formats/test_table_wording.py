"""A cell means what its author meant, or the import stops and names it."""

import pytest

from kbstore.formats import FORMATS
from kbstore.inference import Engine
from kbstore.rules import parse_base
from kbstore.rules.values import quoted
from tests.formats.reading import parsed, refusal, table, texts, workbook


def inputs(*cells):
    return table(*([cell, "", "z"] for cell in cells))


def outputs(*cells):
    return table(*(["x", ">0", cell] for cell in cells))


READ = {
    "TRUE": ["*", "any", "ANY", "All", "(any)", "Any value", "all regions", "Don't care", "--"],
    "region IN (a, b)": ["a or b", "a OR b", "either a or b", "a|b", '"a" or "b"', "in (a, b)", "a and/or b"],
    "region IN (a, b, c)": ["a, b or c", "a, b, or c", "a or b Or c", "one of a, b, c"],
    'region IN (CA, "OR", WA)': ["WA, OR, CA", "WA or OR or CA", "WA, CA, OR"],
    'region IN ("new build", "old flat")': ["new build or old flat"],
    "region IN (1, 2)": ["1 or 2"],
    "region != a": ["not a", "NOT a", "is not a", "all except a", "anything but a", "other than a"],
    "region NOT IN (a, b)": [
        "not a or b",
        "not (a or b)",
        "neither a nor b",
        "not in (a, b)",
        "not a and not b",
    ],
    "region = 0.071": ["7.1%", "7,1 %", "=7.1%"],
    "region = 1200.5": ["$1,200.50", "1.200,50 €", "USD 1200.5"],
    "region IN (1000, 2000)": ["$1,000, $2,000", "$1,000 or $2,000", "$1,000; $2,000", "1,000 or 2,000"],
    "region IN (0.05, 0.1)": ["5%, 10%", "5%,10%", "5% or 10%"],
    "region > 0.85 AND region <= 0.95": ["(85%..95%]", ">85% and <=95%", "(85..95%]"],
    "region >= 0.1 AND region <= 0.2": [
        "10%-20%",
        "10-20%",
        "10 to 20%",
        "between 10% and 20%",
        "from 10% to 20%",
    ],
    "region >= 1000 AND region <= 25000": ["$1,000 - $25,000", "£1,000 to £25,000", "[$1,000..$25,000]"],
    "region < 25000": ["<$25,000", "Under $25,000", "less than 25,000", "not >= 25000"],
    "region >= 50000 AND region <= 1500000": ["$50k-$1.5m", "£50K to £1.5M", "50 000 - 1 500 000"],
    "region > 6 AND region <= 7": ["over 6 up to 7", "over 6 but not over 7", "above 6 and at most 7"],
    'region IN ("24 months", "36 months")': ["24 or 36 months", "24, 36 months"],
    "region <= 5": ["up to 5", "5 or less", "at most 5", "not more than 5"],
    "region >= 65": ["65 or older", "65 and over", "at least 65", "$65+"],
}
LABELS = [
    *("Not applicable", "not known", "Not started", "Nottingham", "Oregon", "all risks", "Allergy", "Other"),
    *("with or without fever", "High school or less", "contains nuts", "Sure?", "?", "A+", "O-", "24/7"),
    *("2025-06-01", "1 May 2025", "Jan-Mar", "COVID-19", "Tier 1 - basic", "R&D", "yes/no", "100% cotton"),
]
UNREAD = {
    "a range of dates": ["Jun 1 - Aug 31", "1-15 June"],
    "depends on other rows": ["otherwise", "All others", "ditto"],
    "needs an order": ["BBB or better"],
    "mixes values with a negation": ["a or not b", "a and not b"],
    "is not a test": ["age > 5", "[5%..8%"],
}
COMPUTED = [
    *("SW*", "*son", "bad.*", "!~ calm", "SW?", "E11.x", "starts with SW", "< base", "under base", "{base}"),
    "base x 10 mg",
    *(
        "base * 1.2",
        "base*1.2",
        "1.2 x base",
        "Base + 5",
        "base - 5",
        "base / 12",
        "2% of base",
        "(base + 1) * 2",
    ),
    *("prime + 1.5%", "prime - 0.5%", "max(base, 5)", "=B2*2", "10 * 2", "salary × 4.5", "premium / 12"),
]
PROSE = [
    "aspirin + 2 tablets",
    *(
        "aspirin + rest",
        "Trimethoprim / Sulfadimidine",
        "2 x daily",
        "5 mg/kg",
        "A+",
        "A*",
        "24/7",
        "Tier - 1",
    ),
    *(
        "50% off",
        "$10 / month",
        "refer - base too low",
        "all",
        "call or write",
        "not covered",
        "1 - 2",
        "Gold - $40",
    ),
    *("base rate applies", "2025-06-01 to 2025-08-31", "see note *", "2+1", "1 of 3", "B-2", "x/y"),
]


@pytest.mark.parametrize("meaning", READ)
def test_each_wording_of_a_test(meaning):
    read = {cell: parsed("csv", inputs(cell)).rules[0].premise_text for cell in READ[meaning]}
    assert read == dict.fromkeys(READ[meaning], meaning)


@pytest.mark.parametrize("cell", LABELS)
def test_a_label_stays_a_label(cell):
    assert parsed("csv", inputs(cell, "north")).rules[0].conditions[0].values == {cell}


@pytest.mark.parametrize(("cause", "cell"), [(cause, cell) for cause in UNREAD for cell in UNREAD[cause]])
def test_what_no_rule_can_test_stops_the_import(cause, cell):
    message = refusal("csv", inputs("-", cell))
    assert "cell A3: " in message
    assert cause in message


def test_prose_in_an_output_is_one_value():
    assert [rule.conclusions[0].value for rule in parsed("csv", outputs(*PROSE))] == PROSE


@pytest.mark.parametrize(
    ("cells", "meaning"),
    [
        (["Not a member", "Member"], "region != Member"),
        (["Not insured", "Insured"], "region != Insured"),
        (["not north", "south"], "region != north"),
        (["5 or more", "4"], "region >= 5"),
        (["5 or more", "none"], 'region = "5 or more"'),
        (["15%", "exempt", "reduced"], 'region = "15%"'),
        (["15%", '"exempt"'], 'region = "15%"'),
        (["0-5 kg", "over 5kg"], "region >= 0 AND region <= 5"),
        (["<18 Years", "18 years old", "65+ years"], "region < 18"),
        (["1 year and over", "any", "0"], "region >= 1"),
        (["3+ claims", "1-2 claims"], "region >= 3"),
        ([">=7.5 mmol/L"], "region >= 7.5"),
        (["10 to 20 percent"], "region >= 0.1 AND region <= 0.2"),
        (["10k-20k", "30K+"], "region >= 10000 AND region <= 20000"),
        (["4k", "8k"], "region = 4k"),
        (["5 kg", "10 kg"], 'region = "5 kg"'),
        (["20s-30s", "3G-4G"], "region = 20s-30s"),
        (["1-2 days", "never", "always"], 'region = "1-2 days"'),
        (["A*", "A", "B"], 'region = "A*"'),
    ],
)
def test_the_column_settles_a_phrase(cells, meaning):
    assert parsed("csv", inputs(*cells)).rules[0].premise_text == meaning


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (inputs("Pending", "Not approved"), "cell A3: 'Not approved' may be a label or a negation"),
        (inputs("$0 - $500", "N/A"), "cell A3: 'N/A' is not a number"),
        (inputs("15%", "n/a"), "cell A3: 'n/a' is not a number"),
        (inputs("$5", "$9", "tbd"), "cell A4: 'tbd' is not a number"),
        (inputs("0-5 kg", "heavy"), "cell A3: 'heavy' is not a number"),
        (inputs("1-3 days", "1-2 weeks"), "cell A3: '1-2 weeks' and '1-3 days' have different units"),
        ("plan,fee\na,1\nb,2\nTOTAL,3", "cell A4: this looks like a row of totals"),
        (inputs("Y", "N", "Y/N"), "cell A4: 'Y/N' may be one value or a choice"),
        (inputs("-", "$50-$100k"), "cell A3: $50 may be in the same thousands"),
        (inputs("<$5", ">€5"), "cell A3: '>€5' and '<$5' have different units"),
        (outputs("2%", "$40"), "cell C3: '$40' and '2%' have different units"),
        (inputs("<80%", ">80"), "cell A3: '>80' stands among percentages"),
    ],
)
def test_a_cell_that_its_column_leaves_in_doubt_stops_the_import(content, message):
    assert message in refusal("csv", content)


def test_a_price_list_answers_in_numbers():
    rows = ["north or south", "(80%..90%]", "$1,040"], ["West", "*", "$12.50"], ["ANY", "<=80%", "0"]
    for base in (
        parsed("csv", table(*rows)),
        parsed("xlsx", workbook(["in:region", "in:base", "out:d"], *rows)),
    ):
        cases = [("south", 0.9), ("West", 2), ("east", 0.8), ("east", 0.81)]
        answers = [Engine(base).infer({"region": r, "base": b}).get("d") for r, b in cases]
        assert answers == [1040, 12.5, 0, None]


def test_a_word_for_nothing_leaves_the_amounts_of_an_output_numbers():
    base = parsed("csv", "age,fee\n<5,N/A\n[5..18),free\n>=18,$7.50")
    assert [Engine(base).infer({"age": age}).get("fee") for age in (2, 9, 30)] == [None, 0, 7.5]
    assert texts(base)[0] == "IF age < 5 THEN fee = {null}"
    several = parsed("csv", "in:a,out:ok,out:rate\nx,no,none\ny,yes,4%")
    assert texts(several) == [
        "IF a = x THEN ok = no AND rate = {null}",
        "IF a = y THEN ok = yes AND rate = 0.04",
    ]


def test_amounts_show_the_decimal_mark():
    content = table(["a", "<1.500 €", "2,5%"], separator=";")
    assert texts(parsed("csv", content)) == ["IF region = a AND base < 1500 THEN d = 0.025"]
    content = table(["a", "[0..85%]", "1.500"], ["b", ">85,5%", "2"], separator=";")
    assert parsed("csv", content).rules[0].conclusions[0].value == 1500


EVERY = [
    *(cell for cells in (*READ.values(), *UNREAD.values()) for cell in cells if '"' not in cell),
    *(*LABELS, *COMPUTED, *PROSE, "base", "Not approved", "USD 40", "Y", "N", "Y/N", "kg"),
    *("0-5 kg", "under 5 kg", "65+ years", "n/a", "free", "10k-20k", "30k+"),
    *("before 1.6.2025", "Mar - May 2027", "March 1st, 2027", "a, missing", "a or blank", "missing"),
]


def test_text_takes_each_cell_as_it_is_written():
    base = parsed("csv", table(*([cell, "", cell] for cell in EVERY)), text=["region", "d"])
    assert [(*rule.conditions[0].values, rule.conclusions[0].value) for rule in base] == [
        (c, c) for c in EVERY
    ]


@pytest.mark.parametrize("name", ["csv", "xlsx"])
def test_a_literal_value_comes_back_from_an_export(name):
    lines = [f"IF base > 0 AND a{n} = {quoted(c)} THEN d{n} = {quoted(c)}" for n, c in enumerate(EVERY)]
    for base in parse_base("\n".join(lines)), parsed("csv", inputs(*EVERY), text=["region"]):
        back = parsed(name, FORMATS[name].write(base))
        assert (texts(back), back.attributes) == (texts(base), base.attributes)
