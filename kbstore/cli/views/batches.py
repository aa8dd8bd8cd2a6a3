"""This module shows the answers to a file of cases, and how they compare with what it expects."""

import io
import sys
from collections.abc import Container
from typing import TYPE_CHECKING, Any

from kbstore.cli.output.lines import aside, emit, heading, is_terminal, note, say, tell, warn, write_bytes
from kbstore.cli.output.tables import first_rows, table
from kbstore.cli.output.words import Id, share
from kbstore.cli.place import Call
from kbstore.cli.views.answers import decision_text, warn_of_unknown
from kbstore.errors import InputError
from kbstore.wording import counted, listed

if TYPE_CHECKING:
    from kbstore import AnsweredCases
    from kbstore.inference import Engine, Evaluation

_MOST = 10


class Pipe(io.RawIOBase):
    """This is standard output as a binary file."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if is_terminal(sys.stdout) and data[:4] == b"PAR1":
            raise InputError("Parquet is not for a terminal; pipe it on, or name a file with --output")
        write_bytes(bytes(data))
        return len(data)


def report_cases(call: Call, engine: "Engine", batch: "AnsweredCases", output: str | None) -> None:
    _warn(batch, engine)
    if call.json:
        results = None if output else [dict(zip(batch.header, row, strict=True)) for row in batch.rows]
        emit({**batch.to_json(), "file": output, "results": results})
    elif output == "-":
        with aside():
            _show(batch)
    elif output:
        _show(batch)
        say(f"\nWrote {counted(batch.count, 'answer')} to {output}")
    else:
        _preview(batch)
        _show(batch)
        say(("\n--output FILE saves every answer beside its case.", "dim"))
    if batch.bad_rows:
        tell(("error: ", "red"), f"{batch.file}: {counted(batch.bad_rows, 'row')} got no decision:")
        for status in batch.faults:
            tell(f"  {status}")
        if batch.bad_rows > len(batch.faults):
            tell(f"  and {batch.bad_rows - len(batch.faults):,} more, each with its cause as its status")


def _warn(batch: "AnsweredCases", engine: "Engine") -> None:
    if columns := batch.unmatched_columns:
        note(f"these columns match no attribute: {listed(columns, 10)}")
    if inputs := batch.absent_inputs:
        warn(f"no column gives {listed(inputs, 10)}")
    warn_of_unknown(engine.network, batch.unknown_values)


def _preview(batch: "AnsweredCases") -> None:
    first, columns = batch.first.head(_MOST), batch.first.attrs["status_columns"]
    cells = [map(decision_text, first[name].tolist(), first[column]) for name, column in columns.items()]
    table(("Row", *columns), zip(map(Id, first.index), *cells, strict=True))
    if batch.count > len(first):
        say((f"and {batch.count - len(first):,} more", "dim"))
    say()


def _show(batch: "AnsweredCases") -> None:
    total, scores = batch.count, batch.evaluation.attributes if batch.evaluation else {}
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
