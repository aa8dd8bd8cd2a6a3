import json
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from kbstore import Engine, InputError, parse_base
from kbstore.inference import Consultation

ENGINE = Engine(
    parse_base("""
    ATTRIBUTE children INTEGER
    ATTRIBUTE due DATE POLICY min
    IF signed IN [2026-01-01..2026-03-31] THEN due = 2026-06-30
    IF signed >= 2026-03-31 THEN due = 2026-09-30
    IF children <= 4 THEN size = small
    IF children >= 5 THEN size = large
    """)
)
JUNE, SEPTEMBER = date(2026, 6, 30), date(2026, 9, 30)


@pytest.mark.parametrize(
    "signed",
    [
        date(2026, 3, 31),
        datetime(2026, 3, 31, 23, 59),
        datetime(2026, 3, 31, 23, tzinfo=timezone(timedelta(hours=-5))),
        pd.Timestamp("2026-03-31 10:00:00.000000001"),
        np.datetime64("2026-03-31"),
        np.datetime64("2026-03-31T12:00", "ns"),
        " 2026-03-31 ",
        "2026-03-31T23:30:00Z",
    ],
    ids=repr,
)
def test_a_date_may_come_in_any_usual_form(signed):
    result = ENGINE.infer({"signed": signed})
    assert (result["signed"], result["due"], type(result["due"])) == (date(2026, 3, 31), JUNE, date)
    table = ENGINE.infer_many(pd.DataFrame({"signed": [signed, None, pd.NaT]}))
    assert list(table["due_status"]) == ["decided", "facts missing", "facts missing"]
    assert (table["due"][0], type(table["due"][0])) == (JUNE, date)


@pytest.mark.parametrize(
    ("name", "fact", "message"),
    [
        ("signed", "31/03/2026", "write it as 2026-01-31"),
        ("signed", "2026-02-30", "the calendar has no 2026-02-30"),
        ("signed", 739_700, "is not one"),
        ("children", 2.5, "2.5 is not a whole number"),
        ("children", "2.5", "2.5 is not a whole number"),
        ("children", np.float32(2.5), "2.5 is not a whole number"),
        ("children", True, "true is not a whole number"),
    ],
)
def test_a_fact_of_another_kind_is_refused(name, fact, message):
    with pytest.raises(InputError, match=message):
        ENGINE.infer({name: fact})
    with pytest.raises(InputError, match=f"case 0: .*{message}"):
        ENGINE.infer_many(pd.DataFrame({name: [fact]}))


def test_a_whole_number_may_come_as_any_type():
    facts = [5, 5.0, "5.0", Decimal(5), np.int8(5), 2**70]
    assert {ENGINE.infer({"children": fact})["size"] for fact in facts} == {"large"}
    assert type(ENGINE.infer({"children": 5.0})["children"]) is int
    sizes = ENGINE.infer_many(pd.DataFrame({"children": [4, 5, np.nan]}))["size"]
    assert list(sizes[:2]) == ["small", "large"] and pd.isna(sizes[2])


def test_json_holds_dates_as_iso_text():
    session = Consultation(ENGINE, "due", [("signed", date(2026, 4, 1))])
    shown = json.loads(json.dumps(session.to_json()))
    assert (shown["answers"], shown["result"]["rows"]) == (
        [["signed", "2026-04-01"]],
        [{"due": "2026-09-30"}],
    )
    assert "2026-09-30" in json.dumps(session.result.how("due").to_json())
    assert Consultation(ENGINE, "due", shown["answers"]).result["due"] == SEPTEMBER
    assert Consultation(ENGINE, "due").question.attribute == "signed"
