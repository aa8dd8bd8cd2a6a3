"""This module shows the answers to a file of cases, and how they compare with what it expects."""

import sys
from collections.abc import Container
from typing import TYPE_CHECKING

from kbstore.cli.output.lines import aside, emit, heading, is_terminal, note, say, warn, write_data
from kbstore.cli.output.tables import first_rows, table
from kbstore.cli.output.words import Id, counted, listed, share
from kbstore.cli.place import Call
from kbstore.cli.views.answers import decision_text, warn_of_unknown

if TYPE_CHECKING:
    from kbstore import AnsweredCases
    from kbstore.inference import Engine, Evaluation

_MOST = 10


def report_cases(call: Call, engine: "Engine", batch: "AnsweredCases", output: str | None) -> None:
    from kbstore.formats import csv_text

    _warn(batch, engine)
    if call.json:
        results = None if output else [dict(zip(batch.header, row, strict=True)) for row in batch.rows]
        emit({**batch.to_json(), "file": output, "results": results})
    elif output:
        _show(batch)
        say(f"\nWrote {counted(len(batch.rows), 'answer')} to {output}")
    elif is_terminal(sys.stdout):
        _preview(batch)
        _show(batch)
        say(("\n--output FILE saves every answer beside its case.", "dim"))
    else:
        write_data(csv_text(batch.header, batch.cells()))
        with aside():
            _show(batch)


def _warn(batch: "AnsweredCases", engine: "Engine") -> None:
    noticed = batch.answers.attrs
    if columns := noticed["unmatched_columns"]:
        note(f"these columns match no attribute: {listed(columns)}")
    if inputs := noticed["absent_inputs"]:
        warn(f"no column gives {listed(inputs)}")
    warn_of_unknown(engine.network, noticed["unknown_values"])


def _preview(batch: "AnsweredCases") -> None:
    first, columns = batch.answers.head(_MOST), batch.answers.attrs["status_columns"]
    cells = [map(decision_text, first[name].tolist(), first[column]) for name, column in columns.items()]
    table(("Row", *columns), zip(map(Id, first.index), *cells, strict=True))
    if len(batch.answers) > _MOST:
        say((f"and {len(batch.answers) - _MOST:,} more", "dim"))
    say()


def _show(batch: "AnsweredCases") -> None:
    total, scores = len(batch.answers), batch.evaluation.attributes if batch.evaluation else {}
    kinds = sorted({"decided"}.union(*batch.statuses.values()), key=lambda kind: (kind != "decided", kind))
    rows = [
        [
            name,
            *(counts.get(kind, 0) for kind in kinds),
            share(counts.get("decided", 0) / total if total else None),
        ]
        + ([share(scores[name].accuracy)] if scores else [])
        for name, counts in batch.statuses.items()
    ]
    say((counted(total, "case"), "bold underline"))
    table(["Attribute", *map(str.capitalize, kinds), "Coverage"] + ["Accuracy"] * bool(scores), rows)
    if batch.evaluation:
        _show_confusion(batch.evaluation, batch.statuses)
        _show_rules(batch.evaluation)


def _show_confusion(evaluation: "Evaluation", answered_names: Container[str]) -> None:
    rows = [
        (name, expected, answered, count)
        for name, confusion in evaluation.confusion.items()
        for expected, answers in confusion.items()
        for answered, count in answers.items()
        if expected != answered and name in answered_names
    ]
    if rows:
        heading("Confusion: where the answer is not the expected one")
        first_rows(
            ("Attribute", "Expected", "Answered", "Cases"), sorted(rows, key=lambda row: -row[-1]), _MOST
        )


def _show_rules(evaluation: "Evaluation") -> None:
    scores = evaluation.rules
    rows = [(key, score.hits, score.errors) for key, score in scores.items() if score.errors]
    if rows:
        heading("Rules that give a wrong answer")
        first_rows(("Rule", "Hits", "Errors"), sorted(rows, key=lambda row: -row[-1]), _MOST)
    fired = sum(bool(score.hits) for score in scores.values())
    say(
        f"\n{fired:,} of {counted(len(scores), 'rule')} fired{'' if rows else ', and none gave a wrong answer'}."
    )
