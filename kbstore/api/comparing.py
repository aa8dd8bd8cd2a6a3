"""This module compares two rule bases over all possible cases, wherever each of them comes from."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from kbstore.cases.case import RECORD, Case
from kbstore.errors import InputError, refuse_file_options
from kbstore.inference import Engine
from kbstore.regions.comparison import LIMIT, Comparison, compare_engines
from kbstore.rules import RuleBase

if TYPE_CHECKING:
    import pandas as pd

    from kbstore.api.cases.stored import Cases


@runtime_checkable
class Stored(Protocol):
    """A `KnowledgeBase` stands for its newest revision."""

    @property
    def cases(self) -> "Cases": ...

    def engine(self) -> Engine: ...


@runtime_checkable
class Unsaved(Protocol):
    """An `Edit` stands for the base that it would make."""

    def result(self) -> RuleBase: ...


Version = RuleBase | Engine | Stored | Unsaved | str | PathLike[str]
"""A side of a comparison is a `RuleBase`, an `Engine`, a `KnowledgeBase`, an unsaved `Edit` or a file."""


def compare(
    old: Version,
    new: Version,
    *,
    attributes: Iterable[str] | None = None,
    records: "pd.DataFrame | Stored | None" = None,
    limit: int | None = LIMIT,
    effort: float = 1,
    **options: Any,
) -> Comparison:
    """Find every region of cases that two bases decide differently, or prove that there is none.

    Each is a `RuleBase`, an `Engine`, a `KnowledgeBase`, an unsaved `Edit`, or a file to be read with these
    options. `attributes` narrows the comparison to some concluded attributes. At most `limit` regions are listed
    for each, and each region counts the `records` that lie in it: the rows of a frame, or the records of a
    `KnowledgeBase`, by default of one that is compared. `effort` multiplies the bound on the search.
    """
    if not any(isinstance(each, str | PathLike) for each in (old, new)):
        refuse_file_options(options)
    engines = _engine(old, options), _engine(new, options)
    if records is None:
        stored = [each for each in (new, old) if isinstance(each, Stored) and each.cases.count(RECORD)]
        records = stored[0] if stored else None
    frame = records_frame(records.cases.load(RECORD), *engines) if isinstance(records, Stored) else records
    return compare_engines(*engines, attributes=attributes, records=frame, limit=limit, effort=effort)


def records_frame(records: Sequence[Case], *engines: Engine) -> "pd.DataFrame | None":
    """Records are counted only if they speak of an input that all the versions have."""
    named = {name for case in records for name in case.facts}
    if not named.intersection(*(engine.base.inputs for engine in engines)):
        return None
    import pandas as pd

    return pd.DataFrame([case.facts for case in records], dtype=object)


def _engine(version: Version, options: dict[str, Any]) -> Engine:
    if isinstance(version, Engine):
        return version
    if isinstance(version, RuleBase):
        return Engine(version)
    if isinstance(version, str | PathLike):
        from kbstore.formats import read

        return Engine(read(version, **options))
    if isinstance(version, Stored):
        return version.engine()
    if isinstance(version, Unsaved):
        return Engine(version.result())
    raise InputError(f"compare takes a base, an engine, an edit or a file, not a {type(version).__name__}")
