import pytest

from tests import support


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_absent_third_party_files_skip_a_test_but_fail_it_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setattr(support, "DATA", tmp_path / "absent")
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised:
        support.data_file("papers/weather.rul")
    assert raised.type is outcome.Exception
