"""This module shows the answer to one case, and its explanations."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from kbstore.cli.output.lines import heading, say, warn
from kbstore.cli.output.tables import fields, table
from kbstore.cli.output.words import Share
from kbstore.wording import counted, listed

if TYPE_CHECKING:
    from kbstore import Result
    from kbstore.inference import Explanation, Search
    from kbstore.inference.network import Network
    from kbstore.rules import Value

_STEP_STYLES = {
    "conclusion": "bold",
    "given": "green",
    "holds": "green",
    "failed": "red",
    "unknown": "yellow",
}
_DEEPEST_INDENT = 30


def show_result(result: "Result") -> None:
    from kbstore.rules import quote

    warn_of_unknown(result.network, result.unknown_values)
    for name, status in sorted(result.status.items(), key=lambda each: each[0] not in result.values):
        label, values = quote(name), values_text(result.known(name))
        if status == "decided":
            say(f"{label} = ", (values, "bold green"), hang=4)
        elif status == "conflict":
            say(("CONFLICT: ", "bold red"), str(result.conflicts[name]), hang=4)
        elif status == "contested":
            say(("CONTESTED: ", "yellow"), f"{label}{values and f' = {values}'} rests on a conflict", hang=4)
        else:
            say(label, (f": {_undecided(result, name)}", "dim"), hang=4)
    _show_hits(result.rows)
    if result.goal and result.goal[1] is not None:
        say(f"The goal is {'reached' if result.goal_reached else 'not reached'}.")
    say()
    keys = f": {listed(result.fired, 30)}" if result.fired else ""
    say((f"{counted(len(result.fired), 'rule')} fired{keys}", "dim"), hang=2)
    if result.skipped:
        say((f"A full run would also fire {listed(result.skipped)}", "yellow"), hang=2)


def _show_hits(rows: Sequence[Mapping[str, "Value"]]) -> None:
    """Show which outputs of a decision table belong together, where several of its rows hit."""
    names = list(dict.fromkeys(name for row in rows for name in row))
    if sum(len(row) > 1 for row in rows) > 1:
        cells = [[value_text(row[name]) if name in row else None for name in names] for row in rows]
        say()
        table(("Hit", *names), [(number, *row) for number, row in enumerate(cells, 1)])


def warn_of_unknown(network: "Network", unknown: Mapping[str, Sequence["Value"]]) -> None:
    for name, (first, *others) in unknown.items():
        also = f" (also unknown: {values_text(others)})" if others else ""
        warn(network.vocabulary[name].doubt(first) + also)


def _undecided(result: "Result", name: str) -> str:
    from kbstore.inference.explanations.statuses import cause

    if result.status[name] == "facts missing":
        required = result.withheld.get(name, ())
        wanted = listed([each + " is required" * (each in required) for each in result.missing(name)])
        return f"facts are missing{wanted and f' ({wanted})'}"
    if reason := cause(result, name):
        return reason
    return "no rule applies" if result.status[name] == "no rule" else "the run ended before it was decided"


def show_explanation(title: str, explanation: "Explanation") -> None:
    heading(title)
    for step in explanation:
        say(
            (step.text, _STEP_STYLES.get(step.kind, "")),
            indent=min(2 + 2 * step.depth, _DEEPEST_INDENT),
            hang=4,
        )


def show_search(search: "Search") -> None:
    heading(f"The {search.strategy} search")
    missed = [f"{name} = {values_text(values)}" for name, values in search.missed_values.items()]
    measures = {
        "clusters searched": search.clusters_searched,
        "rules touched": f"{search.rules_touched:,} ({Share(search.share_touched)})",
        "rules fired": f"{search.rules_fired:,} of {search.rules_fireable:,} that could",
        "empty representatives": f"{search.empty_representatives:,} of {search.clusters:,}",
        "new facts": search.new_facts,
        "goal reached": search.goal_reached,
        "missed": "; ".join(missed) or "no conclusion",
    }
    fields(measures.items(), indent=2)


def value_text(value: object) -> str:
    """What only an expression can give, such as a list or a duration, is spelt as in an expression."""
    from kbstore.rules import Value, quote
    from kbstore.rules.boxes import boxed

    return quote(value if isinstance(value, Value) else boxed(value))


def values_text(values: Iterable[object]) -> str:
    return ", ".join(map(value_text, values))


def answer_text(answer: object) -> str:
    """A tuple holds several values, while a list is one."""
    return values_text(answer) if isinstance(answer, tuple) else value_text(answer)


def decision_text(answer: object, status: str) -> str:
    return answer_text(answer) if status == "decided" else f"({status})"


def show_example(case: Mapping[str, "Value | list[Value]"], indent: int) -> None:
    say((f"as in {shlex.join(fact_words(case))}", "dim"), indent=indent)


def fact_words(case: Mapping[str, "Value | list[Value]"]) -> list[str]:
    """Spell a case as `kbstore infer` takes it."""
    return [
        (f'"{name}"' if "=" in name else name) + f"={text}"
        for name, fact in case.items()
        for text in _as_typed(fact)
    ]


def _as_typed(fact: "Value | list[Value]") -> list[str]:
    """Several plain values are given one by one. A nested fact is one value, written in FEEL."""
    from kbstore.rules.boxes import boxed
    from kbstore.rules.values import spell

    values = fact if isinstance(fact, list) else [fact]
    is_nested = any(isinstance(value, dict | list) for value in values)
    return [boxed(fact)] if is_nested else [spell(value) for value in values]
