"""No message repeats a location that could hold a password, and no such location becomes a file."""

import os
import shutil
import socket
from pathlib import Path

import pytest

import kbstore
from kbstore.cli.running import run
from tests.storage.support import loans

SECRET = "s3cret"
ANYWHERE = [
    "postgresql://ann:{}@{}/db",
    "postgresql://ann:x@{}@{}/db",
    "postgresql://ann:{0} {0}:/'{0}@{1}/db",
    "postgresql://ann:{}@{}x/db",
    "postgresql://ann:{}/db",
    "postgresql://ann;{}@{}/db",
    "postgresql://ann%3A{}@{}/db",
    "postgres://ann@{1}/db?password={0}",
    "postgresql://ann@{1}/db&password={0}",
    "postgresql://ann@{1}/db?sslmode=require;password={0}",
    "postgresql://ann@{1}/db?connect_timeout={0}",
    "postgresql://ann@{1}/db?password=x&{0}=y",
    "postgresql//ann:{}@{}/db",
    "postgresql//ann:{}/rules.db",
    "postgresql:/ann:{}@{}/db",
    "postgresql:ann:{}@{}/db",
    "postgresql;//ann/{}@{}/db",
    "postgresql:\\\\ann:{}@{}\\db",
    " postgresql://ann:{}@{}/db",
    "'postgresql://ann:{}@{}/db'",
    "jdbc:postgresql://{1}/db?user=ann&password={0}",
    "sqlite:///postgresql://ann:{}@{}/db",
    "mysql://ann:{}@{}/db",
    "ann:{}@{}",
    "//ann:{}@{}/rules.db",
    "host={1} password = {0}",
    "host={1} pasword={0}",
    "PGPASSWORD={}",
    "Server={1};Uid=ann;Pwd={0}",
]
AS_A_STORE = ["ann/{}@localhost", "{1}:db:ann:{0}", "postgresql ann {}", "postgresql://ann.{}@{}/db"]


@pytest.fixture
def spelt(tmp_path, monkeypatch):
    """Fills in a form. Its address is bound but does not listen, so it refuses."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("KBSTORE_DB", raising=False)
    with kbstore.open() as store:
        loans(store, deferred=True)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield lambda form: form.format(SECRET, f"127.0.0.1:{unused.getsockname()[1]}")
    assert SECRET not in str(os.listdir())


def chain_of(action, *arguments, **options):
    """All that an error tracker could record of a failure, suppressed causes too."""
    with pytest.raises(kbstore.KBStoreError) as caught:
        action(*arguments, **options)
    error, told = caught.value, ""
    while error:
        error, told = error.__cause__ or error.__context__, f"{told} {error} {error!r}"
    return told


def test_the_api(spelt):
    with kbstore.open() as store:
        for place in map(spelt, ANYWHERE + AS_A_STORE):
            assert SECRET not in chain_of(kbstore.open, place) + chain_of(store.copy, place), place
        for place in map(spelt, ANYWHERE):
            told = chain_of(store.kb, place) + chain_of(store.import_file, place, format="text")
            assert SECRET not in told + chain_of(store.kb("loans").export, place, format="text"), place


@pytest.mark.parametrize(
    "line",
    [
        "list --db {}",
        "--db={} demo",
        "copy {}",
        "{}",
        "list {}",
        "queue {}",
        "show loans {}",
        "check {}",
        "log loans --limit={}",
        "export loans {} --format text",
    ],
)
def test_the_command_line(spelt, capsys, line):
    for place in map(spelt, ANYWHERE + AS_A_STORE * ("--db" in line)):
        code = run([word.format(place) for word in line.split()])
        assert code in (2, 3) and SECRET not in str(told := capsys.readouterr()), (place, told)


def test_settings_that_the_shell_has_split(spelt, capsys):
    for line in "list --db host=x password = {}", "list --db host=x password={}", "list password= {}":
        assert run(spelt(line).split()) == 2
        assert SECRET not in str(capsys.readouterr())


def test_a_rule_about_passwords_is_quoted_as_it_is(spelt, capsys):
    assert run(["add", "loans", "IF password = weak AND age = weak THEN offer = none"]) == 2
    assert "weak" in capsys.readouterr().err


def test_odd_file_names_still_serve(spelt):
    for name in "postgres.db", "postgres/rules", "ann@work/at 10:00.db", "a:b@c/rules", "env=test.sqlite":
        Path(name).parent.mkdir(exist_ok=True)
        with kbstore.open(name) as store:
            store.create("empty", deferred=True)
            assert (store.location, Path(name).is_file()) == (name, True)


def test_a_store_that_already_has_such_a_name_opens_without_showing_it(spelt):
    name = shutil.copy("kbstore.db", f"ann:{SECRET}@host")
    with kbstore.open(name) as store:
        assert SECRET not in f"{store!r} {store.kb('loans')!r} {store.location}"
    os.remove(name)
