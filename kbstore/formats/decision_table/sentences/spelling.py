"""Spells a column of conditions and one of conclusions out, as a column for each attribute.

A row whose `or` joins different attributes becomes a rule for each alternative, which a policy that counts rules,
such as `sum`, refuses. `otherwise` may stand last under the policy `first`.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from kbstore import limits
from kbstore.errors import InputError
from kbstore.formats.decision_table import headers, wording
from kbstore.formats.decision_table.cells import ANY
from kbstore.formats.decision_table.layout import LABELS, OWN_FIGURES, Layout, Role, likeness
from kbstore.formats.decision_table.sentences import clauses
from kbstore.formats.decision_table.sentences.clauses import Clause
from kbstore.formats.format import ReadOptions
from kbstore.formats.regexes import lazy_regex
from kbstore.formats.sheets.sheet import CELLS, COLUMNS, TOP_ROWS
from kbstore.formats.sheets.table import Column, folded
from kbstore.rules import Policy

_CONDITIONS = lazy_regex(
    r"(?:rule )?(?:conditions?|criteri(?:a|on)|if|when|premises?|antecedents?|logic|rule)"
)
_CONCLUSIONS = lazy_regex(
    r"conclusions?|then|actions?|results?|outcomes?|consequen(?:t|ce)s?|outputs?|decision"
)
_ALWAYS = ("true", "always", "if true")
_COUNTING = (Policy.UNIQUE, Policy.SUM, Policy.COUNT, Policy.VOTE, Policy.RULE_ORDER)
"""Under these, two rules that both match are not the same as one."""


def spell_out(layout: Layout, options: ReadOptions) -> bool:
    """If a table has a column of conditions, replace that and the conclusions, and say so."""
    literal = {likeness(name) for name in (*options.text, *options.notes)}
    free = [c for c in layout.unassigned() if likeness(c.name) not in literal]
    tested = next(filter(_holds_conditions, free), None)
    if tested is None or layout.columns(Role.INPUT):
        return False
    table = layout.table
    if clauses.is_comparison(tested.name):
        raise table.error(
            tested, "this is a rule, and no header; put a row such as Condition, Conclusion above it"
        )
    results = _results(layout, [column for column in free if column is not tested], tested, options)
    policy = folded(options.policy or layout.policy or "").replace(" ", "-")
    tests = table.parsed(tested, _reader(layout, tested, results, policy))
    origins = [at for at, text in enumerate(tested.cells) for _ in tests[text]]
    limits.require(len(origins), limits.RULES, "rules in one base")
    spellings: dict[str, str] = {}
    made = {
        Role.INPUT: list(_columns(tested, [own for text in tested.cells for own in tests[text]], spellings))
    }
    made[Role.OUTPUT] = [new for c in results for new in _outputs(layout, c, origins, spellings)]
    replaced = {column.position for column in (tested, *results)}
    kept = [_repeated(layout, column, origins) for column in table.columns if column.position not in replaced]
    for role, columns in made.items():
        layout.assign(columns, role)
    layout.quoted.update(
        c.position for c in made[Role.INPUT] if not re.search(r" [-+*/] |\w[*/]\w|^\{", c.name)
    )
    columns = sorted([*kept, *made[Role.INPUT], *made[Role.OUTPUT]], key=lambda c: c.position % COLUMNS)
    layout.table = replace(table, columns=columns, rows=[table.rows[at] for at in origins])
    layout.notes.append(
        f"The column {tested.name!r} holds conditions; name it in:{tested.name} if they are values."
    )
    if len(origins) > len(table.rows):
        layout.notes.append("A row whose OR joins different attributes became a rule for each alternative.")
    return True


def _holds_conditions(column: Column) -> bool:
    texts = [text for text in column.cells[:TOP_ROWS] if text not in ANY and text.lower() not in _ALWAYS]
    is_named = bool(_CONDITIONS.fullmatch(folded(column.name)))
    compared = sum(clauses.is_comparison(text) or (is_named and clauses.is_worded(text)) for text in texts)
    if is_named:
        return 2 * compared >= len(texts) > 0
    is_last = _CONCLUSIONS.fullmatch(folded(column.name)) or headers.NOTE.fullmatch(folded(column.name))
    return not is_last and column.position < 2 and 4 * compared > 3 * len(texts)


def _results(layout: Layout, free: list[Column], tested: Column, options: ReadOptions) -> list[Column]:
    """Find the columns of conclusions: those that are marked or named as such, or else the last."""
    wanted = set(map(likeness, options.outputs))
    named = [*layout.columns(Role.OUTPUT), *(column for column in free if likeness(column.name) in wanted)]
    later = [column for column in free if column.position > tested.position and not _is_about(column)]
    found = named or [column for column in free if _CONCLUSIONS.fullmatch(folded(column.name))] or later[-1:]
    if not found:
        raise layout.table.error(
            tested, "no column of conclusions follows the conditions; name it with --outputs"
        )
    return found


def _is_about(column: Column) -> bool:
    name = folded(column.name)
    return bool(
        name in (*LABELS, *OWN_FIGURES) or headers.NOTE.fullmatch(name) or headers.ABOUT.fullmatch(name)
    )


def _reader(
    layout: Layout, tested: Column, results: list[Column], policy: str
) -> Callable[[str], list[list[Clause]]]:
    found = (layout.table.parsed(c, lambda text: list(clauses.names_in(text))) for c in (tested, *results))
    conditions = clauses.Conditions({name for column in found for names in column.values() for name in names})

    def read(text: str) -> list[list[Clause]]:
        if wording.ELSEWHERE.fullmatch(text) or text.lower() == "default":
            if (
                policy != Policy.FIRST
                or text != tested.cells[-1]
                or "above" in text
                or "ditto" in text.lower()
            ):
                raise InputError(f"{text[:60]!r} depends on other rows; put it last, and give --policy first")
            return [[]]
        if text in ANY or text.lower() in _ALWAYS or wording.is_any(text):
            return [[]]
        alternatives = conditions.read(text)
        if len(alternatives) > 1 and policy in _COUNTING:
            raise InputError(
                f"under the policy {policy}, OR cannot join different attributes; give each case a row"
            )
        return alternatives

    return read


def _outputs(
    layout: Layout, column: Column, origins: list[int], spellings: dict[str, str]
) -> Iterator[Column]:
    """A plain value is one of the attribute that the other cells name, or else of the header's."""
    read = layout.table.parsed(column, lambda text: clauses.conclusions(text) if text not in ANY else [])
    names = {likeness(clause.name): clause.name for own in read.values() for clause in own if clause.name}
    plain = next((text for text, own in read.items() if own and not own[0].name), None)
    is_generic = _CONCLUSIONS.fullmatch(folded(column.name))
    if plain and is_generic and len(names) > 1 and likeness(column.name) not in names:
        cause = f"{plain[:60]!r} does not say what it concludes; write it as in offer = standard"
        raise layout.table.error(column, cause, layout.table.row_of(column, plain))
    default = next(iter(names.values())) if is_generic and len(names) == 1 else column.name
    rows = [[Clause(name or default, cell) for name, cell in read[column.cells[at]]] for at in origins]
    return _columns(column, rows, spellings) if any(rows) else iter([_repeated(layout, column, origins)])


