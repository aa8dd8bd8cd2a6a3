"""A bad request gets a 4xx that names its cause, and a bad command line starts nothing."""

import socket
import sys

import pytest

from kbstore import limits
from kbstore.cli.running import run
from kbstore.http.access import Guard, read_token
from kbstore.http.options import Options
from tests.http.services import FARES, TOKEN

BAD = [
    ("", 400, "not valid JSON"),
    ('{"facts": {', 400, "line 1 column 12"),
    (b'{"facts": {"age": "\xff"}}', 400, "UTF-8"),
    ("[]", 400, "object"),
    ('{"facts": {"age": NaN}}', 400, "NaN"),
    ('{"facts": {"age": -Infinity}}', 400, "Infinity"),
    ('{"facts": {"age": 1e999}}', 400, "out of range"),
    ('{"facts": {"age": 1e-99999999999999999999}}', 400, "out of range"),
    ('{"facts": {"age": ' + "9" * 5000 + "}}", 400, "out of range"),
    ('{"facts": {"age": "\\ud800"}}', 400, "surrogate"),
    ('{"facts": {"\\uDC00": 1}}', 400, "surrogate"),
    ('{"facts": {"age": 1, "age": 2}}', 400, "'age' is given twice"),
    ('{"facts": {"age": ' + "[" * 99 + "]" * 99 + "}}", 400, "nesting"),
    ("[" * 100_000, 400, "nesting"),
    ({}, 422, '"facts"'),
    ({"age": 3}, 422, '"facts"'),
    ({"facts": [1]}, 422, '"facts"'),
    ({"facts": {"agee": 3}}, 422, "did you mean 'age'"),
    ({"facts": {"x" * 100_000: 3}}, 422, "no attribute"),
    ({"facts": {"age": "old"}}, 422, "age"),
    ({"facts": {"age": 1.5}}, 422, "age"),
    ({"facts": {"age": [1, 2]}}, 422, "age"),
    ({"facts": {"age": {"years": 1}}}, 422, "age"),
    ({"facts": {}, "goal": 3}, 422, "goal"),
    ({"facts": {}, "goal": "age"}, 422, "no rule concludes"),
    ({"facts": {}, "now": "noon"}, 422, "now"),
    ({"facts": {}, "how": [1]}, 422, "how"),
    ({"facts": {}, "why_not": ["nothing"]}, 422, "nothing"),
    ({"facts": {}, "at": True}, 422, '"at"'),
    ({"facts": {}, "at": "\0"}, 422, "NUL"),
    ({"facts": {}, "at": 10**30}, 404, "no revision"),
    ({"facts": {}, "at": "live"}, 404, "no release"),
]


@pytest.mark.parametrize(("body", "code", "cause"), BAD, ids=range(len(BAD)))
def test_a_bad_body(service, body, code, cause):
    got, content = service.call("/bases/fares/decide", body)
    assert got == code and cause in content["error"] and len(content["error"]) < 1100, content


@pytest.mark.parametrize(
    ("path", "body", "code", "cause"),
    [
        ("/bases/fare/decide", {"facts": {}}, 404, "did you mean 'fares'"),
        ("/bases/a%2Fb%00%ff/decide", {"facts": {}}, 404, "no base"),
        ("/bases/fares/decide?revision=1", {"facts": {}}, 422, '"at"'),
        ("/bases/fares/decide?at=1", {"facts": {}, "at": 2}, 422, '"at"'),
        ("/bases/fares/decide", None, 405, "POST"),
        ("/nothing", None, 404, "/openapi.json"),
        ("/bases/fares/batch", {"cases": [{}, {"age": "old"}]}, 422, "cases[1]"),
        ("/bases/fares/batch", {"cases": [{}, 3]}, 422, "cases[1]"),
        ("/bases/fares/batch", {"cases": [{}] * (limits.BATCH_CASES + 1)}, 413, "10,000"),
        ("/bases/slow/decide", {"facts": {"n": 10**9}}, 422, "steps"),
    ],
)
def test_a_bad_request(service, path, body, code, cause):
    got, content = service.call(path, body)
    assert got == code and cause in content["error"], content


