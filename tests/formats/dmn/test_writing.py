import random
import re
from contextlib import suppress
from xml.etree import ElementTree

import pytest

import kbstore
from kbstore import InputError, KBStoreError, example, parse_base
from kbstore.formats.dmn import FORMAT
from kbstore.formats.dmn.vocabulary import HIT_POLICIES
from tests.formats.dmn.models import read
from tests.formats.engine_bases import Maker

SPLINTERS = [*'"\\,.-()[]<>=`', "", "..", "not(", "null", "1e400", "\\ud800", "\\u0000", "a b", "ATTRIBUTE x"]


def maker(seed):
    return Maker(seed, tuple(HIT_POLICIES), tabular=True)


def standard(data):
    """Without kbstore's own attributes, as another tool sees the file."""
    return re.sub(rb""" kb:\w+=("[^"]*"|'[^']*')""", b"", data)


@pytest.mark.parametrize("seed", range(42))
def test_random_bases_come_back_unchanged(seed):
    base = maker(seed).base()
    assert read(FORMAT.write(base)) == base


@pytest.mark.parametrize("seed", [seed for seed in range(45) if seed % 3])
def test_the_standard_elements_alone_carry_the_meaning(seed):
    source = maker(seed)
    base = source.base()
    ours, copy = kbstore.Engine(base), kbstore.Engine(read(standard(FORMAT.write(base))))
    for case in (source.case() for _ in range(10)):
        # In DMN, a fact outside the input values gives no answer.
        assert (result := copy.infer(case)).void or result.values == ours.infer(case).values


def test_the_example_comes_back_with_unique_ids_and_sound_links():
    base = kbstore.read(example.RULES)
    data = FORMAT.write(base)
    assert read(data) == base
    elements = list(ElementTree.fromstring(data).iter())
    ids = [element.get("id") for element in elements if element.get("id")]
    links = {e.get("href", "")[1:] or e.get("dmnElementRef") for e in elements} - {None}
    assert len(ids) == len(set(ids))
    assert links and links <= set(ids)


def test_a_modellers_changes_win_over_what_was_exported():
    data = FORMAT.write(parse_base("IF a = 1 THEN x = 1 AND y = 1\nIF a = 2 THEN x = 2"))
    base = read(data.replace(b'hitPolicy="ANY"', b'hitPolicy="FIRST"').replace(b"<text>1<", b"<text>9<", 1))
    assert base.attributes["x"].policy == "first"
    assert sorted(rule.premise_text for rule in base) == ["a = 1", "a = 2", "a = 9"]


def test_accents_that_a_base_keeps_apart_stay_apart():
    base = parse_base(r'IF "e\u0301" = "e\u0301" AND é = é THEN x = 1')
    assert read(FORMAT.write(base)) == base


def test_a_renamed_attribute_is_reported(tmp_path):
    (note,) = kbstore.write(parse_base('IF "a+b" = 1 THEN x = 1'), tmp_path / "a.dmn")
    assert '"a+b" as a_b' in note


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ATTRIBUTE x POLICY vote\nk: IF a = 1 THEN x = 1", "no hit policy like vote"),
        ("k: IF x = 1 THEN x = 2", "cycle"),
        ("ATTRIBUTE a MANY\nk: IF a = 1 THEN x = 1", "holds a list"),
        ("ATTRIBUTE a DEFAULT 1\nk: IF a = 1 THEN x = 1", "input with a default"),
        ("ATTRIBUTE x POLICY first\nk: IF a = 1 THEN x = 1 AND x = 2", "several values"),
        ("ATTRIBUTE x VALUES (1) POLICY preference\nk: IF a = 1 THEN x = 2", "no rank"),
        ('k: IF a = 1 THEN x = 1 WITH note = "\\u0001"', "XML cannot hold"),
    ],
)
def test_refusals_name_the_rule(text, cause):
    with pytest.raises(InputError, match=f"rule k cannot be exported: .*{cause}"):
        FORMAT.write(parse_base(text))


def damaged(text, rng):
    """Mostly still well-formed, so that the damage gets past the XML parser."""
    root = ElementTree.fromstring(text)
    elements = list(root.iter())
    for element in rng.sample(elements, 3):
        other = rng.choice(elements)
        junk = "".join(
            rng.choices([*SPLINTERS, other.text or "", *other.attrib.values()], k=rng.randint(1, 3))
        )
        match rng.randrange(5):
            case 0 if len(element):
                element.remove(rng.choice(element))
            case 1:
                element.tag = other.tag
            case 2 if element.attrib:
                element.set(rng.choice(list(element.attrib)), junk)
            case 3:
                element.attrib = dict(other.attrib)
            case _:
                at = rng.randint(0, len(element.text or ""))
                element.text = (element.text or "")[:at] + junk + (element.text or "")[at + 1 :]
    data = ElementTree.tostring(root)
    return data[: rng.randrange(len(data))] if rng.random() < 0.05 else data


@pytest.mark.parametrize("seed", range(8))
def test_damaged_files_are_read_or_refused(seed):
    rng, text, accepted = random.Random(seed), FORMAT.write(maker(seed).base(6)), 0
    for _ in range(80):
        with suppress(KBStoreError):
            base = read(damaged(text, rng))
            accepted += 1
            FORMAT.write(base)
    assert 0 < accepted < 80