def _columns(source: Column, rows: Sequence[Sequence[Clause]], spellings: dict[str, str]) -> Iterator[Column]:
    """An attribute that one row names twice gets two columns."""
    made: dict[tuple[str, int], list[str]] = {}
    for at, row in enumerate(rows):
        repeats: Counter[str] = Counter()
        for name, cell in row:
            spelt = spellings.setdefault(likeness(name), name)
            repeats[spelt] += 1
            if (spelt, repeats[spelt]) not in made:
                limits.require((len(made) + 1) * len(rows), CELLS, "cells in one table")
                made[spelt, repeats[spelt]] = [""] * len(rows)
            made[spelt, repeats[spelt]][at] = cell
    for number, ((name, _), texts) in enumerate(made.items(), start=1):
        yield Column(source.position + number * COLUMNS, name, tuple(texts))


def _repeated(layout: Layout, column: Column, origins: list[int]) -> Column:
    """Repeat a cell for each alternative of its row. The further ones get keys of their own."""
    is_key = layout.roles.get(column.position) is Role.KEY or headers.KEY.fullmatch(folded(column.name))
    seen: Counter[int] = Counter()
    texts = []
    for at in origins:
        seen[at] += 1
        text = column.cells[at]
        texts.append(f"{text}.{seen[at]}" if is_key and text and seen[at] > 1 else text)
    return replace(column, cells=tuple(texts))
