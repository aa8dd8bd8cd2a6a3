"""The export and the adapter run in the real CLIPS, and answer as kbstore does."""

import pandas as pd
import pytest

import kbstore
from kbstore import Engine, InputError, RuleBase, example, parse_base, parse_rule
from kbstore.integrations.clips import ClipsAdapter
from tests.formats.engine_bases import Maker
from tests.formats.policies import policy, refused
from tests.support import clipspy, data_file

clips = clipspy()

PRICES = """ATTRIBUTE price POLICY first
cheap: IF size = small THEN price = 1
dear: IF size IS KNOWN THEN price = 2
label: IF price > 1 THEN label = red"""


class History:
    """Revisions without a database."""

    def __init__(self, base):
        self.bases = [base]

    @property
    def revision(self):
        return len(self.bases)

    def base(self, at):
        return self.bases[at - 1]


def assert_agrees(adapter, base, cases):
    for case in cases:
        expected, answer = Engine(base).infer(case), adapter.infer(case)
        assert answer.fired == expected.fired
        assert answer.values == expected.values
        assert set(answer.conflicts) == set(expected.conflicts)


def names(environment):
    return [c.name for c in (*environment.templates(), *environment.functions(), *environment.rules())]


@pytest.mark.parametrize("seed", range(30))
def test_random_bases(seed):
    maker = Maker(seed, cycles=seed % 4 == 0)
    base = maker.base()
    assert_agrees(ClipsAdapter(History(base), clips.Environment()), base, [maker.case() for _ in range(10)])


@pytest.mark.parametrize("seed", range(40))
def test_random_policies(seed):
    base, cases = policy(seed)
    assert_agrees(ClipsAdapter(History(base), clips.Environment()), base, cases)


@refused
def test_expressions_that_would_differ_are_refused(text, cause, tmp_path):
    with pytest.raises(InputError, match=f"rule k .*{cause}"):
        kbstore.write(parse_base(text), tmp_path / "rules.clp")


@pytest.mark.parametrize("seed", range(12))
def test_random_edits(seed):
    maker = Maker(seed)
    rng, history = maker.rng, History(maker.base(8))
    adapter = ClipsAdapter(history, clips.Environment())
    for step in range(8):
        base = history.bases[-1]
        old, text = rng.choice(base.rules).key, maker.rule(rng.randrange(4))
        edits = [
            base.edited(remove=[old]),
            base.edited([parse_rule(f"new{step}: {text}")]),
            base.edited([parse_rule(f"{kbstore.rules.quote(old)}: {text}")]),
            RuleBase.of(rng.sample(base.rules, len(base)), base.attributes.values()),
        ]
        history.bases.append(rng.choice(edits))
        adapter.sync()
        assert_agrees(adapter, history.bases[-1], [maker.case() for _ in range(3)])
        assert sum(name.startswith("kb-rule-") for name in names(adapter.environment)) == len(
            history.bases[-1]
        )


def test_a_chained_base_by_other_people():
    base = kbstore.read(data_file("chained/animals.rules"))
    tests = [c for rule in base for c in rule.conditions if c.attribute in base.inputs]
    cases = [{c.attribute: min(c.values) for c in tests[start : start + 9]} for start in range(len(tests))]
    assert_agrees(ClipsAdapter(History(base), clips.Environment()), base, cases)


def test_the_exported_file_answers_several_cases_at_once(tmp_path):
    kbstore.write(parse_base(PRICES), tmp_path / "prices.clp")
    environment = clips.Environment()
    environment.load(str(tmp_path / "prices.clp"))
    for size in ("small", "large"):
        environment.eval(
            f'(assert (kb-fact (case {size}) (attribute "size") (value "{size}")) (kb-case (id {size})))'
        )
    environment.run()
    results = {
        (f["case"], f["attribute"]): f["values"] for f in environment.find_template("kb-result").facts()
    }
    assert results == {
        ("small", "price"): (1,),
        ("small", "label"): (),
        ("large", "price"): (2,),
        ("large", "label"): ("red",),
    }


