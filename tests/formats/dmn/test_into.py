"""Edits are written into the user's own file, and all else in it stays."""

import difflib
import random
from dataclasses import replace

import pytest
import xmlschema

import kbstore
from kbstore.errors import InputError, StaleError
from kbstore.rules import Policy, parse_rule
from tests.formats.dmn import edits
from tests.support import data_file

MODEL = """<?xml version="1.0" encoding="UTF-8"?>
<!-- Tarifs d'été -->
<d:definitions xmlns:d="https://www.omg.org/spec/DMN/20191111/MODEL/" xmlns:x="urn:x" name="m" namespace="urn:m">
\t<d:inputData id="i1" name="zone"><d:variable name="zone"/></d:inputData>
\t<d:decision id="fee" name="fee">
\t\t<d:extensionElements><x:colour of='a > b'/></d:extensionElements>
\t\t<d:decisionTable id="t" hitPolicy='FIRST'>
\t\t\t<d:input id="c1"><d:inputExpression><d:text>zone</d:text></d:inputExpression></d:input>
\t\t\t<d:input id="c2"><d:inputExpression><d:text>kg</d:text></d:inputExpression></d:input>
\t\t\t<d:output id="o"/>
\t\t\t<d:rule id="a">
\t\t\t\t<d:description>Near &#x26; light</d:description>
\t\t\t\t<d:inputEntry id="Test_1"><d:text>&quot;west&quot;,&quot;east&quot;</d:text></d:inputEntry>
\t\t\t\t<d:inputEntry id="Test_2"><d:text><![CDATA[<5]]></d:text></d:inputEntry>
\t\t\t\t<d:outputEntry id="Out_1"><d:text>1.50</d:text></d:outputEntry>
\t\t\t</d:rule>
\t\t\t<!-- Heavy -->
\t\t\t<d:rule id="b">
\t\t\t\t<d:inputEntry id="Test_3"><d:text>-</d:text></d:inputEntry>
\t\t\t\t<d:inputEntry id="Test_4"><d:text>[5 .. 20]</d:text></d:inputEntry>
\t\t\t\t<d:outputEntry id="Out_2"><d:text>4</d:text></d:outputEntry>
\t\t\t</d:rule>
\t\t\t<d:rule id="c">
\t\t\t\t<d:inputEntry id="Test_5"><d:text>&quot;north</d:text></d:inputEntry>
\t\t\t\t<d:inputEntry id="Test_6"><d:text/></d:inputEntry>
\t\t\t\t<d:outputEntry id="Out_3"><d:text>9</d:text></d:outputEntry>
\t\t\t</d:rule>
\t\t</d:decisionTable>
\t</d:decision>
\t<d:decision id="total" name="total">
\t\t<d:informationRequirement><d:requiredDecision href="#fee"/></d:informationRequirement>
\t\t<d:literalExpression><d:text>fee*1.2 // with tax
  + 3</d:text></d:literalExpression>
\t</d:decision>
</d:definitions>
"""
NOTE = ' WITH note = "Near & light"'
DEARER = "b: IF kg IN [5..20] THEN fee = 6"


@pytest.fixture(scope="module")
def schema():
    file = data_file("tck/schemas/DMN13.xsd")
    return xmlschema.XMLSchema(str(file), base_url=str(file.parent), allow="sandbox")


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "fees.dmn").write_bytes(MODEL.encode())
    return path


@pytest.fixture
def kb(tmp_path, file):
    with kbstore.open(tmp_path / "store.db") as store:
        yield store.import_file(file, "fees")


def put(*texts):
    return lambda base: base.edited([parse_rule(text) for text in texts])


def declared(name, **changes):
    return lambda base: base.edited(declare=[replace(base.attributes[name], **changes)])


def written(file, edit):
    base = edit(kbstore.read(file))
    kbstore.write(base, file, into=file)
    assert kbstore.read(file).by_key == base.by_key
    return file.read_bytes()


def save(kb, text):
    kb.update(put(text)(kb.base()))


def changed_lines(before, after):
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=0)
    return [line for line in lines if line[0] in "+-"][2:]


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (put(DEARER), ">4<", ">6<"),
        (put("b: IF kg IN [5..25] THEN fee = 4"), "[5 .. 20]", "[5 .. 25]"),
        (put("b: IF TRUE THEN fee = 4"), "[5 .. 20]", "-"),
        (put("b: IF {kg > count(zone)} THEN fee = 4"), "[5 .. 20]", "&gt; count(zone)"),
        (put("a: IF zone IN (east, west) AND kg <= 4 THEN fee = 1.5" + NOTE), "[<5]", "[<=4]"),
        (
            put("a: IF zone IN (east, mid, west) AND kg < 5 THEN fee = 1.5" + NOTE),
            "east&quot;",
            "east&quot;,&quot;mid&quot;",
        ),
        (
            put('a: IF zone IN (east, west) AND kg < 5 THEN fee = 1.5 WITH note = "Near & small"'),
            "light",
            "small",
        ),
        (
            put("b: IF kg IN [5..20] THEN fee = 4 WITH note = Big"),
            '"b">',
            '"b">\n\t\t\t\t<d:description>Big</d:description>',
        ),
        (put("c: IF zone = north THEN fee = 9"), "north", "north&quot;"),
        (put("total: IF TRUE THEN total = {fee * 1.25 + 3}"), "fee*1.2", "fee*1.25"),
        (declared("fee", policy=Policy.SUM), "'FIRST'", "'COLLECT' aggregation='SUM'"),
        (
            declared("fee", default=7),
            '"o"/>',
            '"o">\n\t\t\t\t<d:defaultOutputEntry>\n\t\t\t\t\t<d:text>7</d:text>\n\t\t\t\t</d:defaultOutputEntry>\n\t\t\t</d:output>',
        ),
    ],
)
def test_an_edit_changes_only_its_own_text(file, edit, old, new):
    assert written(file, edit).decode() == MODEL.replace(old, new)


