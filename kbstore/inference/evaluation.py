"""These functions judge engines on a table of cases. They load pandas only when they are called."""

from datetime import date
from typing import TYPE_CHECKING

from kbstore.inference.engine import Engine, Table
from kbstore.inference.expressions.plan import clock
from kbstore.inference.scores import Evaluation
from kbstore.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd


def evaluate(
    engine: Engine, frame: Table, *, now: date | None = None, progress: Progress = silent
) -> Evaluation:
    """Score an engine. Columns named after concluded attributes are the expected answers, and never facts."""
    from kbstore.inference.batch import cases, scoring

    network = engine.network.at(now)
    return scoring.evaluate(network, cases.Cases(network, cases.as_frame(frame), labelled=True), progress)


def changed_decisions(
    old: Engine, new: Engine, frame: Table, *, now: date | None = None, progress: Progress = silent
) -> "pd.DataFrame":
    """Return a row for each case and attribute whose value or status differs, under the case's own index.

    The columns are `attribute`, `before`, `after`, `before_status` and `after_status`; a value is None where
    undecided. `attrs` holds `cases`, `changed_cases` and `unmatched_columns`.
    """
    from kbstore.inference.batch import cases, scoring

    moment = clock(now)
    return scoring.changed_decisions(
        old.network.at(moment), new.network.at(moment), cases.as_frame(frame), progress
    )
