"""Saves a small store of the newest format: python -m tests.store.released.make

Run it once when a format is released. Never change what it has written for an earlier one.
"""

import json
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import asdict
from datetime import date
from pathlib import Path

import kbstore
from kbstore.rules import attribute_text
from kbstore.storage import versions
from tests.store.released import exports

FOLDER = Path(__file__).parent
RULES = """
ATTRIBUTE age NUMERIC RANGE [0..120] ASK "How old is the applicant?"
ATTRIBUTE risk VALUES (low, medium, high)
ATTRIBUTE member BOOLEAN
ATTRIBUTE papers MANY
ATTRIBUTE offer POLICY priority DEFAULT none
IF age >= 18 AND age < 65 AND risk = low THEN offer = premium WITH support = 12, priority = 2, lift = inf
IF age >= 18 AND risk IN (medium, high) THEN offer = standard WITH note = "It's \\"safe\\"; 100%"
IF age IN ([0..16), 17) AND région != "Île de France" THEN offer = junior
IF offer = premium AND member = true THEN adviser = yes [3] AND adviser = no [1]
IF papers = passport AND papers = 許可 AND income IS MISSING THEN interview = yes
IF papers = passport AND papers = 許可 AND income IS MISSING THEN interview = yes
IF code = 250.10 THEN interview = no
"""


def fill(store, place):
    kb = store.create("loans", kbstore.parse_base(RULES), message="First rules")
    kb.sessions.start("offer", {"age": 30.5, "risk": "low", "member": True}, title="A first case")
    kb.review("r5", "accept", "Rare but right")
    kb.undo(kb.review("r1", "defer"))
    kb.replace("r2", "IF age >= 21 AND risk IN (medium, high) THEN offer = standard", "Raise the age")
    kb.review("r7", "retire", "No longer used")
    kb.declare("interview POLICY collect")
    kb.add("late: IF age > 90 THEN offer = none WITH priority = 9")
    kb.update(kb.base().arranged(reversed(kb.base().by_key)), "Turn the order round")
    kb.review("r3", "explore")
    kb.sessions.start(facts={"papers": ["passport", "許可"], "income": None})
    kb.configure(linkage="complete")
    store.create("waiting", kbstore.parse_base("IF a = x THEN b = y"), deferred=True)
    fill_released(store, place)


def fill_released(store, place):
    kb = store.create(
        "offers", kbstore.parse_base(f"ATTRIBUTE rate POLICY first{exports.RULES}{exports.LATER_RULES}")
    )
    facts = {"age": 30, "risk": "low", "member": True, "signed": date(2027, 3, 1), "children": 3}
    kb.cases.add(facts | {"offer": "premium", "fee": 3.3})
    kb.cases.add(facts | {"age": 12, "offer": "junior"}, kind="record")
    kb.sessions.start("fee", {"signed": date(2026, 1, 1)})
    kb.release("2027-Q1", "The first offers")
    with kb.edit("Raise the fee", accept=True) as edit:
        edit.replace("r4", "IF signed >= 2027-01-01 AND {age / 2} > 10 THEN fee = {children * 2}")
    kb.cases.expect([1], {"fee": 6})
    kb.releases.require_approval("name")
    with kbstore.open(place, author="approver") as other:
        other.kb("offers").releases.approve(2, "Agreed")
    kb.release("2027-Q2")
    kb.releases.make_live("2027-Q1", "Too dear")


def contents(store):
    """All of the user's data, as JSON would hold it."""

    def state(base):
        return [*map(attribute_text, base.attributes.values()), *map(str, base.rules)]

    def revision(kb, one):
        # A field that came after a release is empty in its stores.
        fields = {name: value for name, value in asdict(one).items() if value not in ((), None)}
        return {**fields, "text": state(kb.base(one.number))}

    def session(kb, record):
        return {**asdict(record), "values": dict(kb.sessions.resume(record.number).result.values)}

    found = {}
    for status in store.bases():
        kb = store.kb(status.name)
        found[status.name] = {
            "deferred": status.deferred,
            "linkage": kb.settings.linkage,
            "revisions": [revision(kb, one) for one in kb.log()],
            "verdicts": [asdict(verdict) for verdict in kb.verdicts()],
            "sessions": [session(kb, record) for record in kb.sessions.list()],
        }
        later = {
            "cases": list(map(asdict, kb.cases.list())),
            "releases": list(map(asdict, kb.releases.log())),
        }
        found[status.name] |= {name: value for name, value in later.items() if value}
    return json.loads(json.dumps(found, default=str))


def main():
    stem = FOLDER / versions.newest()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "store.db")
        with kbstore.open(path, author="fixture") as store:
            fill(store, path)
            expected = json.dumps(contents(store), ensure_ascii=False, indent=1)
        with closing(sqlite3.connect(path)) as connection:
            dump = "\n".join(connection.iterdump())
    for suffix, text in (".sql", dump), (".json", expected):
        with stem.with_suffix(suffix).open("x", encoding="utf-8") as file:
            print(text, file=file)


if __name__ == "__main__":
    main()