@pytest.mark.parametrize(
    ("declaration", "codec", "mark"),
    [
        ("UTF-8", "utf-8", "\ufeff"),
        ("UTF-16", "utf-16-le", "\ufeff"),
        ("UTF-16", "utf-16-be", "\ufeff"),
        ("ISO-8859-1", "latin-1", ""),
    ],
)
def test_the_encoding_and_the_line_endings_stay(file, declaration, codec, mark):
    text = mark + MODEL.replace("UTF-8", declaration).replace("\n", "\r\n")
    file.write_bytes(text.encode(codec))
    after = text.replace('"b">', '"b">\r\n\t\t\t\t<d:description>é €</d:description>')
    edit = put('b: IF kg IN [5..20] THEN fee = 4 WITH note = "é €"')
    assert written(file, edit) == after.encode(codec, "xmlcharrefreplace")


def test_rows_are_added_moved_and_removed(file, schema):
    def edit(base):
        more = put('"2 far": IF zone = far AND kg > 20 AND urgent = yes THEN fee = 12 WITH owner = Ann')(base)
        return more.edited(remove=["c"]).arranged(["b", "2 far", "a", "total"])

    text = written(file, edit).decode()
    schema.validate(text)
    assert list(kbstore.read(file).by_key) == ["b", "2 far", "a", "total"]
    assert '<!-- Heavy -->\n\t\t\t<d:rule id="b">' in text
    assert text.count("\n\t\t\t\t<d:inputEntry") == 9
    assert text.count("<d:requiredInput") == 1


def test_rows_without_ids_keep_their_text(file):
    text = MODEL.replace(' id="a"', "").replace(' id="b"', "").replace(' id="c"', "")
    file.write_text(text, "utf-8")
    kbstore.write(kbstore.read(file).edited(remove=["r1"]), file, into=file)
    assert [line[0] for line in changed_lines(text, file.read_text("utf-8"))] == ["-"] * 6


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (put("n: IF kg > 1 THEN tax = 2"), "rule n .* has the output tax"),
        (put("n: IF kg > 1 THEN fee = 2 AND total = 3"), "rule n .* several tables"),
        (put("total: IF kg > 1 THEN total = 3"), "rule total .* no table"),
        (declared("fee", policy=Policy.VOTE), "no hit policy like vote"),
        (declared("fee", policy=Policy.PREFERENCE, values=()), "fee"),
    ],
)
def test_what_the_file_cannot_hold_is_refused(file, edit, cause):
    with pytest.raises(InputError, match=cause):
        written(file, edit)
    assert file.read_bytes() == MODEL.encode()


def test_a_colleagues_change_stays_through_several_exports(kb, file):
    save(kb, DEARER)
    assert kb.export(file, into=file) == ("Changed in the file: rule b.",)
    file.write_bytes(file.read_bytes().replace(b">9<", b">8<"))
    save(kb, DEARER.replace("6", "7"))
    assert "rule c" in kb.export(file, into=file)[1]
    assert file.read_bytes().decode() == MODEL.replace(">4<", ">7<").replace(">9<", ">8<")


def test_a_clash_with_a_colleague_is_refused(kb, file):
    save(kb, DEARER)
    file.write_bytes(theirs := MODEL.replace(">4<", ">5<").encode())
    with pytest.raises(StaleError, match=r"(?s)rule b.*fee = 4.*fee = 6.*fee = 5"):
        kb.export(file, into=file)
    assert file.read_bytes() == theirs


@pytest.mark.parametrize(
    ("old", "new"), [('rule id="', 'rule id="other-'), ('id="fee" name="fee"', 'id="x" name="x"')]
)
def test_another_model_is_refused(kb, file, old, new):
    file.write_bytes(MODEL.replace(old, new).replace('"total"', '"sum"').encode())
    with pytest.raises(InputError, match="another model"):
        kb.export(file, into=file)


def test_tables_that_were_not_imported_stay(file):
    kbstore.write(put(DEARER)(kbstore.read(file, outputs=["fee"])), file, into=file)
    assert file.read_bytes().decode() == MODEL.replace(">4<", ">6<")


@pytest.mark.parametrize("seed", range(8))
def test_random_edits_of_real_files(tmp_path, schema, seed):
    chance, out = random.Random(seed), tmp_path / "out.dmn"
    folder = data_file("real" if seed % 4 else "tck/level-2")
    file = chance.choice([each for each in sorted(folder.rglob("*.dmn")) if each.stat().st_size < 15_000])
    base, text = kbstore.read(file), file.read_text("utf-8")
    kbstore.write(base, out, into=file)
    assert out.read_bytes() == file.read_bytes()
    is_valid = schema.target_namespace in text and schema.is_valid(text)
    for edit in edits.ALL:
        if edited := edit(base, chance):
            kbstore.write(edited, out, into=file)
            assert kbstore.read(out).by_key == edited.by_key
            assert not is_valid or schema.is_valid(out.read_text("utf-8"))
            if edit in edits.ONE_LINE:
                # A list that has a line for each value gets one more.
                most = 3 if edit is edits.input_cell else 2
                assert 2 <= len(changed_lines(text, out.read_text("utf-8"))) <= most
