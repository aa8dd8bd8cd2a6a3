"""This module defines what a study gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kbstore.analysis.study.trials import Trial
from kbstore.analysis.tables import Table


@dataclass(frozen=True)
class Report:
    tables: Mapping[str, Table]

    def to_json(self) -> dict[str, list[dict[str, Any]]]:
        return {name: table.to_json() for name, table in self.tables.items()}


@dataclass(frozen=True)
class Study(Report):
    """Its tables are `bases`, `runs`, `indices`, `detectors` and `tests`."""

    trials: tuple[Trial, ...] = field(repr=False)
