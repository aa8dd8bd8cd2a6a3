"""The slips that authors make in the cells of a table are found, and the fix gives the sound table back."""

import random
from itertools import product

import pytest

import kbstore
from kbstore.findings import Severity
from kbstore.findings.text.words import words_in
from kbstore.rules import difference, parse_base, parse_rule
from tests.findings.support import assess, queue, ranked, reasons
from tests.findings.test_upkeep import History

HEAD = "".join(f"ATTRIBUTE {name} ANY EXACT POLICY collect GROUP setup\n" for name in ("field", "value"))
TASKS = [
    "reviewOrder",
    "reviewClaim",
    "draftOrder",
    "draftLetter",
    "closeClaim",
    "closeAppeal",
    "listHearing",
    "moveHearing",
]
TEAMS = ["Legal", "Admin"]
LIST = "openCase, joinCase, splitCase, linkCase"
STEPS = 20


def setup(old="", new=""):
    """Rows of names and values for each task, with the last `old` changed to `new`."""
    rows = []
    for number, task in enumerate(TASKS):
        rows += [
            f"IF task = {task} THEN field = team AND value = {TEAMS[number % 2]}",
            f"IF task = {task} THEN field = days AND value = {number % 3 + 1}",
            f"IF task = {task} THEN field = urgent AND value = {'true' if number % 3 else 'false'}",
            f'IF task = {task} AND event IN ({LIST}) THEN field = link AND value = "[Go](/cases/{task})"',
            f'IF task = {task} AND {{claim.track = "small"}} THEN field = fee AND value = {{claim.amount / 10}}',
        ]
    before, found, after = "\n".join(rows).rpartition(old) if old else ("\n".join(rows), "", "")
    assert found == old
    return parse_base(HEAD + before + new + after)


def test_a_sound_table_that_collects_has_an_empty_queue():
    assert queue(assess(setup())) == []


@pytest.mark.parametrize(
    ("right", "wrong", "kind"),
    [
        ("= Admin", '= "Admin "', "stray-space"),
        ("= Admin", '= "Ad\u200bmin"', "stray-space"),
        ("= Admin", "= \"'Admin'\"", "quoting"),
        ('Hearing)"', 'Hearing"', "quoting"),
        ("= Admin", "= {Admin}", "undefined"),
        ("= true", "= {ture}", "undefined"),
        ("= true", '= "true"', "odd-type"),
        ("value = 2", 'value = "2"', "odd-type"),
        ("task = moveHearing", "task = move_hearing", "spelling"),
        ("/moveHearing", "/moveHaering", "misspelt-word"),
        ("claim.amount", "claim.Amount", "misspelt-name"),
        ('"small"', '"Small"', "misspelt-name"),
        ("linkCase", "linkCase, joinCase", "repeated-member"),
        ("splitCase, linkCase", "splitCase, shutCase", "odd-list"),
        ("task = moveHearing", r'{invalid "\"moveHearing" for "task"}', "invalid"),
        (
            f"event IN ({LIST})",
            r'{invalid "\"openCase\" \"joinCase,\"splitCase\",“linkCase”," for "event"}',
            "invalid",
        ),
        ("= Admin", '= {invalid "“Admin”"}', "invalid"),
    ],
)
def test_a_slip_comes_first_and_its_fix_restores_the_table(right, wrong, kind):
    base = setup(right, wrong)
    first = kbstore.check(base)[0]
    reason = next(reason for reason in first.reasons if reason.kind == kind)
    assert reason.severity.level >= Severity.WARNING.level
    mended = base.edited([parse_rule(f"{first.rule.key}: {reason.fix.replacement}")])
    assert [rule.text for rule in mended] == [rule.text for rule in setup()]


def test_a_word_may_be_written_joined_or_apart_but_a_name_keeps_its_humps():
    rows = 'IF task = sendToGateKeeper THEN name = "Send to Gatekeeper"\nIF task = {} THEN name = "Meet With An Agent"'
    assert not queue(assess(HEAD + rows.format("meetWithAnAgent")))
    (item,) = queue(assess(HEAD + rows.format("meetWithanAgent")))
    assert "task = meetWithAnAgent" in item.reasons[0].fix.replacement


