import io
import json
import random
import sys
from datetime import date
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kbstore.errors import InputError, LimitError
from kbstore.formats import chunks, read_table
from kbstore.formats.sheets.layout import Layout
from kbstore.formats.streams import text
from kbstore.formats.streams.opening import open_cases


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 1)
    monkeypatch.setattr(text, "BLOCK_BYTES", 999)


def streamed(path, **options):
    with open_cases(path, Layout(**options)) as stream:
        parts = list(stream.chunks())
    return stream, pd.concat([part.frame for part in parts]), [f for part in parts for f in part.faults]


def sheet(seed):
    """Only the last rows show the decimal mark, the order of the dates and the encoding."""
    dice = random.Random(seed)
    header, lines, total, part = "region;amount;signed;remark", ["Sales in May", ""], 0, 0
    lines.append(header)
    for number in range(700):
        amount = dice.randint(1, 9)
        total, part = total + amount * 1000, part + amount * 1000
        remark = dice.choice(["", "total loss", '"two\nlines"', "'=1"])
        lines.append(f"north;{amount}.000;0{dice.randint(1, 9)}/03/2027;{remark}")
        if dice.random() < 0.01:
            lines.append(dice.choice(["", header]))
        if number % 150 == 149:
            lines.append(f"Subtotal;{part};;")
            part = 0
    return [*lines, "Zürich-Süd;1,5;31/03/2027;größer", f"Grand total;{total + 1},5;;"]


@pytest.mark.parametrize(
    ("seed", "encoding", "end"), [(1, "utf-8-sig", "\r\n"), (2, "cp1252", "\n"), (3, "utf-16", "\r")]
)
def test_text_in_parts_is_read_as_it_is_whole(tmp_path, seed, encoding, end):
    path = tmp_path / "cases.csv"
    path.write_bytes(end.join(sheet(seed)).encode(encoding))
    whole = read_table(path)
    stream, frame, faults = streamed(path)
    pd.testing.assert_frame_equal(frame, whole)
    assert not faults and stream.count == len(frame) == 701
    assert set(stream.notes[1:]) == set(whole.attrs["notes"][1:])
    assert frame.iloc[-1].tolist() == ["Zürich-Süd", "1.5", "2027-03-31", "größer"]
    assert int(frame["amount"].iloc[0]) >= 1000 and frame["signed"].iloc[0].startswith("2027-03-0")


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("Total,7,", "looks like a row of totals"),
        (",1000,", "looks like a row of totals"),
        ('a,"1,2027-03-01', "quotation mark"),
        ("a,1,01/02/2027", "day or its month first"),
    ],
)
def test_what_puts_a_whole_file_in_doubt_stops_it_before_any_chunk(tmp_path, last, cause):
    (path := tmp_path / "cases.csv").write_text("name,n,day\n" + "a,2,2027-03-01\n" * 500 + last)
    with pytest.raises(InputError, match=f"line 502: .*{cause}"), open_cases(path, Layout()):
        pass


def test_a_bad_cell_or_a_row_that_runs_over_is_a_fault_of_its_row(tmp_path):
    rows = ["a,2,2027-03-01"] * 500
    rows[3], rows[300], rows[301], rows[400] = "a,2,,x", "a,#REF!,", "a,2,2027-02-30", "a,2,,y"
    (path := tmp_path / "cases.csv").write_text("\n".join(["name,n,day", *rows]))
    _, frame, faults = streamed(path)
    assert frame.shape == (500, 3)
    assert [(f.row, f.column, f.error.cause[:9]) for f in faults] == [
        (5, None, "cell D5: "),
        (302, "n", "cell B302"),
        (303, "day", "cell C303"),
        (402, None, "cell D402"),
    ]


def test_only_a_file_that_is_held_whole_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("kbstore.limits.FILE_BYTES", 100)
    (path := tmp_path / "cases.csv").write_text("a,b\n" + "x,y\n" * 500)
    assert streamed(path)[0].count == 500
    with pytest.raises(LimitError):
        read_table(path)


def test_json_lines_keep_their_types_and_may_bring_a_key_late(tmp_path):
    lines = [{"id": "007", "order": {"total": 1.5}}] * 300 + [
        {"facts": {"n": 2**60}, "expected": {"x": True}}
    ]
    (path := tmp_path / "cases.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, lines)), "utf-8")
    frame = read_table(path)
    assert frame.loc[1].tolist() == ["007", {"total": 1.5}, None, None]
    assert frame.loc[601].to_dict() == {"id": None, "order": None, "x": True, "n": 2**60}
    assert "facts" in read_table(path, expected=["facts.n"])
    path.write_text('{"facts": {"n": 1}, "base": "loans", "revision": 2}')
    assert list(read_table(path, expected=["n", "Base"])) == ["revision", "n"]


def test_a_broken_line_spoils_only_itself(tmp_path):
    deep = b'{"a":' + b"[" * 101 + b"]" * 101 + b"}"
    (path := tmp_path / "cases.jsonl").write_bytes(
        b'{"a": 1}\n{"a": \n[1]\n{"a": "\xff"}\n%b\n{"a": 2}' % deep
    )
    _, frame, faults = streamed(path)
    assert frame["a"].tolist() == [1, None, None, None, None, 2]
    for fault, cause in zip(faults, ["not valid JSON", "an object", "not UTF-8", "nesting"], strict=True):
        assert cause in fault.error.cause
    with pytest.raises(InputError, match=r"cases\.jsonl, line 2: this is not valid JSON"):
        read_table(path)
    path.write_text('{\n  "a": 1\n}')
    with pytest.raises(InputError, match="one object on each line"):
        streamed(path)


def test_parquet_keeps_its_types_from_a_file_or_a_pipe(tmp_path, monkeypatch):
    row = {"n": 2**60, "price": Decimal("1.10"), "day": date(2027, 3, 1), "order": {"items": [1, 2]}}
    pq.write_table(pa.Table.from_pylist([row] * 300 + [{}]), path := tmp_path / "cases.parquet")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    for frame in read_table(path), read_table("-"):
        assert frame.loc[300].to_dict() == row and frame.loc[301].isna().all()
    with pytest.raises(InputError, match="--separator does not apply to Parquet"):
        read_table(path, separator=";")
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="not Parquet, or it is damaged"):
        read_table(path)
