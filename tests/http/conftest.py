"""Start-ups are dear, so the tests share two services: a plain one, and one with every option."""

import pytest

import kbstore
from tests.http.services import FARES, LOANS, SLOW, TOKEN, running


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    with kbstore.open(tmp_path_factory.mktemp("served") / "kbstore.db", author="tester") as store:
        kbstore.load_demo(store)
        for name, text in {"fares": FARES, "loans": LOANS, "slow": SLOW, "eu/fares é": FARES}.items():
            store.create(name, kbstore.parse_base(text), deferred=True)
        yield store


@pytest.fixture(scope="session")
def service(store, tmp_path_factory):
    with running(tmp_path_factory.mktemp("plain"), "--db", store.location) as service:
        yield service


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """This one serves files with no store, in two workers, with a token and a decision log."""
    folder = tmp_path_factory.mktemp("guarded")
    for name, text in {"fares.rules": FARES, "loans.rules": LOANS, "token": f"{TOKEN}\n"}.items():
        (folder / name).write_text(text)
    options = "--workers 2 --token-file token --decision-log log --origin https://forms.example"
    with running(folder, "fares.rules", "loans.rules", *options.split(), token=TOKEN) as service:
        yield service