def test_a_letter_that_starts_a_code_is_not_dropped():
    tasks = "printLetterB5", "postLetterB5", "foldLetterb5"
    (item,) = queue(assess(HEAD + "\n".join(f"IF task = {task} THEN field = paper" for task in tasks)))
    assert "task = foldLetterB5" in item.reasons[0].fix.replacement


def test_one_doubt_in_several_rules_leaves_room_for_another():
    rows = [f'IF size = "large " AND shop = {shop} THEN field = crate' for shop in ("north", "south")]
    found = reasons(assess(HEAD + "\n".join(rows)), "stray-space")
    weak, strong = sorted(found.values(), key=lambda reason: reason.strength)
    assert weak.strength < strong.strength / 2
    assert (weak.severity, bool(weak.fix)) == (Severity.WARNING, True)


@pytest.mark.parametrize(
    "added",
    [
        'IF task = closeAppeal AND team = Admin THEN field = link AND value = "Open close claim"',
        'IF task = closeAppeal AND team = Finance THEN field = link AND value = "Open close appeal"',
        'IF task = closeAppeal AND hidden = Admin THEN field = link AND value = "Open close appeal"',
    ],
    ids=["copied text", "new value", "new input"],
)
def test_of_the_rules_without_a_finding_the_least_confirmed_comes_first(added):
    rows = [
        f'IF task = {task} AND team = {team} THEN field = {field} AND value = "Open {" ".join(words_in(task)).lower()}"'
        for task, team, field in product(TASKS, TEAMS, ("link", "title"))
        if (task, team, field) != ("closeAppeal", "Admin", "link")
    ]
    assert ranked(assess(HEAD + "\n".join([*rows, f"new: {added}"])))[0].key == "new"


def test_a_habit_is_no_slip():
    padded = "\n".join(f'IF code = "{word} " THEN shelf = {n}' for n, word in enumerate(TASKS))
    assert not reasons(assess(padded), "stray-space")


def test_a_variable_outside_its_loop_is_undefined():
    sound = [f"IF {{some lot in lots satisfies lot.price > {n}}} THEN flag{n} = yes" for n in range(3)]
    assert list(
        reasons(assess("\n".join([*sound, "odd: IF {lot.price > 9} THEN f = yes"])), "undefined")
    ) == ["odd"]


def test_a_repeated_member_is_read_from_each_format_and_an_edit_can_drop_it(tmp_path):
    (table := tmp_path / "days.csv").write_text('day,out:open\n"mon, tue, tue",yes\nsun,no\n')
    base = kbstore.read(table)
    kbstore.write(base, model := tmp_path / "days.dmn")
    model.write_text(model.read_text().replace('"sun"', '"sun", "sun"'))
    assert "has sun more than once" in str(reasons(assess(kbstore.read(model)), "repeated-member"))
    ((key, reason),) = reasons(assess(base), "repeated-member").items()
    assert difference(base, base.edited([parse_rule(f"{key}: {reason.fix.replacement}")])).changed
    with kbstore.open(tmp_path / "store.db") as store:
        kbstore.import_rules(store, table, "days")
        assert [item.rule.key for item in store.kb("days").queue(kind="repeated-member")] == [key]
        store.kb("days").fix(key)
        assert not store.kb("days").queue(kind="repeated-member")


LEVELS = {
    "harm": ["none", "some", "grave"],
    "reach": ["one", "few", "many", "all"],
    "speed": ["slow", "quick"],
}
ACTIONS = ["wait", "plan", "hurry", "drop_all"]