def test_sync_changes_only_what_a_revision_changed(tmp_path):
    with kbstore.open(tmp_path / "store.db") as store:
        kb = store.create("prices", parse_base(PRICES))
        adapter = ClipsAdapter(kb, clips.Environment())
        adapter.environment.find_rule("kb-rule-label").watch_firings = True  # Lost if it were defined again.
        assert not adapter.sync()
        kb.replace("dear", "IF size IS KNOWN THEN price = 0.5")
        kb.remove("cheap")
        changes = adapter.sync()
        assert (changes.defined, changes.removed) == (("kb-rule-dear",), ("kb-rule-cheap",))
        assert adapter.environment.find_rule("kb-rule-label").watch_firings
        assert adapter.revision == kb.revision
        assert adapter.infer({"size": "SMALL"}).values == {"price": (0.5,)}


def test_the_adapter_follows_an_experts_repairs_and_their_revert(store):
    kb = store.import_file(example.RULES)
    cases = pd.read_csv(example.CASES)[list(kb.base().inputs)].to_dict("records")[:12]
    adapter = ClipsAdapter(kb, clips.Environment())
    kb.replace("days-europe-standard", "IF zone = europe AND service = standard THEN days = 5")
    kb.remove("price-spring-offer")
    kb.add("gift: IF wrapped = yes THEN paperwork = card")
    changes = adapter.sync()
    assert set(changes.defined) == {"kb-rule-days-europe-standard", "kb-rule-gift"}
    assert changes.removed == ("kb-rule-price-spring-offer",)
    assert_agrees(adapter, kb.base(), [case | {"wrapped": "yes"} for case in cases])
    kb.revert(1)
    changes = adapter.sync()
    assert set(changes.defined) == {"kb-rule-days-europe-standard", "kb-rule-price-spring-offer"}
    assert changes.removed == ("kb-rule-gift",)
    assert_agrees(adapter, kb.base(), cases)


def test_a_refused_revision_changes_nothing():
    history = History(parse_base(PRICES))
    adapter = ClipsAdapter(history, clips.Environment())
    history.bases.append(
        history.bases[0].edited([parse_rule('bad: IF size = "a\\b" THEN price = 3')], ["cheap"])
    )
    with pytest.raises(InputError, match="rule bad cannot be exported"):
        adapter.sync()
    assert (adapter.revision, adapter.infer({"size": "small"}).values) == (1, {"price": (1,)})


def test_the_hosts_constructs_and_facts_are_left_alone():
    environment = clips.Environment()
    environment.build("(deftemplate order (slot size))")
    environment.build("(defrule cheap (order) =>)")
    environment.build("(defmodule SHOP)")
    environment.current_module = environment.find_module("MAIN")
    environment.eval("(assert (order (size small)))")
    before = names(environment)
    environment.current_module = environment.find_module("SHOP")
    with ClipsAdapter(History(parse_base(PRICES)), environment) as adapter:
        assert adapter.infer({"size": "small"}).values == {"price": (1,)}
        with pytest.raises(InputError, match="another prefix"):
            ClipsAdapter(History(parse_base(PRICES)), environment)
        with ClipsAdapter(
            History(parse_base("IF TRUE THEN price = 9")), environment, prefix="other"
        ) as other:
            assert other.infer({}).values == {"price": (9,)}
    assert environment.current_module.name == "SHOP"
    environment.current_module = environment.find_module("MAIN")
    assert names(environment) == before
    assert environment.eval("(length$ (get-fact-list))") == 1


def test_host_rules_can_ask_and_react():
    environment = clips.Environment()
    ClipsAdapter(History(parse_base(PRICES)), environment)
    environment.build("(defglobal ?*label* = nil)")
    environment.build("(defrule ask => (assert (kb-case (id 7))))")
    environment.build(
        '(defrule tell (kb-case) => (assert (kb-fact (case 7) (attribute "size") (value "big"))))'
    )
    environment.build('(defrule react (kb-result (attribute "label") (values ?v)) => (bind ?*label* ?v))')
    environment.reset()
    environment.run()
    assert environment.eval("?*label*") == "red"
