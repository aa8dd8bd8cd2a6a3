import io

import openpyxl
import pytest

import kbstore
from tests.formats.reading import parsed, refusal

RISK = [["F", "age", "Risk Class"], [1, "<25", "high"], [2, "-", "low"]]
RATE = [
    ["Rate (hit policy: collect sum)"],
    ["id", "riskclass", "pet", "rate"],
    [1, "high", "-", 5],
    [2, "-", "dog", 2],
]
OTHERS = {
    "Front": [["Pricing"], ["Owner", "Ann"], ["Version", 3]],
    "Log": [["Date", "Author", "Change"], ["May", "Ann", "First draft"]],
    "Words": [["Term", "Definition"], ["age", "Years"]],
    "Tests": [["age", "pet", "rate"], [20, "dog", 7]],
    "QA": [["age", "Expected rate"], [20, "=1+1"]],
}


def book(hidden=(), **sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    made.save(file := io.BytesIO())
    return file.getvalue()


def logic(base):
    return [f"{rule.premise_text} -> {rule.conclusion_text}" for rule in base]


def answer(base, name, **facts):
    return kbstore.Engine(base).infer(facts).decision(name)


def test_sheets_chain_with_their_own_policies_and_the_rest_is_skipped():
    base = parsed("xlsx", book(["Old"], **OTHERS, Risk=RISK, Rate=RATE, Old=RISK))
    assert list(base.by_key) == ["Risk.1", "Risk.2", "Rate.1", "Rate.2"]
    assert (answer(base, "rate", age=20, pet="dog"), answer(base, "rate", age=40, pet="dog")) == (7, 2)
    assert all(f"{name!r} (" in base.notes[1] for name in (*OTHERS, "Old"))
    assert (
        "Table 'Risk': Columns: key F; input age (numeric); output Risk Class (symbolic); policy first."
        in base.notes
    )


@pytest.mark.parametrize("title", [[], [["Risk"]], [["Risk"], []], [["Risk"], ["Hit policy", "First"]]])
def test_tables_stand_one_under_another(title):
    rows = [*RATE, [], *title, *RISK]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    for base in parsed("csv", text), parsed("xlsx", book(All=rows)):
        assert answer(base, "rate", age=20, pet="dog") == 7


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (
            "grade,offer\na,gold\n\nregion,desk\nnorth,one",
            ["grade = a -> offer = gold", "region = north -> desk = one"],
        ),
        ("a,b\nx,y\n\nb,c,d\ny,1,z", ["a = x -> b = y", "b = y AND c = 1 -> d = z"]),
        ("a,b\nx,y\n\nin:c,out:d\n1,z", ["a = x -> b = y", "c = 1 -> d = z"]),
        ("a,b\nx,z\n\nu,v\nw,z", ["a = x -> b = z", "a = u -> b = v", "a = w -> b = z"]),
        ("Client,Acme\nOffice,Leeds\n\nin:a,out:b\nx,y", ["a = x -> b = y"]),
        ("n,band\n<9,1-8\n\nband,fee\n1-8,5", ["n < 9 -> band = 1-8", "band = 1-8 -> fee = 5"]),
    ],
)
def test_an_empty_row_parts_tables_only_before_a_header(text, rules):
    assert [line.replace('"', "") for line in logic(parsed("csv", text))] == rules


@pytest.mark.parametrize(
    "text",
    [
        "age,fee\n<5,1\n,\nCountry,fee\nfr,2",
        "plan,fee\nbasic,1\n\ntier,days\nbasic,2",
        "smoker,accept\nyes,no\n\ndiabetic,refer\nyes,no",
    ],
)
def test_the_summary_names_a_header_that_was_guessed(text):
    base = parsed("csv", text)
    assert [rule.line for rule in base] == [2, 5]
    assert any("Row 4 was read as the header" in note for note in base.notes)


def test_two_tables_conclude_one_attribute_only_if_their_rules_can_stand_together():
    plain = {"A": [["a", "d"], ["x", 1]], "B": [["b", "D"], ["y", 2]]}
    result = kbstore.Engine(parsed("xlsx", book(**plain))).infer({"a": "x", "b": "y"})
    assert result.decision("d") is None
    assert "'A' and 'B' both conclude 'Risk Class', each by the policy first" in refusal(
        "xlsx", book(A=RISK, B=RISK)
    )
    assert len(parsed("xlsx", book(A=RISK, B=RISK), policy="first")) == 4


def test_options_name_the_columns_of_any_table():
    data = book(
        A=[["age", "risk", "score"], ["18-35", "high", 1]],
        B=[["term", "Risk", "rate", "why"], [1, "high", 2, "x"]],
        C=[["u", "v"], [1, 2]],
    )
    base = parsed(
        "xlsx", data, outputs=["risk", "score", "rate"], notes=["why"], text=["age"], sheet=["a", "2"]
    )
    assert logic(base) == [
        "age = 18-35 -> risk = high AND score = 1",
        "term = 1 AND risk = high -> rate = 2",
    ]
    assert base.attributes["score"].group == "risk-score"
    assert "did you mean 'rate'" in refusal("xlsx", data, outputs=["rat"])


def test_errors_and_findings_name_the_sheet(tmp_path):
    assert "sheet 'Bad', line 3: cell A3" in refusal(
        "xlsx", book(Risk=RISK, Bad=[["n", "d"], ["<5", 1], ["[5..", 2]])
    )
    (path := tmp_path / "b.xlsx").write_bytes(book(Risk=RISK, Fee=[["n", "d"], ["<5", 1], ["<9", 2]]))
    errors = [f for f in kbstore.check_report(path).findings if f.reason.severity == "error"]
    assert errors
    assert {(f.to_json()["sheet"], f.line) for f in errors} <= {("Fee", 2), ("Fee", 3)}


def test_a_stored_base_exports_a_sheet_for_each_table_and_merges_it(tmp_path):
    (path := tmp_path / "b.xlsx").write_bytes(book(Risk=RISK, Rate=RATE))
    with kbstore.open(tmp_path / "s.db") as store:
        kb = store.create("b", kbstore.read(path))
        kb.export(path)
        assert kbstore.read(path) == kb.base()
        kb.add("extra: IF pet = cat THEN rate = 1")
        edited = openpyxl.load_workbook(path)
        assert edited.sheetnames == ["Risk", "Rate"]
        edited["Risk"]["B2"] = "<30"
        edited.save(path)
        kb.update(path)
        assert answer(kb.base(), "rate", age=27, pet="cat") == 6
        kb.export(path)
    assert openpyxl.load_workbook(path)["Rate"]["A4"].value == "extra"
