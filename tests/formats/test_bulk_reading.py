import gc

import openpyxl
import pytest

import kbstore


@pytest.mark.parametrize("enabled", [True, False])
def test_reading_leaves_the_garbage_collector_as_it_was(tmp_path, enabled):
    (tmp_path / "good.rules").write_text("IF a = 1 THEN b = 2\n")
    (tmp_path / "bad.rules").write_text("IF a = THEN\n")
    (gc.enable if enabled else gc.disable)()
    try:
        kbstore.read(tmp_path / "good.rules")
        with pytest.raises(kbstore.InputError):
            kbstore.read(tmp_path / "bad.rules")
        assert gc.isenabled() is enabled
    finally:
        gc.enable()


def test_a_written_sheet_states_its_true_size(tmp_path):
    kbstore.write(kbstore.parse_base("IF a = 1 THEN b = 2\nIF c = x THEN b = 3\n"), tmp_path / "t.xlsx")
    stated, found = (openpyxl.load_workbook(tmp_path / "t.xlsx", read_only=way) for way in (True, False))
    assert stated.active.calculate_dimension() == found.active.calculate_dimension()
    stated.close()
