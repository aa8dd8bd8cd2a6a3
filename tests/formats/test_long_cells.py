from tests.formats.reading import parsed, refusal

SUM = " + ".join(["base * 1.2"] * 30)


def table(cell):
    return f"in:a,out:b\n1,base * 1.2\n2,{cell}\n".encode()


def test_a_sum_too_long_to_translate_is_not_taken_for_text():
    assert "write it in braces" in str(refusal("csv", table(SUM)))
    assert "base" in parsed("csv", table("{" + SUM + "}")).inputs


def test_long_prose_with_signs_stays_text():
    prose = " - ".join(["Ask the depot about the base rate"] * 12)
    assert parsed("csv", table(prose)).rules[1].conclusions[0].value == prose