def grid(changed):
    rows = []
    for point in product(*(range(len(levels)) for levels in LEVELS.values())):
        tests = " AND ".join(
            f"{name} = {levels[at]}" for (name, levels), at in zip(LEVELS.items(), point, strict=True)
        )
        action = ACTIONS[changed.get(point, min(3, sum(point) * 2 // 3))]
        rows.append(f"p{''.join(map(str, point))}: IF {tests} THEN action = {action}")
    random.Random(1).shuffle(rows)
    return "\n".join(rows)


@pytest.mark.parametrize(("point", "action"), [((1, 2, 1), 0), ((2, 2, 0), 0), ((0, 1, 0), 2)])
def test_the_order_of_levels_is_learnt_from_the_table(point, action):
    assert not reasons(assess(grid({})), "monotone")
    found, key = assess(grid({point: action})), f"p{''.join(map(str, point))}"
    assert ranked(found)[0].key == key
    assert reasons(found, "monotone")[key].severity is Severity.WARNING


def test_a_small_table_of_a_model_is_not_judged_by_a_large_one():
    rows = [f"IF a = a{i} AND b = b{j} THEN big = v{i}" for i in range(8) for j in range(8)]
    text = "\n".join([*rows, "only: IF c = yes AND d > 4 AND e = no THEN small = yes"])
    assert "only" in reasons(assess(text), "rare")
    assert not assess(f"ATTRIBUTE big EXACT\nATTRIBUTE small EXACT\n{text}")["only"].reasons


def sloppy(rng):
    def mostly(right, *wrong):
        return rng.choice(wrong) if rng.random() < 0.04 else right

    number = rng.randrange(6)
    task = mostly(
        TASKS[number], '"reviewOrder "', "ReviewAll", "closeApeal", '"list(Hearing"', "reviewAppael"
    )
    event = mostly(LIST, "openCase, joinCase, splitCase", f"{LIST}, joinCase")
    if rng.random() < 0.15:
        return f"IF job = {mostly(TASKS[number], 'draftLeter')} THEN days = {mostly(number, 'two')}"
    test = rng.choice([f"event IN ({event})", f'{{claim.{mostly("track", "Track")} = "t{number}"}}'])
    value = mostly(number % 2, '"1"', "true", "{Admin}") if number < 3 else mostly(TEAMS[number % 2], "4")
    return f"IF task = {task} AND {test} THEN field = f{mostly(number, 1)} AND value = {value}"


def priced(rng, point=None):
    size, zone = point or (rng.randrange(8), rng.randrange(6))
    total = size + zone if rng.random() < 0.93 else rng.randrange(12)
    return f"p{size}{zone}: IF size = {size} AND zone = z{zone} THEN price = {total} AND band = b{total // 4}"


@pytest.mark.parametrize("seed", range(2))
def test_patterns_that_are_kept_through_edits_equal_fresh_ones(seed):
    rng, kinds = random.Random(seed), set()
    rows = HEAD + "\n".join(f"s{n}: {sloppy(rng)}" for n in range(70))
    prices = "\n".join(priced(rng, point) for point in product(range(8), range(6)))
    for text, make in (rows, lambda: f"s{rng.randrange(80)}: {sloppy(rng)}"), (prices, lambda: priced(rng)):
        history = History(parse_base(text))
        for step in range(STEPS):
            put = parse_rule(make())
            gone = [key for key in rng.sample(list(history.base.by_key), step % 2) if key != put.key]
            history.move_to(history.base.edited([put], gone))
            history.check()
            kinds |= {r.kind for each in history.assessor.assessments.values() for r in each.reasons}
            if step == 9:
                history.restore()
    assert {"dependence", "monotone", "odd-type", "odd-list" if not seed else "misspelt-word"} <= kinds


def test_a_large_table_is_searched_like_a_small_one():
    rows = [f"IF order = {n} AND shop = s{n % 50} THEN region = r{n % 50 % 7}" for n in range(1200)]
    history = History(parse_base("\n".join(rows)))
    history.move_to(history.base.edited([parse_rule("copy: IF order = 1200 AND shop = s3 THEN region = r4")]))
    assert list(reasons(history.assessor.assessments, "dependence")) == ["copy"]
