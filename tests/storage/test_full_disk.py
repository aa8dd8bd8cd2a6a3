"""A full disk loses nothing, and the message says that it is full."""

import errno
import os
import subprocess
import sys
from unittest.mock import Mock

import pytest

import kbstore
from tests.storage.support import loans, program, ranking, sql

needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")


def test_a_full_disk_loses_nothing(tmp_path):
    with kbstore.open(tmp_path / "store.db") as store:
        before = ranking(loans(store))
    code = """
        import resource, signal
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        store = kbstore.open(sys.argv[1])
        big = kbstore.parse_base("".join(f"IF a = v{n} THEN b = y\\n" for n in range(5000)))
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
        try:
            store.create("big", big)
        except kbstore.StoreError as error:
            print(error)
    """
    with program(code, str(tmp_path / "store.db")) as process:
        assert "the disk is full" in process.communicate()[0]
    with kbstore.open(tmp_path / "store.db") as store:
        assert ([status.name for status in store.bases()], store.doctor()) == (["loans"], [])
        assert ranking(store.kb("loans")) == before


@pytest.mark.parametrize("place", ["postgres"], indirect=True)
def test_a_server_whose_disk_is_full(store, place):
    kb = loans(store)
    sql(place, "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'")
    sql(place, "CREATE TRIGGER refuse BEFORE INSERT ON conditions EXECUTE FUNCTION refuse()")
    with pytest.raises(kbstore.StoreError, match="the disk is full"):
        kb.add("IF age = 1 THEN offer = none")
    assert kb.revision == 1


@needs_full_device
def test_an_export_and_standard_output(tmp_path):
    with (
        kbstore.open(tmp_path / "store.db") as store,
        pytest.raises(kbstore.InputError, match="disk is full"),
    ):
        loans(store).export("/dev/full", format="text")
    command = [sys.executable, "-c", "from kbstore.cli import main; main()", "list", "--db", store.location]
    with open("/dev/full", "w") as full:
        ran = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (ran.returncode, ran.stderr) == (3, "error: the output cannot be written: the disk is full\n")


def test_a_workbook_that_has_no_room_for_its_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr("openpyxl.Workbook.create_sheet", Mock(side_effect=OSError(errno.ENOSPC, "No space")))
    with pytest.raises(kbstore.InputError, match=r"out\.xlsx: it cannot be written: the disk is full"):
        kbstore.write(kbstore.parse_base("IF a = x THEN b = y"), tmp_path / "out.xlsx")