@pytest.mark.parametrize("route", ["decide", "question"])
def test_no_type_of_fact_gives_a_500(service, route):
    values = [True, -0.0, 10**307, 1e307, "", "\0", '@"x"', '@"P9999999999D"', "9999-12-31", [[]], [None, {}]]
    for base, names in {"fares": "age fare", "loans": "signed term tags base debts debts.amount"}.items():
        for facts in ({name: value} for name in names.split() for value in [*values, {"": {"a": 1}}]):
            assert service.call(f"/bases/{base}/{route}", {"facts": facts})[0] in (200, 422), facts


def test_the_limit_on_a_body_holds_however_it_is_sent(service):
    largest = b'{"facts": {}}'.ljust(limits.BODY_BYTES)
    assert service.call("/bases/fares/decide", iter([largest[:9], largest[9:]]))[0] == 200
    for body in largest + b" ", iter([largest, b" "]):
        code, content = service.call("/bases/fares/decide", body)
        assert code == 413 and f"{limits.BODY_BYTES:,}" in content["error"]


def test_loopback_refuses_foreign_hosts_and_pages(service, guarded):
    for host in "localhost", "LOCALHOST:80", "127.0.0.1:1", "[::1]:8000":
        assert service.call("/bases", Host=host)[0] == 200
    for host in "rules.example", "localhost.example", "127.0.0.1.example:80", "localhost:80@x.example", "":
        assert service.call("/bases", Host=host)[0] == 403
    assert service.call("/bases", Origin="https://forms.example")[0] == 403
    assert guarded.call("/bases", Origin="https://other.example")[0] == 403
    connection = guarded.connect()
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    connection.request("OPTIONS", "/bases/fares/decide", headers=asking | {"Origin": "https://forms.example"})
    assert connection.getresponse().headers["Access-Control-Allow-Origin"] == "https://forms.example"
    connection.close()
    assert guarded.call("/bases", Origin="https://forms.example")[0] == 200


def test_a_token_guards_all_but_the_probes_and_is_never_shown(guarded):
    for given in "", "Bearer", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é":
        for path in "/bases", "/metrics", "/openapi.json":
            assert guarded.call(path, Authorization=given)[0] == 401
    assert guarded.ok("/health", Authorization="") and guarded.ok("/ready", Authorization="")
    assert TOKEN not in guarded.errors + guarded.ok("/metrics") + repr(Options(token=TOKEN))


async def test_elsewhere_the_token_counts_and_the_host_does_not():
    sent = []

    async def send(message):
        sent.append(message.get("status"))

    async def app(scope, receive, send):
        await send({"status": 200})

    guard = Guard(app, Options(host="0.0.0.0", token=TOKEN), on_loopback=False)
    for token in TOKEN, "wrong":
        headers = [(b"host", b"rules.example"), (b"authorization", f"Bearer {token}".encode())]
        await guard({"type": "http", "path": "/bases", "headers": headers}, None, send)
    assert sent[:2] == [200, 401]


def test_the_token_comes_from_a_file_before_the_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("KBSTORE_TOKEN", "first")
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbfsecond\r\n")
    assert (read_token(None), read_token(tmp_path / "token")) == ("first", "second")


@pytest.fixture
def refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it began to listen"))
    for name in "KBSTORE_TOKEN", "KBSTORE_DB":
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "fares.rules").write_text(FARES)
    (tmp_path / "empty").write_text("\n")

    def message(line):
        assert run(["serve", *line.split()]) == 2
        return " ".join(capsys.readouterr().err.split())

    return message


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("fares.rules --host 0.0.0.0", "needs a token"),
        ("fares.rules --host ::", "needs a token"),
        ("fares.rules --host 0.0.0.0 --token-file empty", "a token is one word"),
        ("fares.rules --token-file absent", "cannot be read"),
        ("fares.rules --port 70000", "--port"),
        ("fares.rules --origin *", "--origin"),
        ("fares.rules ./fares.rules", "served as 'fares'"),
        ("", "no store"),
    ],
)
def test_a_bad_command_line(refused, line, cause):
    assert cause in refused(line)


def test_without_the_extra_it_says_how_to_install_it(refused, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert "pip install 'kbstore[serve]'" in refused("fares.rules")
