"""The service answers as the library does, and as its manual and its OpenAPI document say."""

import json
import os
import random
import re
import shutil
import subprocess
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from urllib.parse import quote

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

import kbstore
from kbstore.http.bodies import encode
from kbstore.http.edition import Edition
from tests.http.services import PARCEL
from tests.inference.random_bases import random_base, random_case

PAGE = (Path(__file__).parents[2] / "docs" / "service.md").read_text(encoding="utf-8")
CASES = [
    PARCEL | {"country": country, "weight_kg": weight, "urgency": urgency}
    for country in ("Germany", "Spain", "Atlantis", None)
    for weight in (0.1, 2, 45.5, None)
    for urgency in ("normal", "urgent")
]


def as_json(thing):
    return json.loads(json.dumps(thing.to_json()))


def example(language, service):
    [code] = re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)
    return code.replace("http://127.0.0.1:8000", service.url)


def run(program, *arguments):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    environment = os.environ | {"no_proxy": "127.0.0.1"}
    return subprocess.check_output([program, *arguments], text=True, timeout=60, env=environment)


def test_the_manuals_curl_example(service, store):
    run("curl", "--version")
    answer = json.loads(run("bash", "-c", example("console", service)))
    assert answer == as_json(store.kb("demo").engine(at="live").infer(PARCEL))
    for key, shown in json.loads(example("json", service)).items():
        assert shown.items() <= answer[key].items() if isinstance(shown, dict) else shown == answer[key]


def test_javascript_gets_the_answers_of_the_library(service, store):
    more = f'for (const facts of {json.dumps(CASES)}) console.log(JSON.stringify(await post("decide", {{facts}})));'
    first, *lines = run("node", "--input-type=module", "-e", example("js", service) + more).splitlines()
    engine = store.kb("demo").engine(at="live")
    assert first == engine.infer(PARCEL)["service"]
    assert list(map(json.loads, lines)) == [as_json(engine.infer(case)) for case in CASES]


def test_a_batch(service, store):
    engine = store.kb("demo").engine(at="live")
    batch = service.ok("/bases/demo/batch", {"cases": CASES, "goal": "zone"})
    assert batch["revision"] == 1
    assert batch["results"] == [as_json(engine.infer(case, "zone")) for case in CASES]
    assert service.ok("/bases/demo/batch", {"cases": []})["results"] == []


def test_an_answer_written_from_an_earlier_one_is_the_librarys():
    for rng in map(random.Random, range(60)):
        engine = kbstore.Engine(base := random_base(rng), kbstore.Provenance("random", 1, None))
        edition = Edition("random", engine)
        for _ in range(30):
            result = engine.infer(random_case(rng, base, concluded=0.1))
            assert json.loads(encode(edition.answer(result))) == as_json(result)


def test_explanations(service, store):
    result = store.kb("demo").engine(at="live").infer(PARCEL)
    answer = service.decide("demo", PARCEL, how=True, why_not=["service = express"])
    assert answer["how"] == {name: as_json(result.how(name)) for name in result.values}
    assert answer["why_not"] == {"service = express": as_json(result.why_not("service = express"))}
    assert list(service.decide("demo", PARCEL, how=["zone"])["how"]) == ["zone"]


def test_a_consultation_passes_over_what_is_not_known(service, store):
    consultation, facts = kbstore.Consultation(store.kb("demo").engine(at="live"), "price_eur"), {}
    while True:
        step = service.ok("/bases/demo/question", {"goal": "price_eur", "facts": facts})
        assert as_json(consultation).items() <= step.items()
        if not step["question"]:
            break
        name = step["question"]["attribute"]
        facts[name] = None if name == "urgency" else PARCEL.get(name)
        consultation = consultation.answer(name, facts[name])
    assert len(facts) > 2


def test_decimals_dates_nested_facts_and_the_clock(service, store):
    body = """{"now": "2027-01-01", "facts": {"base": 0.10, "income": 1e2,
        "debts": [{"amount": 30.00000000000000000001}, {"amount": 20.50}],
        "signed": "2027-06-01", "term": "@\\"P2D\\""}}"""
    facts = {"base": 0.1, "income": 100, "signed": date(2027, 6, 1)}
    facts |= {
        "debts": [{"amount": Decimal("30.00000000000000000001")}, {"amount": 20.5}],
        "term": timedelta(2),
    }
    answer = service.ok("/bases/loans/decide", body)
    assert answer == as_json(store.kb("loans").engine().infer(facts, now=date(2027, 1, 1)))
    assert answer["values"] == {"rate": [0.3], "start": ["later"], "excess": [1], "ends": ["2027-06-03"]}


def test_lists_and_descriptions(service):
    listed = {each["base"]: each for each in service.ok("/bases")["bases"]}
    assert listed["fares"] == {"base": "fares", "revision": 1, "release": None, "rules": 2, "newest": 1}
    described = service.ok("/bases/fares")
    [age], [fare] = described["inputs"], described["outputs"]
    assert (age["kind"], age["range"], age["question"]) == ("integer", "[0..120]", "How old are you?")
    assert (fare["name"], fare["values"]) == ("fare", [5, 10])


@pytest.mark.parametrize("safe", ["", "/"])
def test_a_name_may_hold_a_slash(service, safe):
    name = quote("eu/fares é", safe=safe)
    assert service.decide(name, {"age": 3})["base"] == service.ok(f"/bases/{name}")["base"] == "eu/fares é"


def test_openapi_has_the_real_types(service):
    document = service.ok("/openapi.json")
    validate(document)

    def fits(content, part):
        schema = part["content"]["application/json"]["schema"] | {"components": document["components"]}
        return Draft202012Validator(schema).is_valid(content)

    loan = {"base": 0.2, "signed": "2027-06-01", "tags": ["loyal"]}
    for path, body in [
        ("/bases/demo/decide", {"facts": PARCEL, "how": True, "why_not": ["service = express"]}),
        ("/bases/demo/batch", {"cases": [PARCEL, {}], "at": 1}),
        ("/bases/demo/question", {"facts": {"urgency": None}, "goal": "service"}),
        ("/bases/loans/decide", {"facts": loan, "now": "2027-01-01"}),
        *((path, None) for path in ("/bases", "/bases/loans", "/health", "/ready")),
    ]:
        [operation] = document["paths"][path].values()
        assert body is None or fits(body, operation["requestBody"]), path
        assert fits(service.ok(path, body), operation["responses"]["200"]), path
    fares = document["paths"]["/bases/fares/decide"]["post"]
    takes = [fits({"facts": {"age": age}}, fares["requestBody"]) for age in (7, "seven", 7.5, 121)]
    assert takes == [True, False, False, False]
    assert not fits(service.decide("fares", {}) | {"values": {"fare": ["5"]}}, fares["responses"]["200"])
